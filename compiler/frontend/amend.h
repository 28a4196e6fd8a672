// Adds the fields of each `amend` to the pools that it matches.
#pragma once

#include <map>

#include "compiler/frontend/declarations.h"
#include "compiler/plugin/imported_fleet.h"

namespace fleetc {

// The pools that `read` declarations imported, keyed by their index among all pools.
using ImportedPoolMap = std::map<std::uint32_t, ImportedPool>;

// Returns null if the pool with `index` was declared.
ImportedPool* find_imported_pool(ImportedPoolMap& imported_pools, std::uint32_t index);
// Returns where the file of a `read` determines the field `name`, by stating or by omitting it. `imported` may be null.
std::optional<Span> find_imported_field(std::string_view name, const Record& pool, const ImportedPool* imported);
// Removes `name` from the unknown fields of `record` and of `imported`, which may be null.
void mark_field_known(std::string_view name, Record& record, ImportedPool* imported, FrontEnd& front);

// Call after the last declaration is added and before `like` is applied. Reports an `amend` that matches no pool or
// contradicts an existing field. Removes each amended field from the unknown fields in `imported_pools`.
void apply_amends(Declarations& declarations, ImportedPoolMap& imported_pools, FrontEnd& front);

}  // namespace fleetc
