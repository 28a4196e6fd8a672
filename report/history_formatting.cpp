#include "report/history_formatting.h"

#include <fmt/format.h>

#include <set>

#include "support/text.h"

namespace fleetc {
namespace {

std::string format_service_level(const ServiceLevel& service, Count jobs) {
  if (service.unserved == jobs) return "no runner";
  const std::string unserved_text = service.unserved > 0 ? fmt::format(" and no runner for {}", service.unserved) : "";
  return (service.waits ? to_string(service.waits->p95) : "outside the fleet") + unserved_text;
}

std::string format_cost_amount(const FleetCost& side) {
  return side.cost ? (side.cost->is_upper_bound ? "at most " : "") + format_money(side.cost->known_total) : "no prices";
}

std::string format_cost_unknowns(const FleetCost& side) {
  return side.cost ? format_unknown_cost(side.fleet, side.cost->unpriced, side.cost->unbounded) : "";
}

bool has_lost_known_cost(const FleetCost& before, const FleetCost& after) {
  if (!before.cost || !after.cost) return false;
  std::set<std::string_view> known;
  for (const PoolId pool : before.fleet.pools.get_ids()) {
    if (before.cost->pool_costs[pool]) known.insert(before.fleet.pools[pool].name);
  }
  for (const PoolId pool : after.fleet.pools.get_ids()) {
    if (!after.cost->pool_costs[pool] && known.contains(after.fleet.pools[pool].name)) return true;
  }
  return false;
}

}  // namespace

std::string format_excluded_records(const History& history) {
  const ExcludedCounts& left_out = history.excluded;
  std::vector<std::string> parts;
  const auto add_count = [&parts](Count count, std::string_view description) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, description));
  };
  add_count(left_out.skipped, "skipped");
  add_count(left_out.reports, "from test reporters");
  add_count(left_out.never_started, "never started");
  add_count(left_out.unfinished, "unfinished");
  add_count(left_out.copied, "copied by a re-run");
  add_count(left_out.repeated, "repeated");
  return format_list(parts);
}

std::string format_history_summary(const History& history) {
  const std::string left_out = format_excluded_records(history);
  return format_count(std::ssize(history.jobs), "job") + " of history" +
         (left_out.empty() ? "" : " (left out: " + left_out + ")");
}

std::string format_past_job_count(const PastUsage& use) {
  return use.shared_jobs == 0 ? fmt::to_string(use.jobs)
                              : fmt::format("{} to {}", use.jobs, use.jobs + use.shared_jobs);
}

RichText format_wait_change(const WaitChange& change) {
  RichText text = "95th-percentile wait " + format_transition(format_service_level(change.before, change.jobs),
                                                              format_service_level(change.after, change.jobs));
  const std::optional<WaitStats>& before = change.before.waits;
  const std::optional<WaitStats>& after = change.after.waits;
  if (before && after) {
    text = compose_text("{}, median {}, longest {}", text,
                        format_transition(to_string(before->p50), to_string(after->p50)),
                        format_transition(to_string(before->max), to_string(after->max)));
  }
  return compose_text("{} ({})", text, format_count(change.jobs, "job"));
}

std::string format_pools_clause(const Fleet& fleet, std::span<const PoolId> pools, std::string_view description) {
  std::vector<std::string> names;
  for (const PoolId pool : pools) names.push_back(quote_code(fleet.pools[pool].name));
  std::ranges::sort(names);
  const bool is_plural = pools.size() > 1;
  return fmt::format("{} {} {} {}", is_plural ? "pools" : "pool", format_list(names), is_plural ? "have" : "has",
                     description);
}

std::string format_unknown_cost(const Fleet& fleet, std::span<const PoolId> unpriced,
                                std::span<const PoolId> unbounded) {
  std::string text = unpriced.empty() ? "" : format_pools_clause(fleet, unpriced, "no `price`");
  if (!unpriced.empty() && !unbounded.empty()) text += ", and ";
  return unbounded.empty() ? text : text + format_pools_clause(fleet, unbounded, "no known limit on machines");
}

FleetCost::FleetCost(const Fleet& priced) : fleet(priced) {
  Budget budget;
  if (fleet.pools.empty() || has_prices(fleet)) cost = compute_hourly_cost(Capacity(fleet, budget), budget);
}

std::optional<RichText> format_cost_change(const FleetCost& before, const FleetCost& after) {
  if (!has_prices(before.fleet) && !has_prices(after.fleet)) return std::nullopt;
  const std::string old_unknowns = format_cost_unknowns(before);
  const std::string new_unknowns = format_cost_unknowns(after);
  if (format_cost_amount(before) == format_cost_amount(after) && old_unknowns == new_unknowns) return std::nullopt;
  const RichText reason = make_message(new_unknowns.empty() ? "there was no total before, when " + old_unknowns
                                                            : "there is no total, since " + new_unknowns);
  // A pool that loses its limit or its price is excluded from the known sum, which must not appear as a saving.
  if (has_lost_known_cost(before, after)) {
    return compose_text("hourly cost at the maximum size: {}; {}",
                        format_transition(old_unknowns.empty() ? format_cost_amount(before) : "unknown", "unknown"),
                        reason);
  }
  RichText amounts = format_transition(format_cost_amount(before), format_cost_amount(after));
  // A difference is meaningful only between sums that exclude the same pools.
  if (before.cost && after.cost && old_unknowns == new_unknowns) {
    const Fraction difference = after.cost->known_total - before.cost->known_total;
    amounts = compose_text(difference < 0 ? "{} (-{})" : "{} (+{})", amounts,
                           format_money(difference < 0 ? difference * -1 : difference));
  }
  if (old_unknowns.empty() && new_unknowns.empty()) return "hourly cost at the maximum size: " + amounts;
  return compose_text("hourly cost of the pools whose cost is known: {}; {}", amounts, reason);
}

}  // namespace fleetc
