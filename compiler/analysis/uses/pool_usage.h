// How often and how recently each pool was used, according to a history.
#pragma once

#include <optional>

#include "compiler/model/history.h"
#include "fleetc/fleet.h"

namespace fleetc {

struct PastUsage {
  Count jobs = 0;
  Count shared_jobs = 0;  // Further jobs that ran on this pool or on another one; their records do not identify which.
  std::optional<Date> last_used;  // By a job of either kind.
};

// A job belongs to the pool that has its runner as a node. Failing that, it belongs to the pools that have its labels.
// Throws LimitExceeded.
Table<PastUsage, Pool> compute_past_usage(const History& history, const Fleet& fleet, Budget& budget);

}  // namespace fleetc
