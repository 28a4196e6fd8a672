// Converts the values of a runner configuration file to pool fields. Each function reports an invalid value, and
// returns nothing for a value that is invalid, unset or unknown.
#pragma once

#include <span>
#include <string_view>

#include "compiler/plugin/imported_fleet.h"
#include "importers/common/config_value.h"

namespace fleetc {

// If `value` is unknown, records `field` in `pool.unknown` and returns true.
bool record_if_unknown(const ConfigValue& value, std::string_view field, ImportedPool& pool);

// Reports that `value` must be `expected`, such as "a list of labels".
Diagnostic& report_invalid_value(const ConfigValue& value, std::string_view expected, Context& context);

OptionalField<std::string> read_text_value(const ConfigValue& value, Context& context);
// Requires an unquoted non-negative integer.
OptionalField<Count> read_count_value(const ConfigValue& value, Context& context);
// Requires a non-negative Kubernetes quantity.
OptionalField<Fraction> read_quantity(const ConfigValue& value, Context& context);

// Set the field of `pool` from a Kubernetes `quantity` of CPUs or bytes.
void set_cpus(const ConfigValue& quantity, ImportedPool& pool, Context& context);
void set_memory(const ConfigValue& quantity, ImportedPool& pool, Context& context);

// Sets `pool.disk` if `size_gib` is a positive number.
void set_disk(const ConfigValue& size_gib, ImportedPool& pool);

// Adds the library machine of `instance_type` to `pool.machines`. An empty `cloud` matches every cloud.
void add_machine(const ConfigValue& instance_type, std::string_view cloud, ImportedPool& pool, Context& context);

// Adds `label`. A default label is omitted, but sets the OS or architecture of `pool` if that is unknown.
void add_pool_label(Located<std::string> label, ImportedPool& pool);
// Ignores letter case, as GitHub does.
void remove_duplicate_labels(ImportedPool& pool);

// Reports, at its key, an `entry` that its tool silently ignores.
Diagnostic& report_ignored_entry(const ConfigValue& entry, std::string message, Context& context);
// Reports each key of `map` that is a likely typo of one in `known_keys`. `tool` ignores it, as in "the chart".
void report_misspelled_keys(const ConfigValue& map, std::span<const std::string_view> known_keys, std::string_view tool,
                            Context& context);

}  // namespace fleetc
