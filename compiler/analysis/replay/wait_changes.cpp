#include "compiler/analysis/replay/wait_changes.h"

#include <algorithm>
#include <tuple>

namespace fleetc {

bool WaitChange::is_worse() const {
  const auto make_sort_key = [](const ServiceLevel& service) {
    const WaitStats waits = service.waits.value_or(WaitStats());
    return std::tuple(service.unserved, waits.p95, waits.p50, waits.max);
  };
  return make_sort_key(after) > make_sort_key(before);
}

std::vector<WaitChange> compute_wait_changes(const History& history, const Fleet& before, const Fleet& after) {
  std::vector<WaitChange> changes;
  for (const LabelSet& label_set : history.label_sets) changes.push_back({&label_set});
  for (const auto& [fleet, side] : {std::pair(&before, &WaitChange::before), std::pair(&after, &WaitChange::after)}) {
    Budget budget;
    Router router(*fleet, budget);
    for (const RequestStats& request : replay_history(history, router, budget).requests) {
      WaitChange& change = changes[request.label_set.index];
      if (side == &WaitChange::after) change.jobs += request.jobs;
      if (request.runner_source == RunnerSource::Fleet) (change.*side).waits = request.waits;
      if (request.runner_source == RunnerSource::None) (change.*side).unserved = request.jobs;
    }
  }
  std::erase_if(changes, [](const WaitChange& change) { return change.before == change.after; });
  std::ranges::sort(changes, {}, [](const WaitChange& change) {
    return std::pair(!change.is_worse(), change.label_set->get_name());
  });
  return changes;
}

}  // namespace fleetc
