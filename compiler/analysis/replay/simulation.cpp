#include "compiler/analysis/replay/simulation.h"

#include <algorithm>
#include <limits>
#include <map>
#include <queue>

#include "compiler/capacity/quota_ledger.h"

namespace fleetc {
namespace {

// No waiting job can start between two events. So when jobs end, only their own sets must be checked, and the sets that
// one of their quotas has blocked.
class Simulation {
 public:
  Simulation(const Partition& partition, std::span<const Count> sizes, const Capacity* capacity,
             const StartListener& listener)
      : partition_(partition),
        sizes_(sizes),
        listener_(listener),
        sets_(partition.sets.size()),
        pools_(partition.pools.size()),
        queues_(partition.queues.size()),
        next_in_queue_(partition.jobs.size(), no_job),
        result_{std::vector<Count>(sets_.size()), std::vector<Count>(pools_.size()), {}} {
    for (std::size_t pool = 0; capacity != nullptr && pool < pools_.size(); ++pool) {
      for (const auto& [quota, member] : capacity->get_memberships(partition.pools[pool], Estimate::Optimistic)) {
        const auto entry =
            quotas_.try_emplace(quota, QuotaState{quota, Charge(capacity->get_ledger(quota, Estimate::Optimistic))})
                .first;
        pools_[pool].quotas.emplace_back(&entry->second, member);
      }
    }
  }

  SimulationResult run_to_completion() && {
    for (std::uint32_t job = 0; job < partition_.jobs.size() && is_running_; ++job) {
      advance_clock(partition_.jobs[job].arrival);
      handle_arrival(job);
    }
    advance_clock(Time::max());
    for (const Queue& queue : queues_) {
      for (std::uint32_t job = queue.first; job != no_job && is_running_; job = next_in_queue_[job])
        is_running_ = listener_(partition_.jobs[job], std::nullopt);
    }
    return std::move(result_);
  }

 private:
  static constexpr std::uint32_t no_job = std::numeric_limits<std::uint32_t>::max();

  struct Queue {
    std::uint32_t first = no_job;
    std::uint32_t last = no_job;
  };
  struct QuotaState {
    QuotaId id;
    Charge charge;
    std::vector<std::uint32_t> blocked_sets = {};
  };
  struct SetState {
    Count busy = 0;
    bool is_blocked = false;  // It is in the `blocked_sets` of a quota.
  };
  struct PoolState {
    Count busy = 0;
    std::vector<std::pair<QuotaState*, std::size_t>> quotas;  // Each with the pool's member index in it.
  };
  // The oldest job that waits for a set, and that set.
  using Candidate = std::pair<std::uint32_t, std::uint32_t>;
  // When a job ends, and its set.
  using JobEnd = std::pair<Time, std::uint32_t>;
  template <class T>
  using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

  void handle_arrival(std::uint32_t job) {
    const QueuedJob& arrived = partition_.jobs[job];
    Queue& queue = queues_[arrived.queue];
    if (queue.first != no_job) {
      next_in_queue_[std::exchange(queue.last, job)] = job;
      return;
    }
    for (const std::uint32_t set : partition_.queues[arrived.queue]) {
      if (has_free_runner(set)) return start_job(job, set, arrived.arrival);
    }
    queue = {job, job};
  }

  void advance_clock(Time last) {
    while (is_running_ && !job_ends_.empty() && job_ends_.top().first <= last) {
      const Time now = job_ends_.top().first;
      for (; !job_ends_.empty() && job_ends_.top().first == now; job_ends_.pop())
        release_runner(job_ends_.top().second);
      while (!candidates_.empty()) {
        const auto [job, set] = candidates_.top();
        candidates_.pop();
        // Another set may have taken the job meanwhile.
        if (Queue& queue = queues_[partition_.jobs[job].queue]; queue.first == job) {
          if (!has_free_runner(set)) continue;
          queue.first = next_in_queue_[job];
          start_job(job, set, now);
        }
        enqueue_candidate(set);
      }
    }
  }

  void enqueue_candidate(std::uint32_t set) {
    if (sets_[set].busy >= sizes_[set]) return;
    std::uint32_t oldest = no_job;
    for (const std::uint32_t queue : partition_.sets[set].queues) oldest = std::min(oldest, queues_[queue].first);
    if (oldest != no_job) candidates_.emplace(oldest, set);
  }

  bool has_free_runner(std::uint32_t set) {
    SetState& state = sets_[set];
    if (state.busy >= sizes_[set] || state.is_blocked) return false;
    for (const auto& [quota, member] : pools_[partition_.sets[set].pool].quotas) {
      if (quota->charge.compute_headroom(member, 1) > 0) continue;
      state.is_blocked = true;
      quota->blocked_sets.push_back(set);
      result_.full_quotas.insert(quota->id);
      return false;
    }
    return true;
  }

  void start_job(std::uint32_t job, std::uint32_t set, Time now) {
    const std::uint32_t pool = partition_.sets[set].pool;
    result_.set_peaks[set] = std::max(result_.set_peaks[set], ++sets_[set].busy);
    result_.pool_peaks[pool] = std::max(result_.pool_peaks[pool], ++pools_[pool].busy);
    for (const auto& [quota, member] : pools_[pool].quotas) quota->charge.start_runners(member, 1);
    job_ends_.emplace(now + partition_.jobs[job].run_time, set);
    is_running_ = is_running_ && listener_(partition_.jobs[job], JobStart{now, partition_.pools[pool]});
  }

  void release_runner(std::uint32_t set) {
    PoolState& pool = pools_[partition_.sets[set].pool];
    --sets_[set].busy;
    --pool.busy;
    enqueue_candidate(set);
    for (const auto& [quota, member] : pool.quotas) {
      quota->charge.start_runners(member, -1);
      for (const std::uint32_t blocked : quota->blocked_sets) {
        sets_[blocked].is_blocked = false;
        enqueue_candidate(blocked);
      }
      quota->blocked_sets.clear();
    }
  }

  const Partition& partition_;
  std::span<const Count> sizes_;
  const StartListener& listener_;
  bool is_running_ = true;
  std::vector<SetState> sets_;
  std::vector<PoolState> pools_;
  std::map<QuotaId, QuotaState> quotas_;
  std::vector<Queue> queues_;
  std::vector<std::uint32_t> next_in_queue_;
  MinHeap<JobEnd> job_ends_;
  MinHeap<Candidate> candidates_;
  SimulationResult result_;
};

}  // namespace

SimulationResult simulate_partition(const Partition& partition, std::span<const Count> sizes, const Capacity* capacity,
                                    const StartListener& listener) {
  return Simulation(partition, sizes, capacity, listener).run_to_completion();
}

}  // namespace fleetc
