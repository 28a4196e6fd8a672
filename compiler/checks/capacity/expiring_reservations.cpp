#include "compiler/checks/capacity/expiring_reservations.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "compiler/checks/capacity/verdict.h"
#include "compiler/checks/shared_messages.h"
#include "compiler/model/reservations.h"
#include "compiler/model/times.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::chrono::days expiry_notice{14};

// For each pool whose last day is `expiry_date`, finds the workloads that use it, fit today, and fail on the next day.
class StrandedWorkloads {
 public:
  // `future_fleet` is the fleet of `router` on the day after `expiry_date`.
  StrandedWorkloads(Router& router, const Fleet& future_fleet, Date expiry_date, Budget& budget)
      : router_(router),
        future_router_(future_fleet, budget, router.get_today()),
        expiry_date_(expiry_date),
        budget_(budget) {}

  std::map<PoolId, std::set<std::string>> find_by_pool(const FleetDemands& demands) && {
    for (const Job& job : demands.jobs) test_workload("job", job.name, std::array{&job}, job.survive);
    for (const Peak& peak : demands.peaks) {
      test_workload("peak", peak.name, transform_to_vector(peak.jobs, [&](JobId id) { return &demands.jobs[id]; }),
                    peak.survive);
    }
    for (const AuditedJob& job : demands.workflow_jobs) {
      for (const RequestedLabels& requested : job.label_sets) test_demand("job", job.subject, requested.demand);
    }
    for (const Demand& config : demands.configs) test_demand("config", config.name, config);
    return std::move(names_);
  }

 private:
  void test_demand(std::string_view noun, std::string_view name, const Demand& demand) {
    const Job job{demand};
    test_workload(noun, name, std::array{&job}, {});
  }

  void test_workload(std::string_view noun, std::string_view name, std::span<const Job* const> jobs,
                     std::span<const Located<FailureDomain>> survive) {
    std::set<PoolId> pools;
    for (const Job* job : jobs) pools.insert_range(get_expiring_pools(router_.route_demand(*job)));
    if (pools.empty() || !is_short(future_router_, jobs, survive) || is_short(router_, jobs, survive)) return;
    budget_.consume_work(pools.size() * cost::value);
    for (const PoolId pool : pools) names_[pool].insert(fmt::format("{} {}", noun, quote_code(name)));
  }

  const std::vector<PoolId>& get_expiring_pools(const Route& route) {
    const auto [entry, is_new] = pools_by_route_.try_emplace(&route);
    const Fleet& fleet = router_.get_fleet();
    for (const Match& match : std::span(route.serving).first(is_new ? route.serving.size() : 0)) {
      if (get_optional_value(fleet.get_pool(match.runners).expires) == expiry_date_)
        entry->second.push_back(fleet.classes[match.runners].pool);
    }
    budget_.consume_work((is_new ? route.serving.size() : entry->second.size()) * cost::step);
    return entry->second;
  }

  bool is_short(Router& router, std::span<const Job* const> jobs, std::span<const Located<FailureDomain>> survive) {
    const auto loads =
        transform_to_vector(jobs, [&](const Job* job) { return make_load(*job, router.route_demand(*job)); });
    return evaluate_fit(router.get_capacity(), loads, survive, budget_) == Fit::No;
  }

  Router& router_;
  Router future_router_;
  Date expiry_date_;
  Budget& budget_;
  std::map<const Route*, std::vector<PoolId>> pools_by_route_;
  std::map<PoolId, std::set<std::string>> names_;
};

void report_expiring_pool(const Pool& pool, const std::set<std::string>& stranded, Diagnostics& diagnostics) {
  const std::vector<std::string> names(stranded.begin(), stranded.end());
  diagnostics
      .add_diagnostic(Code::ReservationExpiring, pool.expires->location, pool.name,
                      fmt::format("the reservation of pool {} expires on {}{}", quote_code(pool.name),
                                  to_string(pool.expires->value),
                                  names.empty() ? "" : ", which leaves too few runners for " + format_list(names)))
      .set_help(format_waiver_help(
          names.empty() ? "extend `expires`, remove the pool" : "extend `expires`, add other runners",
          Code::ReservationExpiring, pool.name));
}

}  // namespace

void check_expiring_reservations(const FleetDemands& demands, Router& router, Context& context) {
  const Fleet& fleet = router.get_fleet();
  const std::optional<Date> today = router.get_today();
  std::map<Date, std::vector<PoolId>> expiring;
  for (const PoolId id : fleet.pools.get_ids()) {
    const OptionalField<Date>& expires = fleet.pools[id].expires;
    if (today && expires && *today <= expires->value &&
        to_sys_days(expires->value) - to_sys_days(*today) <= expiry_notice)
      expiring[expires->value].push_back(id);
  }
  if (expiring.empty()) return;
  Fleet future_fleet = fleet;
  for (const auto& [date, pools] : expiring) {
    apply_reservation_dates(future_fleet, get_date(to_sys_days(date) + std::chrono::days(1)));
    run_at_span(fleet.pools[pools.front()].expires->location.span, [&] {
      auto stranded = StrandedWorkloads(router, future_fleet, date, context.budget).find_by_pool(demands);
      for (const PoolId id : pools) report_expiring_pool(fleet.pools[id], stranded[id], context.diagnostics);
    });
  }
}

}  // namespace fleetc
