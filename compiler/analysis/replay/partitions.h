// The input of a replay: a fleet and a history, split into partitions that share no job, label set or quota. A change
// to one pool's size then requires replaying only its partition.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/routing/history_routes.h"
#include "fleetc/capacity.h"

namespace fleetc {

// Runners of one pool that match the same jobs: an autoscaled pool, or adjacent nodes. A pool of nodes ends with a set
// of size 0, which represents nodes that could be added. Those would have all of the pool's labels.
struct RunnerSet {
  std::uint32_t pool = 0;  // An index into `Partition::pools`.
  Count size = 0;          // May be Capacity::unbounded.
  bool can_grow = false;
  std::vector<std::uint32_t> queues = {};
};

struct QueuedJob {
  Time arrival;
  Seconds run_time;
  std::uint32_t queue = 0;
  std::uint32_t history_index = 0;
};

struct Partition {
  std::vector<PoolId> pools;    // In the order of their declarations.
  std::vector<RunnerSet> sets;  // In the order in which they are offered a job.
  // Jobs that match the same sets wait in one queue. Each queue lists its sets in ascending order.
  std::vector<std::vector<std::uint32_t>> queues;
  std::vector<QueuedJob> jobs;  // Oldest first.
};

// Omits drained runners and pools outside their reservations. A pool that has no runners for another reason is kept,
// since sizing may add some.
std::vector<Partition> partition_replay(const History& history, const Destinations& destinations,
                                        const Capacity& capacity, Budget& budget);

}  // namespace fleetc
