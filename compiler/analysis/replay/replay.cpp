#include "compiler/analysis/replay/replay.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "compiler/analysis/replay/simulation.h"
#include "compiler/capacity/cost.h"
#include "compiler/model/packing.h"
#include "support/algorithms.h"

namespace fleetc {
namespace {

// Indexed by job. A job that is not replayed has the time `not_replayed`.
using JobStarts = std::vector<JobStart>;
constexpr Time not_replayed = Time::min();

JobStarts simulate_partitions(const std::vector<Partition>& partitions, const Capacity& capacity, std::size_t jobs,
                              Replay& replay) {
  JobStarts starts(jobs, {not_replayed, {}});
  for (const Partition& partition : partitions) {
    const std::vector<Count> sizes = transform_to_vector(partition.sets, &RunnerSet::size);
    const SimulationResult simulation =
        simulate_partition(partition, sizes, &capacity, [&starts](const QueuedJob& job, std::optional<JobStart> start) {
          if (start) starts[job.history_index] = *start;
          return true;
        });
    for (std::size_t i = 0; i < partition.pools.size(); ++i)
      replay.pools[partition.pools[i]].peak = simulation.pool_peaks[i];
  }
  return starts;
}

std::vector<RequestStats> summarize_requests(const History& history, const Destinations& destinations,
                                             const JobStarts& starts) {
  struct JobGroup {
    Count count = 0;
    std::vector<Seconds> waits;
    std::vector<Seconds> observed;
  };
  std::map<std::pair<LabelSetId, RunnerSource>, JobGroup> groups;
  Table<JobGroup*, Destination> group_of;
  for (const Destination& destination : destinations.all) {
    JobGroup* group = destination.jobs == 0 ? nullptr : &groups[{destination.label_set, destination.source}];
    if (group != nullptr) group->count += destination.jobs;
    group_of.add_row(group);
  }
  for (auto& [key, group] : groups) {
    group.observed.reserve(static_cast<std::size_t>(group.count));
    if (key.second == RunnerSource::Fleet) group.waits.reserve(group.observed.capacity());
  }
  auto start = starts.begin();
  for (const RecordedJob& job : history.jobs) {
    JobGroup& group = *group_of[destinations.by_origin[job.origin]];
    if (start->time != not_replayed) group.waits.push_back(start->time - job.created);
    if (job.wait_is_known) group.observed.push_back(job.started - job.created);
    ++start;
  }
  std::vector<RequestStats> requests;
  requests.reserve(groups.size());
  for (auto& [key, jobs] : groups) {
    requests.push_back({key.first, key.second, jobs.count, summarize_waits(std::move(jobs.waits)),
                        summarize_waits(std::move(jobs.observed))});
  }
  std::ranges::sort(requests, {}, [&history](const RequestStats& request) {
    const LabelSet& label_set = history.label_sets[request.label_set];
    return std::tie(request.runner_source, label_set.labels, label_set.group);
  });
  return requests;
}

void add_loads(const History& history, const JobStarts& starts, Replay& replay) {
  if (history.jobs.empty()) return;
  replay.begin = replay.end = history.jobs.front().created;
  auto start = starts.begin();
  for (const RecordedJob& job : history.jobs) {
    replay.end = std::max(replay.end, start->time == not_replayed ? job.completed : start->time + job.get_run_time());
    ++start;
  }
  const double period =
      static_cast<double>(std::max(replay.end - replay.begin, Seconds(1)).count()) / PoolLoad::bucket_count;
  start = starts.begin();
  for (const RecordedJob& job : history.jobs) {
    const auto [time, pool] = *start++;
    if (time == not_replayed) continue;
    PoolLoad& load = replay.pools[pool];
    ++load.jobs;
    load.busy += job.get_run_time();
    const double from = static_cast<double>((time - replay.begin).count()) / period;
    const double to = from + static_cast<double>(job.get_run_time().count()) / period;
    for (auto i = static_cast<std::size_t>(from); i < PoolLoad::bucket_count && static_cast<double>(i) < to; ++i)
      load.mean_busy.at(i) += std::min(to, static_cast<double>(i + 1)) - std::max(from, static_cast<double>(i));
  }
}

void record_assumptions(const Fleet& fleet, const Destinations& destinations, Replay& replay) {
  for (const Destination& destination : destinations.all) {
    if (destination.source != RunnerSource::Fleet || destination.jobs == 0) continue;
    for (const Match& match : destination.route->serving) {
      std::string_view& assumed_field = replay.pools[fleet.classes[match.runners].pool].assumed_field;
      assumed_field = std::max(assumed_field, match.unknown);
    }
  }
}

// Always-on machines are charged for the whole period. An on-demand runner is charged its share of a full machine.
void add_costs(const Fleet& fleet, Replay& replay) {
  const Table<std::optional<Fraction>, Pool> fixed_machines = count_static_machines(fleet);
  for (const PoolId id : fleet.pools.get_ids()) {
    const Pool& pool = fleet.pools[id];
    const std::optional<Fraction> price = get_price(fleet, pool);
    if (!price || (pool.slots && !fixed_machines[id])) continue;
    replay.pools[id].cost =
        compute_cost(*price, fixed_machines[id] ? *fixed_machines[id] * to_hours(replay.end - replay.begin)
                                                : to_hours(replay.pools[id].busy) / count_runners_per_machine(pool));
  }
}

}  // namespace

std::optional<WaitStats> summarize_waits(std::vector<Seconds> waits) {
  if (waits.empty()) return std::nullopt;
  const auto compute_percentile = [&waits](Count percent) {
    const auto nth = waits.begin() + compute_nearest_rank(percent, std::ssize(waits)) - 1;
    std::ranges::nth_element(waits, nth);
    return *nth;
  };
  return WaitStats{compute_percentile(50), compute_percentile(95), std::ranges::max(waits)};
}

Count Replay::count_jobs(RunnerSource runner_source) const {
  Count jobs = 0;
  for (const RequestStats& request : requests) jobs += request.runner_source == runner_source ? request.jobs : 0;
  return jobs;
}

std::optional<double> Replay::compute_utilization(PoolId pool) const {
  const PoolLoad& load = pools[pool];
  if (load.size.value_or(0) == 0 || begin == end) return std::nullopt;
  return static_cast<double>(load.busy.count()) / static_cast<double>((end - begin).count()) /
         static_cast<double>(*load.size);
}

std::optional<Fraction> Replay::compute_total_cost() const {
  Fraction total;
  for (const PoolLoad& load : pools) {
    if (!load.cost) return std::nullopt;
    total += *load.cost;
  }
  return total;
}

Replay replay_history(const History& history, Router& router, Budget& budget) {
  const Capacity& capacity = router.get_capacity();
  const Destinations destinations(history, router);
  Replay result;
  for (const PoolId pool : router.get_fleet().pools.get_ids())
    result.pools.add_row({.size = capacity.compute_supply(pool).runners});
  const JobStarts starts = simulate_partitions(partition_replay(history, destinations, capacity, budget), capacity,
                                               history.jobs.size(), result);
  result.requests = summarize_requests(history, destinations, starts);
  add_loads(history, starts, result);
  record_assumptions(router.get_fleet(), destinations, result);
  add_costs(router.get_fleet(), result);
  return result;
}

}  // namespace fleetc
