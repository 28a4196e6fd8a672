#include <algorithm>

#include "compiler/checks/capacity/costs.h"
#include "compiler/checks/capacity/verdict.h"

namespace fleetc {

// Jobs are processed in ascending order of runner count. Each must fit even if all earlier jobs use runners that it
// also matches.
bool SpareRunners::are_sufficient(std::span<const Load> loads, std::optional<FailureDomain> survive) {
  if (survive == FailureDomain::Node) return false;
  std::vector<std::pair<Count, Count>> runners_and_copies;
  for (const Load& load : loads)
    runners_and_copies.emplace_back(count_guaranteed_runners(*load.route, survive), load.copies);
  std::ranges::sort(runners_and_copies);
  Count used = 0;
  for (const auto& [runners, copies] : runners_and_copies) {
    used = add_checked(used, copies);
    if (used > runners) return false;
  }
  return true;
}

// Counts the runners that share no quota and remain after the worst outage. A pool in an unknown domain may be in any.
Count SpareRunners::count_guaranteed_runners(const Route& route, std::optional<FailureDomain> survive) {
  const auto [entry, is_new] = cache_.try_emplace({&route, survive});
  if (!is_new) return entry->second;
  budget_.consume_work(route.serving.size() * (survive ? cost::placed_class : cost::step));
  const Fleet& fleet = capacity_.get_fleet();
  std::map<DomainMembership::Key, Count> by_failure_domain;
  Count total = 0;
  Count worst_loss = 0;
  for (const Match& match : route.serving) {
    const PoolId pool = fleet.classes[match.runners].pool;
    if (!match.is_certain() || match.only_node || !capacity_.get_memberships(pool, Estimate::Pessimistic).empty())
      continue;
    const auto [key, is_known] = survive ? find_domain_membership(fleet, pool, *survive) : DomainMembership();
    if (!is_known) continue;
    const Count runners = capacity_.get_ceiling(match.runners, Estimate::Pessimistic).runners;
    total = add_checked(total, runners);
    if (key) worst_loss = std::max(worst_loss, by_failure_domain[*key] += runners);
  }
  return entry->second = total - worst_loss;
}

}  // namespace fleetc
