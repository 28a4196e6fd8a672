// Formats history and cost for several commands. In each result, names are in backticks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/analysis/replay/wait_changes.h"
#include "compiler/analysis/uses/pool_usage.h"
#include "compiler/capacity/cost.h"
#include "report/document.h"

namespace fleetc {

// "2 skipped and 1 repeated"; empty if no record was left out.
std::string format_excluded_records(const History& history);
// "120 jobs of history (left out: 2 skipped)".
std::string format_history_summary(const History& history);
// "120", or "120 to 150" if other pools may have run some of them.
std::string format_past_job_count(const PastUsage& use);
// What follows the label set's name: "95th-percentile wait 3m -> 41m, median 0s -> 5m, longest 9m -> 1h (120 jobs)".
RichText format_wait_change(const WaitChange& change);

// "pool `a` has DESCRIPTION" or "pools `a` and `b` have DESCRIPTION".
std::string format_pools_clause(const Fleet& fleet, std::span<const PoolId> pools, std::string_view description);
// Why there is no total: "pool `a` has no `price`, and pool `b` has no known limit on machines".
std::string format_unknown_cost(const Fleet& fleet, std::span<const PoolId> unpriced,
                                std::span<const PoolId> unbounded);

// A fleet's hourly cost at its maximum size, for `diff`.
struct FleetCost {
  // Throws LimitExceeded. It does no work for a fleet without prices.
  explicit FleetCost(const Fleet& priced);

  const Fleet& fleet;
  std::optional<HourlyCost> cost;  // Absent if it has pools and none of them has a price.
};

// Formats the old cost, the new cost and their difference. Returns `nullopt` if the cost is unchanged.
std::optional<RichText> format_cost_change(const FleetCost& before, const FleetCost& after);

}  // namespace fleetc
