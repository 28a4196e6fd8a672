#include "compiler/checks/capacity/workloads.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/checks/capacity/verdict.h"
#include "compiler/checks/shared_messages.h"
#include "support/text.h"

namespace fleetc {
namespace {

// A single job or a peak.
struct Workload {
  const Declared& declared;
  bool is_peak;
  SourceLocation location;  // The location of the value that sets its size.
  std::span<const Located<FailureDomain>> survive;
  std::vector<Load> loads;
  std::vector<std::string> unchecked_reasons = {};
};

// Reports the capacity result of a workload as diagnostics.
class WorkloadReport {
 public:
  WorkloadReport(const Capacity& capacity, SpareRunners& spare, Workload workload, Context& context)
      : capacity_(capacity),
        fleet_(capacity.get_fleet()),
        spare_(spare),
        workload_(std::move(workload)),
        budget_(context.budget),
        diagnostics_(context.diagnostics) {}

  // Reports each failure domain that is not survived. A shortage without any outage is reported once.
  void report_result(bool has_unchecked_note) {
    bool has_failed = false;
    for (std::size_t i = 0; i < std::max<std::size_t>(workload_.survive.size(), 1); ++i) {
      if (!workload_.survive.empty()) survive_ = workload_.survive[i];
      if (spare_.are_sufficient(workload_.loads, get_optional_value(survive_))) continue;
      result_ = evaluate_capacity(capacity_, workload_.loads, get_optional_value(survive_), budget_);
      if (result_.fit == Fit::No) {
        report_shortage();
        if (!result_.outage) return;
        has_failed = true;
      } else if (!has_unchecked_note) {
        if (result_.flow_undecided && !std::exchange(has_runner_unknowns_, true)) add_runner_unknowns();
        add_outage_unknowns();
      }
    }
    if (has_failed || has_unchecked_note) return;
    if (workload_.unchecked_reasons.empty()) return;
    diagnostics_.add_diagnostic(Code::NotChecked, workload_.location, workload_.declared.name,
                                fmt::format("the capacity for {} is not checked: {}", format_subject(),
                                            format_list(workload_.unchecked_reasons)));
  }

 private:
  std::string format_subject() const {
    return fmt::format("{} {}", workload_.is_peak ? "peak" : "job", quote_code(workload_.declared.name));
  }

  void add_runner_unknowns() {
    std::map<std::string, std::vector<ClassId>> by_fact;
    std::map<std::string, std::vector<ClassId>> by_match;
    bool has_non_fleet_match = false;
    for (const Load& load : workload_.loads) {
      has_non_fleet_match |= load.route->non_fleet_match != NonFleetMatch::None;
      for (const Match& match : load.route->serving) {
        const Capacity::Ceiling& pessimistic = capacity_.get_ceiling(match.runners, Estimate::Pessimistic);
        if (!match.is_certain()) by_match[quote_code(match.unknown)].push_back(match.runners);
        if (pessimistic.runners == capacity_.get_ceiling(match.runners, Estimate::Optimistic).runners) continue;
        by_fact[pessimistic.set_by
                    ? fmt::format("what quota {} leaves for", quote_code(fleet_.quotas[*pessimistic.set_by].name))
                    : "the size (`max`, `nodes` or a quota) of"]
            .push_back(match.runners);
      }
    }
    for (const auto& [fact, runners] : by_match)
      workload_.unchecked_reasons.push_back(format_unknown_fact(fact, fleet_.describe_runners(runners)));
    for (const auto& [fact, runners] : by_fact)
      workload_.unchecked_reasons.push_back(fmt::format("{} {} is unknown", fact, fleet_.describe_runners(runners)));
    if (has_non_fleet_match)
      workload_.unchecked_reasons.emplace_back("the number of runners outside the fleet is unknown");
    if (by_fact.empty() && by_match.empty() && !has_non_fleet_match)
      workload_.unchecked_reasons.emplace_back(
          "no way was found to fit it into its quotas, nor a proof that there is none");
  }

  void add_outage_unknowns() {
    if (result_.too_many_mixes)
      workload_.unchecked_reasons.emplace_back("one machine may hold too many different mixes of runners to try each");
    for (const auto& [fact, runners] : result_.unknown_facts) {
      const std::string pools = fleet_.describe_runners(runners);
      if (fact == UnknownFact::Site) workload_.unchecked_reasons.push_back(format_unknown_fact("`site`", pools));
      if (fact == UnknownFact::Cloud) workload_.unchecked_reasons.push_back(format_unknown_fact("`cloud`", pools));
      if (fact == UnknownFact::Market) workload_.unchecked_reasons.push_back(format_unknown_fact("`market`", pools));
      if (fact == UnknownFact::Hosts)
        workload_.unchecked_reasons.push_back(fmt::format("the number of `hosts` of {} is unknown", pools));
      if (fact == UnknownFact::SharedMachine)
        workload_.unchecked_reasons.push_back(
            fmt::format("it is unknown whether runners of {} share a machine", pools));
    }
  }

  // Returns "cloud `aws`", "site `a`", "pool `b`", "node `c_0`" or "one machine of pool `d` (8 runners)".
  std::string describe_outage(const Outage& outage) const {
    if (survive_->value == FailureDomain::Spot) return "all spot pools";
    if (!outage.cloud.empty()) return "cloud " + quote_code(outage.cloud);
    const std::string cloud_prefix = survive_->value == FailureDomain::Cloud ? "the cloud of " : "";
    if (outage.site) return cloud_prefix + "site " + quote_code(fleet_.sites[*outage.site].name);
    if (!outage.host.empty()) return "host " + quote_code(outage.host);
    const std::string pool = "pool " + quote_code(fleet_.pools[outage.pool].name);
    if (survive_->value != FailureDomain::Node)
      return (survive_->value == FailureDomain::Site ? "the site of " : cloud_prefix) + pool;
    if (outage.hosts_left)
      return fmt::format("one machine of {}, which leaves it {}", pool, format_count(*outage.hosts_left, "host"));
    Count runners = 0;
    for (const LostRunners& lost : outage.lost) runners += lost.count;
    const NodeSet& nodes = fleet_.classes[outage.lost.front().runners].nodes;
    if (runners == 1 && !nodes.empty()) return "node " + quote_code(fleet_.nodes.get_name(nodes.front().first));
    return fmt::format("one machine of {} ({})", pool, format_count(runners, "runner"));
  }

  // Returns a sentence about the shortage, with `jobs` as its subject.
  std::string describe_shortage(const std::string& jobs) const {
    const Shortage& shortage = result_.shortage;
    const bool is_plural = shortage.jobs.size() > 1;
    const char* verb_suffix = is_plural ? "" : "s";
    const bool has_several_quotas = shortage.quotas.size() > 1;
    const std::string quotas = (has_several_quotas ? "quotas " : "quota ") + list_names(fleet_.quotas, shortage.quotas);
    if (const auto& excess = shortage.excess) {
      return fmt::format("{} bring{} {} to at least {}, but {} {}", jobs, verb_suffix, quotas,
                         format_resource_amount(excess->min_charge, excess->resource),
                         has_several_quotas ? "they hold" : "it holds", excess->limit);
    }
    if (!shortage.quotas.empty()) return fmt::format("{} cannot be spread over whole machines within {}", jobs, quotas);
    return fmt::format("{} need{} {} at once, but {}", jobs, verb_suffix, format_count(shortage.needed, "runner"),
                       describe_availability());
  }

  std::string describe_availability() const {
    const Shortage& shortage = result_.shortage;
    const char* verb = shortage.available == 1 ? "is" : "are";
    if (result_.outage) return fmt::format("{} {} left", shortage.available, verb);
    if (shortage.jobs.size() > 1) return fmt::format("share {}", shortage.available);
    if (std::ranges::any_of(shortage.runners, [this](ClassId id) { return !fleet_.get_pool(id).nodes; }))
      return fmt::format("at most {} can run", shortage.available);
    return fmt::format("{} {} in service", shortage.available, verb);
  }

  std::string format_shortage_message() const {
    const Shortage& shortage = result_.shortage;
    if (!workload_.is_peak && !result_.outage) return describe_shortage(format_subject());
    std::vector<std::string> names;
    for (const auto& [job, route] : shortage.jobs) {
      // A workflow job is listed once for each of its label sets.
      const auto label = std::ranges::find_if_not(job->labels, is_default_label, &Located<std::string>::value);
      const bool shows_label = job->workflow && label != job->labels.end();
      names.push_back(quote_code(job->name) + (shows_label ? " on " + quote_code(label->value) : ""));
    }
    const std::string reason =
        describe_shortage(workload_.is_peak ? (names.size() > 1 ? "jobs " : "job ") + format_list(names) : "it");
    if (result_.outage)
      return fmt::format("{} does not survive the loss of {}: {}", format_subject(), describe_outage(*result_.outage),
                         reason);
    if (!shortage.quotas.empty()) return fmt::format("{} does not fit: {}", format_subject(), reason);
    return fmt::format("{} is {} short: {}", format_subject(),
                       format_count(shortage.needed - shortage.available, "runner"), reason);
  }

  void report_shortage() {
    Code code = workload_.is_peak ? Code::PeakShort : Code::JobShort;
    if (result_.outage) code = Code::SinglePoint;
    Diagnostic& diagnostic = diagnostics_.add_diagnostic(code, result_.outage ? survive_->location : workload_.location,
                                                         workload_.declared.name, format_shortage_message());
    add_notes(diagnostic);
    diagnostic.set_help(format_waiver_help(format_remedy(), code, workload_.declared.name));
  }

  std::string format_remedy() const {
    const Shortage& shortage = result_.shortage;
    const auto is_quota_limited = [this](ClassId id) {
      return capacity_.get_ceiling(id, Estimate::Optimistic).set_by.has_value();
    };
    std::string text = "add " + format_count(shortage.needed - shortage.available, "runner");
    if (!shortage.quotas.empty() || std::ranges::any_of(shortage.runners, is_quota_limited)) text = "raise the quota";
    if (result_.outage && result_.outage->hosts_left) text = "add a host to the pool";
    if (result_.outage && survive_->value != FailureDomain::Node)
      text = fmt::format("add runners in another {}", to_string(survive_->value));
    if (result_.outage && survive_->value == FailureDomain::Spot) text = "add on-demand or reserved runners";
    const auto has_copies = [](const auto& entry) { return entry.first->parallel.value > 1; };
    return std::ranges::any_of(shortage.jobs, has_copies) ? text + ", lower `parallel`" : text;
  }

  void add_notes(Diagnostic& diagnostic) const {
    const Shortage& shortage = result_.shortage;
    constexpr std::size_t max_notes = 6;
    std::vector<ClassId> out_of_service;
    std::size_t jobs = 0;
    for (const auto& [job, route] : shortage.jobs) {
      if (workload_.is_peak && ++jobs <= max_notes) {
        diagnostic.add_note(fmt::format("job {} needs {}", quote_code(job->name), job->parallel.value),
                            job->parallel.location.span);
      }
      for (const Match& match : route->out_of_service) out_of_service.push_back(match.runners);
    }
    if (!shortage.runners.empty() && (workload_.is_peak || out_of_service.empty())) {
      diagnostic.add_note(fmt::format("{} {}", shortage.jobs.size() > 1 ? "they compete for" : "it runs on",
                                      fleet_.describe_runners(shortage.runners)),
                          fleet_.get_pool(shortage.runners.front()).location.span);
    }
    add_out_of_service_notes(fleet_, out_of_service, diagnostic);
    std::size_t notes = 0;
    for (const ClassId id : shortage.quotas.empty() ? shortage.runners : std::vector<ClassId>()) {
      const auto& [runners, quota] = capacity_.get_ceiling(id, Estimate::Optimistic);
      if (!quota || ++notes > max_notes) continue;
      diagnostic.add_note(fmt::format("quota {} leaves pool {} room for {}", quote_code(fleet_.quotas[*quota].name),
                                      quote_code(fleet_.get_pool(id).name), format_count(runners, "runner")),
                          fleet_.quotas[*quota].location.span);
    }
    for (const QuotaId quota : shortage.quotas) {
      if (++notes <= max_notes)
        diagnostic.add_note(fmt::format("quota {} is declared here", quote_code(fleet_.quotas[quota].name)),
                            fleet_.quotas[quota].location.span);
    }
    if (shortage.total_missing > shortage.needed - shortage.available) {
      diagnostic.add_note(
          fmt::format("with its other jobs, the peak is {} short", format_count(shortage.total_missing, "runner")));
    }
  }

  const Capacity& capacity_;
  const Fleet& fleet_;
  SpareRunners& spare_;
  Workload workload_;
  Budget& budget_;
  Diagnostics& diagnostics_;
  OptionalField<FailureDomain> survive_;  // The domain that `result_` is for.
  CapacityResult result_;
  bool has_runner_unknowns_ = false;
};

// Fast path: most jobs need no flow computation, because a single runner class is sufficient.
bool has_sufficient_class(const Capacity& capacity, const Job& job, const Route& route) {
  if (!job.survive.empty()) return false;
  if (route.non_fleet_match == NonFleetMatch::Certain && job.parallel.value == 1) return true;
  constexpr std::size_t max_attempts = 4;
  return std::ranges::any_of(
      std::span(route.serving).first(std::min(route.serving.size(), max_attempts)), [&](const Match& match) {
        return match.is_certain() &&
               capacity.get_ceiling(match.runners, Estimate::Pessimistic).runners >= job.parallel.value;
      });
}

// A job without a repository matches different runners in each repository, which cannot be summed. If the result is the
// same in all of them, returns the route in one. Otherwise returns `route`, which leaves it undecided.
const Route& select_capacity_route(const Capacity& capacity, const Job& job, const Route& route, Router& router,
                                   Budget& budget) {
  const Route* selected = &route;
  std::optional<Fit> common_fit;
  for (const std::string& repository : route.ambiguous_repositories) {
    Job scoped_job = job;
    scoped_job.repository = repository;
    selected = &router.route_demand(scoped_job);
    const Load load = make_load(job, *selected);
    const Fit fit = evaluate_fit(capacity, {&load, 1}, job.survive, budget);
    if (std::exchange(common_fit, fit).value_or(fit) != fit) return route;
  }
  return *selected;
}

}  // namespace

void check_workloads(const Capacity& capacity, const Table<Job>& jobs, std::span<const Peak> peaks,
                     DemandChecker& demands, Context& context) {
  SpareRunners spare(capacity, context.budget);
  Table<const Route*, Job> routes;
  for (const JobId id : jobs.get_ids()) {
    const Job& job = jobs[id];
    run_at_span(job.location.span, [&] {
      const DemandCheckResult result = demands.check_demand(job);
      if (result.routable && !has_sufficient_class(capacity, job, result.route)) {
        const Route& route = select_capacity_route(capacity, job, result.route, demands.get_router(), context.budget);
        WorkloadReport(capacity, spare, {job, false, job.parallel.location, job.survive, {make_load(job, route)}},
                       context)
            .report_result(!result.route.has_certain_match() && !result.complete);
      }
      routes.add_row(&result.route);
    });
  }
  const Peak* short_peak = nullptr;
  for (const Peak& peak : peaks) {
    // A `job` with a `workflow` yields consecutive variants of one peak. The first shortage represents them all.
    if (short_peak != nullptr && peak.location.span == short_peak->location.span && peak.name == short_peak->name)
      continue;
    const auto earlier_diagnostics = static_cast<std::ptrdiff_t>(context.diagnostics.size());
    Workload workload{peak, true, peak.location, peak.survive, {}};
    for (const JobId id : peak.jobs) {
      if (routes[id]->has_unknown_label()) {
        workload.unchecked_reasons.push_back(
            fmt::format("job {} asks for an unknown label", quote_code(jobs[id].name)));
      } else {
        workload.loads.push_back(make_load(jobs[id], *routes[id]));
      }
    }
    run_at_span(peak.location.span,
                [&] { WorkloadReport(capacity, spare, std::move(workload), context).report_result(false); });
    const bool is_short = std::ranges::contains(context.diagnostics.begin() + earlier_diagnostics,
                                                context.diagnostics.end(), Code::PeakShort, &Diagnostic::code);
    if (is_short) short_peak = &peak;
  }
}

}  // namespace fleetc
