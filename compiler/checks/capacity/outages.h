// The single outages that a `survive` field requires a workload to tolerate.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/checks/capacity/placement.h"

namespace fleetc {

// An unspecified property of the fleet that determines whether an outage is possible.
enum class UnknownFact : std::uint8_t {
  None,
  Site,           // Pools have no `site`, so they may share one with any other pool.
  Cloud,          // Pools have no known cloud, so they may share one with any other pool.
  Market,         // Pools have no `market`, so they may be spot pools.
  Hosts,          // A `slots` pool has no `hosts`, so a job may require the machine that fails.
  SharedMachine,  // Runners of several pools are slices of one machine type at one site, so they may share a machine.
};

struct Outage {
  PoolId pool;                 // The first affected pool.
  std::optional<SiteId> site;  // Set if a whole site is lost, or the unknown cloud of that site.
  std::vector<LostRunners> lost;
  // Set if a `slots` pool is left with too few machines for some of the jobs.
  std::optional<Count> hosts_left = {};
  UnknownFact depends_on = UnknownFact::None;
  std::string_view host = {};   // Set if `node` declarations name the lost machine.
  std::string_view cloud = {};  // Set if a known cloud is lost.
};

struct Outages {
  std::vector<Outage> all;
  // Runners whose site, cloud or market is unknown. They may fail together, and at the same time as any outage.
  std::vector<LostRunners> in_unknown_domain;
  bool complete = true;  // False if a machine has too many runner combinations to enumerate.
};

// `key` is equal for pools that certainly fail together in `domain`, which must not be `Node`. If `is_known` is false,
// the pool may also fail with any other. A pool without a `key` is in no certain outage.
struct DomainMembership {
  using Key = std::variant<std::monostate, PoolId, SiteId, std::string>;

  std::optional<Key> key;
  bool is_known = true;
};
DomainMembership find_domain_membership(const Fleet& fleet, PoolId id, FailureDomain domain);

inline Count get_required_hosts(const Job& job) { return get_optional_value(job.requirements.hosts).value_or(1); }

// Returns each outage in `domain` that removes runners from `loads`, sorted by pool name. It is unknown which runners
// share a machine, so every combination that could be the worst case is listed.
Outages list_outages(const Fleet& fleet, std::span<const Load> loads, FailureDomain domain, Budget& budget);

}  // namespace fleetc
