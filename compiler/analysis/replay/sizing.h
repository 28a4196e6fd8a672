// Finds pool sizes at which the 95th-percentile wait of each label set stays within a target.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "compiler/analysis/replay/replay.h"
#include "fleetc/capacity.h"

namespace fleetc {

struct BlockingQuota {
  QuotaId quota;
  // The limit that the sizes exceed. Absent if they fit, but their pools must wait for each other within the quota.
  std::optional<QuotaUsage> excess;
};

struct Sizing {
  Seconds target;
  // Runners in service. With one fewer in any pool, some label set misses the target. Absent for a drained pool.
  Table<std::optional<Count>, Pool> sizes;
  std::vector<LabelSetId> unattainable;  // These request a node by name, so no size meets the target.
  std::vector<BlockingQuota> blocking_quotas;
  // The maximum 95th percentile of the attainable label sets in a final replay at `sizes`. That replay charges the
  // quotas, unless they block the sizes.
  Seconds max_p95{0};
};

// Calls `progress` for each pool before it is sized. Throws LimitExceeded.
Sizing suggest_sizes(const History& history, Router& router, Seconds target, Budget& budget,
                     const std::function<void(const Pool&)>& progress);

}  // namespace fleetc
