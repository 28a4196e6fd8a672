// `assert`: evaluates a fleet's own rules for each pool.
#pragma once

#include "compiler/frontend/resolver.h"

namespace fleetc {

// Adds each `assert` to the BuildConfig. Unless an error has left the pools incomplete, reports `assertion-failed` or
// `not-checked` for each pool for which its condition is not true. Call after `Resolver::resolve_demand`.
void check_assertions(Resolver& resolver, Evaluator& evaluator);

}  // namespace fleetc
