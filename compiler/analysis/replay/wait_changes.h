// The effect of a fleet change on the waits of the jobs in a history.
#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/replay/replay.h"

namespace fleetc {

// The result of replaying the jobs of one label set on one fleet.
struct ServiceLevel {
  std::optional<WaitStats> waits;  // Of the jobs that the fleet runs.
  Count unserved = 0;              // The jobs that match no runner.

  bool operator==(const ServiceLevel&) const = default;
};

struct WaitChange {
  const LabelSet* label_set;  // Points into the history.
  Count jobs = 0;
  ServiceLevel before = {};
  ServiceLevel after = {};

  bool is_worse() const;
};

// Returns one change for each label set whose service level differs, regressions first. Throws LimitExceeded.
std::vector<WaitChange> compute_wait_changes(const History& history, const Fleet& before, const Fleet& after);

}  // namespace fleetc
