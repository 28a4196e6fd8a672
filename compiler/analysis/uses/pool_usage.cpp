#include "compiler/analysis/uses/pool_usage.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/routing/history_routes.h"
#include "support/algorithms.h"

namespace fleetc {
namespace {

struct JobCounter {
  Count jobs = 0;
  Time last_start = Time::min();

  void add_job(const RecordedJob& job) {
    ++jobs;
    last_start = std::max(last_start, job.started);
  }
  void add_to_usage(PastUsage& use, bool is_shared) const {
    if (jobs == 0) return;
    (is_shared ? use.shared_jobs : use.jobs) += jobs;
    use.last_used = std::max(use.last_used, std::optional(get_date(last_start)));
  }
};

// Returns the pools that may have run a job whose runner is not a named node, including those that are now drained.
std::vector<PoolId> find_candidate_pools(const Fleet& fleet, const Route& route) {
  std::vector<PoolId> pools;
  for (const auto* matches : {&route.serving, &route.out_of_service}) {
    for (const Match& match : *matches) pools.push_back(fleet.classes[match.runners].pool);
  }
  sort_unique(pools);
  const auto has_nodes = [&fleet](PoolId pool) { return fleet.pools[pool].nodes.has_value(); };
  if (!std::ranges::all_of(pools, has_nodes)) std::erase_if(pools, has_nodes);
  return pools;
}

}  // namespace

Table<PastUsage, Pool> compute_past_usage(const History& history, const Fleet& fleet, Budget& budget) {
  std::unordered_map<std::uint64_t, PoolId> pool_of_runner;
  for (const PoolId pool : fleet.pools.get_ids()) {
    for (const NodeId node : get_optional_value(fleet.pools[pool].nodes).value_or(NodeRange()))
      pool_of_runner.emplace(hash_runner_name(fleet.nodes.get_name(node)), pool);
  }
  Router router(fleet, budget);
  const Destinations destinations(history, router);
  Table<JobCounter, Pool> on_nodes(fleet.pools.size());
  Table<JobCounter, Destination> by_labels(destinations.all.size());
  for (const RecordedJob& job : history.jobs) {
    const auto node = pool_of_runner.find(job.runner);
    (node != pool_of_runner.end() ? on_nodes[node->second] : by_labels[destinations.by_origin[job.origin]])
        .add_job(job);
  }
  Table<PastUsage, Pool> uses(fleet.pools.size());
  for (const PoolId pool : fleet.pools.get_ids()) on_nodes[pool].add_to_usage(uses[pool], false);
  for (const Id<Destination> id : destinations.all.get_ids()) {
    if (destinations.all[id].route == nullptr) continue;
    const std::vector<PoolId> pools = find_candidate_pools(fleet, *destinations.all[id].route);
    for (const PoolId pool : pools) by_labels[id].add_to_usage(uses[pool], pools.size() > 1);
  }
  return uses;
}

}  // namespace fleetc
