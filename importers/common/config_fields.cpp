#include "importers/common/config_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/model/pods.h"
#include "grammar/syntax_text.h"
#include "importers/common/kubernetes.h"
#include "stdlib/library.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The library names a machine `CLOUD.INSTANCE-TYPE`.
std::string_view get_instance_type(std::string_view machine) { return machine.substr(machine.find('.') + 1); }

const std::vector<std::string_view>& get_machine_names() {
  static const std::vector<std::string_view> names = list_library_names(LibrarySection::Machines);
  return names;
}

bool is_in_cloud(std::string_view machine, std::string_view cloud) {
  return cloud.empty() || machine.substr(0, machine.find('.')) == cloud;
}

void report_unknown_machine(const ConfigValue& type, std::string_view cloud, Context& context) {
  context.budget.consume_work(get_machine_names().size() * cost::match, type.span);
  std::vector<std::string_view> types;
  for (const std::string_view machine : get_machine_names()) {
    if (is_in_cloud(machine, cloud)) types.push_back(get_instance_type(machine));
  }
  const std::optional<std::string> suggestion = suggest_name(type.text, types);
  // An alias of text that resembles no instance type may repeat a credential, so it is quoted as written.
  const std::string_view source_text = context.sources.get_text(type.span);
  const std::string_view name = source_text.starts_with('*') && !suggestion ? source_text : type.text;
  Diagnostic& diagnostic = add_suggestion(
      context.diagnostics
          .add_diagnostic(
              Code::MachineUnknown, type.span, name,
              fmt::format("the library has no instance type {}, so its hardware is unknown", quote_code(name)))
          .set_help("declare a `machine`, and give it to the pool with `amend`"),
      context.sources, type.text, suggestion);
  const std::optional<std::string> similar = suggestion ? suggestion : find_similar_name(type.text, types);
  if (similar && !suggestion) diagnostic.add_note(fmt::format("the nearest that it has is {}", quote_code(*similar)));
  // A name that resembles none of any cloud is most likely that of a private cluster's nodes.
  if (cloud.empty() && !similar) diagnostic.severity = Severity::Note;
}

}  // namespace

bool record_if_unknown(const ConfigValue& value, std::string_view field, ImportedPool& pool) {
  if (!value.is_unknown()) return false;
  if (std::ranges::contains(pool.unknown, field, &UnknownField::field)) return true;
  const std::string template_reason =
      fmt::format("a template fills in {}", value.key.empty() ? "this" : quote_code(value.key));
  pool.unknown.push_back({field, value.span, value.is_template() ? template_reason : std::string(value.reason)});
  return true;
}

Diagnostic& report_invalid_value(const ConfigValue& value, std::string_view expected, Context& context) {
  return context.diagnostics.add_diagnostic(
      Code::BadValue, value.span, value.key,
      fmt::format("{} must be {}", value.key.empty() ? "this" : quote_code(value.key), expected));
}

OptionalField<std::string> read_text_value(const ConfigValue& value, Context& context) {
  if (value.is_unset() || value.is_unknown()) return std::nullopt;
  if (!value.is_scalar()) {
    report_invalid_value(value, "text", context).set_help("write one name here");
    return std::nullopt;
  }
  return check_imported_name(value.text, value.span, context) ? OptionalField<std::string>(value.get_located_text())
                                                              : std::nullopt;
}

OptionalField<Count> read_count_value(const ConfigValue& value, Context& context) {
  if (value.is_unset() || value.is_unknown()) return std::nullopt;
  const double number = value.get_number().value_or(-1);
  if (number >= 0 && number <= static_cast<double>(limits::count) && number == std::floor(number)) {
    return Located<Count>{static_cast<Count>(number), value.span};
  }
  report_invalid_value(value, fmt::format("a whole number from 0 to {}", format_with_separators(limits::count)),
                       context)
      .set_help("write it in digits, without quotes");
  return std::nullopt;
}

OptionalField<Fraction> read_quantity(const ConfigValue& value, Context& context) {
  if (value.is_unset() || value.is_unknown()) return std::nullopt;
  const std::optional<Count> integer = value.is_unquoted ? parse_yaml_integer(value.text) : std::nullopt;
  const std::optional<Fraction> quantity = integer ? Fraction(*integer) : parse_quantity(trim_whitespace(value.text));
  const Count maximum = limits::count * (value.key == "memory" || value.key == disk_resource ? bytes_per_mib : 1);
  if (quantity && *quantity >= 0 && quantity->floor() <= maximum) return Located<Fraction>{*quantity, value.span};
  report_invalid_value(value, "a Kubernetes quantity", context)
      .set_help("write it as `2`, `500m`, `16Gi` or `16G`; letter case counts, and there is no `B`");
  return std::nullopt;
}

void set_cpus(const ConfigValue& quantity, ImportedPool& pool, Context& context) {
  record_if_unknown(quantity, "cpus", pool);
  const OptionalField<Fraction> cpus = read_quantity(quantity, context);
  // Kubernetes rounds a request up to the next thousandth.
  if (cpus && cpus->value > 0) pool.cpus = {Fraction((cpus->value * millicores).ceil(), millicores), cpus->location};
}

void set_memory(const ConfigValue& quantity, ImportedPool& pool, Context& context) {
  record_if_unknown(quantity, "memory", pool);
  const OptionalField<Fraction> bytes = read_quantity(quantity, context);
  if (!bytes || bytes->value == 0) return;
  if (const Count mib = bytes->value.floor() / bytes_per_mib; mib > 0) {
    pool.memory = {Memory{mib}, bytes->location};
    return;
  }
  context.diagnostics
      .add_diagnostic(Code::BadValue, bytes->location, quantity.key,
                      fmt::format("{} is less than 1 MiB", quote_code(quantity.text)))
      .set_help("a bare number counts bytes, and `m` means thousandths of one; write `Mi` or `Gi`")
      .severity = Severity::Warning;
}

void set_disk(const ConfigValue& size_gib, ImportedPool& pool) {
  const double mib = size_gib.get_number().value_or(0) * 1024;
  if (mib >= 1 && mib <= static_cast<double>(limits::count))
    pool.disk = {Memory{static_cast<Count>(mib)}, size_gib.span};
}

void add_machine(const ConfigValue& instance_type, std::string_view cloud, ImportedPool& pool, Context& context) {
  record_if_unknown(instance_type, "machine", pool);
  if (!read_text_value(instance_type, context)) return;
  const std::vector<std::string_view>& names = get_machine_names();
  // The names are sorted, so each iteration tries one cloud and then skips its remaining machines.
  for (auto first = names.begin(); first != names.end();) {
    const std::string_view prefix = first->substr(0, first->find('.') + 1);
    const std::string name = fmt::format("{}{}", prefix, instance_type.text);
    if (is_in_cloud(name, cloud) && find_in_library(LibrarySection::Machines, name)) {
      pool.machines.push_back({name, instance_type.span});
      return;
    }
    first = std::partition_point(first, names.end(), [&](std::string_view other) { return other.starts_with(prefix); });
  }
  report_unknown_machine(instance_type, cloud, context);
}

void add_pool_label(Located<std::string> label, ImportedPool& pool) {
  if (!pool.default_labels) return pool.labels.push_back(std::move(label));
  const std::optional<Os> os = parse_os(label.value);
  const std::optional<Arch> arch = parse_arch(label.value);
  if (os && !pool.os) pool.os = {*os, label.location};
  if (arch && !pool.arch && pool.machines.empty()) pool.arch = {*arch, label.location};
  const bool is_default = equals_ignoring_case(label.value, "self-hosted") ||
                          (os && os == get_optional_value(pool.os)) || (arch && arch == get_optional_value(pool.arch));
  if (!is_default) pool.labels.push_back(std::move(label));
}

void remove_duplicate_labels(ImportedPool& pool) {
  std::set<std::string> seen;
  std::erase_if(pool.labels, [&](const auto& label) { return !seen.insert(fold_case(label.value)).second; });
}

Diagnostic& report_ignored_entry(const ConfigValue& entry, std::string message, Context& context) {
  return context.diagnostics.add_diagnostic(Code::SettingIgnored, entry.key_span, entry.key, std::move(message));
}

void report_misspelled_keys(const ConfigValue& map, std::span<const std::string_view> known_keys, std::string_view tool,
                            Context& context) {
  for (const ConfigValue& entry : map.get_entries()) {
    // An anchored value may exist only for its aliases, so any key is valid for it.
    if (entry.has_anchor || std::ranges::contains(known_keys, entry.key)) continue;
    context.budget.consume_work(known_keys.size() * cost::match, entry.key_span);
    const std::optional<std::string> suggestion = suggest_name(entry.key, known_keys);
    if (!suggestion) continue;
    add_suggestion(
        report_ignored_entry(entry, fmt::format("{} has no key {}, so this has no effect", tool, quote_code(entry.key)),
                             context),
        context.sources, entry.key, suggestion);
  }
}

}  // namespace fleetc
