// Takes runners out of service, for a `drain` or for `--without`. Call these before `build_classes`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fleetc/context.h"
#include "fleetc/fleet.h"

namespace fleetc {

// Adds a copy of `drain` for each pool, under that pool's name.
void drain_pools(Fleet& fleet, Drain drain, std::span<const PoolId> pools, Budget& budget);
std::vector<PoolId> find_pools_at_sites(const Fleet& fleet, std::vector<SiteId> sites, Budget& budget);
// Whether `pool` states no site, and its cloud does not rule out all of `sites`.
bool may_be_at_sites(const Fleet& fleet, const Pool& pool, std::span<const SiteId> sites);

// Drains each item of `without`; see `CompileOptions`. Throws std::invalid_argument if an item matches nothing.
// Reports the pools that stay in service only because their site or their quota membership is unknown.
void apply_without(Fleet& fleet, std::span<const std::string> without, Context& context);

}  // namespace fleetc
