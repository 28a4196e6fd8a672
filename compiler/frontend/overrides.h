// `override`: replaces fields of the pools that it matches.
#pragma once

#include "compiler/frontend/amend.h"

namespace fleetc {

// Call after `amend` and `like` are applied. The result does not depend on the order of the overrides, except for the
// order of added items. Reports an `override` that matches no pool, or that contradicts another one or a `read`.
void apply_overrides(Declarations& declarations, ImportedPoolMap& imported_pools, FrontEnd& front);

}  // namespace fleetc
