// A discrete-event simulation of one partition. The oldest waiting job that matches a free runner starts first, on the
// first such runner. A runner that ends a job is free for a job that arrives in the same second.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "compiler/analysis/replay/partitions.h"

namespace fleetc {

struct JobStart {
  Time time;
  PoolId pool;
};

struct SimulationResult {
  std::vector<Count> set_peaks;
  std::vector<Count> pool_peaks;
  std::set<QuotaId> full_quotas;  // Each blocked a job at least once.
};

// Called for each job when it starts, or at the end if it never starts. Returns false to stop the simulation.
using StartListener = std::function<bool(const QueuedJob&, std::optional<JobStart>)>;

// `sizes` has one element per set. Runners are charged to the quotas of `capacity`, unless that is null.
SimulationResult simulate_partition(const Partition& partition, std::span<const Count> sizes, const Capacity* capacity,
                                    const StartListener& listener);

}  // namespace fleetc
