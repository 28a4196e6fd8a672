#include "compiler/analysis/replay/sizing.h"

#include <algorithm>
#include <map>

#include "compiler/analysis/replay/simulation.h"
#include "compiler/model/packing.h"

namespace fleetc {
namespace {

// One size for each pool of a partition.
using PoolSizes = std::vector<Count>;

// Searches for the sizes of one partition. It starts from the current sizes, doubles those that are too small, and then
// shrinks one pool at a time, so that pools which serve the same jobs stay near their configured sizes.
class PartitionSizer {
 public:
  PartitionSizer(const History& history, const Partition& partition, Seconds target)
      : history_(history), partition_(partition), target_(target), current_sizes_(partition.pools.size()) {
    for (const QueuedJob& job : partition.jobs) {
      Goal& goal = goals_[get_label_set(job)];
      ++goal.jobs;
      goal.queues.insert(job.queue);
    }
    for (std::uint32_t set = 0; set < partition.sets.size(); ++set) {
      current_sizes_[partition.sets[set].pool] += partition.sets[set].size;
      retention_order_.push_back(set);
    }
    // When a pool of nodes shrinks, the nodes that the fewest label sets can use go first.
    std::ranges::stable_sort(retention_order_, {}, [&partition](std::uint32_t set) {
      return std::pair(partition.sets[set].can_grow, -std::ssize(partition.sets[set].queues));
    });
  }

  PoolSizes search_sizes(const Capacity& capacity, const std::function<void(const Pool&)>& progress) {
    // Goals that fail at any size even without quotas are unattainable. If the others fail only within the quotas, the
    // search ignores the quotas, to show how much they would have to be raised.
    for (const LabelSetId missed : grow_pools()) goals_.at(missed).is_unattainable = true;
    quotas_ = &capacity;
    if (!grow_pools().empty()) {
      quotas_ = nullptr;
      grow_pools();
    }
    const auto shrink_pools = [&](const PoolSizes& min_sizes) {
      bool has_shrunk = false;
      // Later pools only receive the overflow of earlier ones, so they shrink first.
      for (std::size_t pool = sizes_.size(); pool-- > 0;) {
        progress(capacity.get_fleet().pools[partition_.pools[pool]]);
        has_shrunk |= shrink_pool(pool, min_sizes[pool]);
      }
      return has_shrunk;
    };
    shrink_pools(current_sizes_);
    for (bool again = true; again;) again = shrink_pools(PoolSizes(sizes_.size())) && sizes_.size() > 1;
    return sizes_;
  }

  // Runs the final replay. Returns false if the quotas of `capacity` make a label set miss the target.
  bool verify_sizes(const Capacity* capacity, std::set<QuotaId>& full_quotas, Sizing& sizing) const {
    std::map<LabelSetId, std::vector<Seconds>> waits;
    bool all_started = true;
    const SimulationResult run = simulate_partition(partition_, distribute_sizes(sizes_), capacity,
                                                    [&](const QueuedJob& job, std::optional<JobStart> start) {
                                                      if (start)
                                                        waits[get_label_set(job)].push_back(start->time - job.arrival);
                                                      all_started &= start.has_value();
                                                      return true;
                                                    });
    Seconds longest{0};
    for (auto& [label_set, set_waits] : waits) {
      if (!goals_.at(label_set).is_unattainable)
        longest = std::max(longest, summarize_waits(std::move(set_waits))->p95);
    }
    const bool meets_target = all_started && longest <= target_;
    if (!meets_target) full_quotas.insert_range(run.full_quotas);
    if (meets_target || capacity == nullptr) sizing.max_p95 = std::max(sizing.max_p95, longest);
    return meets_target;
  }

  void collect_unattainable(std::vector<LabelSetId>& label_sets) const {
    for (const auto& [label_set, goal] : goals_) {
      if (goal.is_unattainable) label_sets.push_back(label_set);
    }
  }

 private:
  // The wait requirement of one label set. If `is_unattainable`, its jobs are only required to start.
  struct Goal {
    Count jobs = 0;
    std::set<std::uint32_t> queues;
    bool is_unattainable = false;

    Count get_max_late_jobs() const { return is_unattainable ? jobs : jobs - compute_nearest_rank(95, jobs); }
  };
  struct TrialResult {
    SimulationResult run;
    std::set<LabelSetId> missed;
  };

  LabelSetId get_label_set(const QueuedJob& job) const {
    return history_.origins[history_.jobs[job.history_index].origin].label_set;
  }

  std::vector<Count> distribute_sizes(PoolSizes remaining) const {
    std::vector<Count> sizes(partition_.sets.size());
    for (const std::uint32_t index : retention_order_) {
      const RunnerSet& set = partition_.sets[index];
      sizes[index] = set.can_grow ? remaining[set.pool] : std::min(remaining[set.pool], set.size);
      remaining[set.pool] -= sizes[index];
    }
    return sizes;
  }

  TrialResult run_trial(const PoolSizes& sizes, bool stop_at_first_miss) const {
    std::set<LabelSetId> missed;
    std::map<LabelSetId, Count> late;
    SimulationResult run = simulate_partition(
        partition_, distribute_sizes(sizes), quotas_, [&](const QueuedJob& job, std::optional<JobStart> start) {
          if (start && start->time - job.arrival <= target_) return true;
          const LabelSetId label_set = get_label_set(job);
          if (!start || ++late[label_set] > goals_.at(label_set).get_max_late_jobs()) missed.insert(label_set);
          return missed.empty() || !stop_at_first_miss;
        });
    return {std::move(run), std::move(missed)};
  }

  // Doubles the full pools of the label sets that miss the target, and returns the label sets that still miss it.
  std::set<LabelSetId> grow_pools() {
    for (sizes_ = current_sizes_;;) {
      const TrialResult result = run_trial(sizes_, false);
      peaks_ = result.run.pool_peaks;
      const std::vector<Count> sizes = distribute_sizes(sizes_);
      std::set<std::uint32_t> full_pools;
      for (const LabelSetId label_set : result.missed) {
        for (const std::uint32_t queue : goals_.at(label_set).queues) {
          for (const std::uint32_t set : partition_.queues[queue]) {
            if (partition_.sets[set].can_grow && result.run.set_peaks[set] == sizes[set])
              full_pools.insert(partition_.sets[set].pool);
          }
        }
      }
      if (full_pools.empty()) return result.missed;
      for (const std::uint32_t pool : full_pools) sizes_[pool] = std::max<Count>(2 * sizes_[pool], 1);
    }
  }

  // Applies `size` to `pool`, and returns true, if it meets every goal.
  bool try_size(std::size_t pool, Count size) {
    PoolSizes sizes = sizes_;
    sizes[pool] = size;
    TrialResult result = run_trial(sizes, true);
    if (!result.missed.empty()) return false;
    sizes_ = std::move(sizes);
    peaks_ = std::move(result.run.pool_peaks);
    return true;
  }

  // Bisects down to a size that meets the goals while the next smaller one does not. Returns whether the pool shrank.
  bool shrink_pool(std::size_t pool, Count min_size) {
    const Count before = sizes_[pool];
    // Runners above the peak can be removed without a simulation, unless the pool's nodes differ.
    if (peaks_[pool] == 0 || is_one_set(pool)) sizes_[pool] = std::min(before, std::max(peaks_[pool], min_size));
    if (sizes_[pool] > min_size && try_size(pool, sizes_[pool] - 1)) {
      for (Count low = min_size; low < sizes_[pool];) {
        const Count middle = low + (sizes_[pool] - low) / 2;
        if (!try_size(pool, middle)) low = middle + 1;
      }
    }
    return sizes_[pool] < before;
  }

  // The set that can grow is the last of its pool.
  bool is_one_set(std::size_t pool) const {
    return std::ranges::lower_bound(partition_.sets, pool, {}, &RunnerSet::pool)->can_grow;
  }

  const History& history_;
  const Partition& partition_;
  Seconds target_;
  PoolSizes current_sizes_;
  std::map<LabelSetId, Goal> goals_;
  std::vector<std::uint32_t> retention_order_;
  const Capacity* quotas_ = nullptr;
  PoolSizes sizes_;
  PoolSizes peaks_;  // At `sizes_`.
};

// Returns a copy that is valid only for charging quotas, because added or removed nodes have no names or classes.
Fleet resize_fleet(Fleet fleet, const Table<std::optional<Count>, Pool>& sizes) {
  for (const PoolId id : fleet.pools.get_ids()) {
    if (!sizes[id]) continue;
    Pool& pool = fleet.pools[id];
    if (pool.nodes) {
      Count nodes = *sizes[id];
      for (const ClassId runners : pool.classes)
        nodes += fleet.classes[runners].drain ? *fleet.classes[runners].size : 0;
      pool.nodes->value.last.index = pool.nodes->value.first.index + static_cast<std::uint32_t>(nodes);
    } else {
      pool.max = {*sizes[id], {}};
      fleet.classes[pool.classes.first].size = sizes[id];
    }
    if (pool.hosts && !pool.slots) pool.hosts->value = Fraction(*pool.size(), count_runners_per_machine(pool)).ceil();
  }
  return fleet;
}

}  // namespace

Sizing suggest_sizes(const History& history, Router& router, Seconds target, Budget& budget,
                     const std::function<void(const Pool&)>& progress) {
  const Fleet& fleet = router.get_fleet();
  const std::vector<Partition> partitions =
      partition_replay(history, Destinations(history, router), router.get_capacity(), budget);
  Sizing sizing{target, Table<std::optional<Count>, Pool>(fleet.pools.size()), {}, {}};
  std::vector<PartitionSizer> sizers;
  for (const Partition& partition : partitions) {
    const PoolSizes sizes =
        sizers.emplace_back(history, partition, target).search_sizes(router.get_capacity(), progress);
    for (std::size_t i = 0; i < sizes.size(); ++i) sizing.sizes[partition.pools[i]] = sizes[i];
    sizers.back().collect_unattainable(sizing.unattainable);
  }

  const Fleet resized = resize_fleet(fleet, sizing.sizes);
  const Capacity resized_capacity(resized, budget);
  std::set<QuotaId> full_quotas;
  for (const PartitionSizer& sizer : sizers) {
    if (!sizer.verify_sizes(&resized_capacity, full_quotas, sizing)) sizer.verify_sizes(nullptr, full_quotas, sizing);
  }
  for (const QuotaId quota : fleet.quotas.get_ids()) {
    const std::vector<QuotaUsage> uses = resized_capacity.compute_quota_usage(quota);
    const auto excess = std::ranges::find_if(uses, [](const QuotaUsage& use) { return use.charged > use.limit; });
    if (excess != uses.end()) {
      sizing.blocking_quotas.push_back({quota, *excess});
    } else if (full_quotas.contains(quota)) {
      sizing.blocking_quotas.push_back({quota, std::nullopt});
    }
  }
  return sizing;
}

}  // namespace fleetc
