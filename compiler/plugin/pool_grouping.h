// Groups the named runners of an imported fleet into pools, and names the pools.
#pragma once

#include <set>
#include <span>
#include <string>

#include "compiler/plugin/imported_fleet.h"

namespace fleetc {

// Inserts the new pools before the existing ones, in an order that reproduces the source order of each label's members.
// All runners of a pool have the same traits.
void group_runners(ImportedFleet& imported);

// Appends the first unused suffix of `-2`, `-3` and so on to each name that equals an earlier one. Replaces wildcards,
// so that one name used as a pattern cannot match another.
void make_names_unique(std::span<std::string* const> names);

// Makes the names of `pools` unique. Reports and returns the pools that repeat the scale set of another, which the
// caller must remove.
[[nodiscard]] std::set<const ImportedPool*> assign_pool_names(std::span<ImportedPool* const> pools,
                                                              Diagnostics& diagnostics);

}  // namespace fleetc
