#include "compiler/checks/capacity/verdict.h"

#include <algorithm>
#include <deque>

#include "support/algorithms.h"

namespace fleetc {
namespace {

// Loads that share a route become a single job in the flow network. Their `hosts` must be equal too, as it decides
// which of them a scheduler still serves after it loses a machine.
std::vector<Load> merge_by_route(std::span<const Load> loads) {
  std::vector<Load> merged;
  std::map<std::pair<const Route*, Count>, std::size_t> indices;
  for (const Load& load : loads) {
    const auto [entry, is_new] = indices.try_emplace({load.route, get_required_hosts(*load.job)}, merged.size());
    if (is_new) {
      merged.push_back(load);
      continue;
    }
    Load& first = merged[entry->second];
    first.copies = add_checked(first.copies, load.copies);
    if (load.job->name < first.job->name) first.job = load.job;
  }
  return merged;
}

// Copies of loads, each restricted to a subset of its matches.
struct FilteredLoads {
  template <class Filter>
  FilteredLoads(std::span<const Load> all, Filter filter) : loads(all.begin(), all.end()) {
    for (Load& load : loads) load.serving = matches.emplace_back(filter(load));
  }

  std::vector<Load> loads;
  std::deque<std::vector<Match>> matches;
};

// The jobs fit if they fit under `Estimate::Pessimistic`, and fail if they fail under `Estimate::Optimistic`.
class CapacityEvaluator {
 public:
  CapacityEvaluator(const Capacity& capacity, std::span<const Load> loads, Budget& budget)
      : capacity_(capacity),
        loads_(loads),
        merged_(merge_by_route(loads)),
        budget_(budget),
        pessimistic_(capacity, merged_, Estimate::Pessimistic, budget) {}

  // With `stop_early`, stops at the first result other than `Fit::Yes` and records no reasons.
  CapacityResult evaluate_loads(std::optional<FailureDomain> survive, bool stop_early) {
    stop_early_ = stop_early;
    const Fit baseline = evaluate_outage({}, &result_.shortage);
    if (!record_fit(baseline) || !survive) return std::move(result_);
    const Outages outages = list_outages(capacity_.get_fleet(), merged_, *survive, budget_);
    if (!evaluate_outages(outages)) {
      if (result_.fit == Fit::No) explain_failure(outages);
      return std::move(result_);
    }
    if (!outages.complete) result_.too_many_mixes = true;
    if (!outages.in_unknown_domain.empty() && result_.fit == Fit::Yes) evaluate_unknown_domains(outages, *survive);
    if (result_.too_many_mixes || !result_.unknown_facts.empty()) result_.fit = Fit::Undecided;
    return std::move(result_);
  }

 private:
  Fit evaluate_outage(const Outage& outage, Shortage* shortage) {
    const bool has_too_few_hosts = outage.hosts_left && outage.lost.front().count != Capacity::unbounded;
    if (!has_too_few_hosts) return evaluate_lost_runners(outage.lost, shortage);
    const FilteredLoads rest(loads_, [&](const Load& load) {
      budget_.consume_work(load.serving.size() * cost::match);
      std::vector<Match> serving(load.serving.begin(), load.serving.end());
      if (get_required_hosts(*load.job) <= *outage.hosts_left) return serving;
      std::erase_if(serving, [&](const Match& match) {
        return capacity_.get_fleet().classes[match.runners].pool == outage.pool;
      });
      return serving;
    });
    CapacityEvaluator evaluator(capacity_, rest.loads, budget_);
    evaluator.stop_early_ = stop_early_;
    return evaluator.evaluate_lost_runners(outage.lost, shortage);
  }

  Fit evaluate_lost_runners(std::span<const LostRunners> lost, Shortage* shortage) {
    if (pessimistic_.solve_placement(lost) == Fit::Yes) return Fit::Yes;
    if (stop_early_) return Fit::Undecided;
    if (!optimistic_) optimistic_.emplace(capacity_, loads_, Estimate::Optimistic, budget_);
    return optimistic_->solve_placement(lost, shortage) == Fit::No ? Fit::No : Fit::Undecided;
  }

  // Records `fit`, and returns whether evaluation should continue.
  bool record_fit(Fit fit) {
    if (fit != Fit::Yes) result_.fit = fit;
    result_.flow_undecided |= fit == Fit::Undecided;
    return fit == Fit::Yes || (fit == Fit::Undecided && !stop_early_);
  }

  void record_unknown_fact(UnknownFact fact, std::span<const LostRunners> lost) {
    for (const LostRunners& each : lost) result_.unknown_facts[fact].push_back(each.runners);
  }

  // Adjacent pools tend to serve the same jobs, so declaration order minimizes the flow changes between outages.
  bool evaluate_outages(const Outages& outages) {
    auto ordered = transform_to_vector(outages.all, [](const Outage& outage) { return &outage; });
    std::ranges::stable_sort(ordered, {}, &Outage::pool);
    for (const Outage* outage : ordered) {
      if (outage->depends_on == UnknownFact::None) {
        if (!record_fit(evaluate_outage(*outage, nullptr))) return false;
      } else if (result_.fit == Fit::Yes && pessimistic_.solve_placement(outage->lost) != Fit::Yes) {
        record_unknown_fact(outage->depends_on, outage->lost);
      }
    }
    return true;
  }

  // Selects the first failing outage by name, so that the result does not depend on declaration order.
  void explain_failure(const Outages& outages) {
    for (const Outage& outage : outages.all) {
      if (outage.depends_on != UnknownFact::None || evaluate_outage(outage, &result_.shortage) != Fit::No) continue;
      result_.outage = outage;
      return;
    }
    record_fit(Fit::Undecided);
  }

  // In the worst case, all pools whose site, cloud or market is unknown are in the one that fails.
  void evaluate_unknown_domains(const Outages& outages, FailureDomain domain) {
    pessimistic_.remove_runners(outages.in_unknown_domain);
    const auto is_survived = [this](const Outage& outage) {
      return pessimistic_.solve_placement(outage.lost) == Fit::Yes;
    };
    if (is_survived({}) && std::ranges::all_of(outages.all, is_survived)) return;
    const UnknownFact fact = domain == FailureDomain::Site    ? UnknownFact::Site
                             : domain == FailureDomain::Cloud ? UnknownFact::Cloud
                                                              : UnknownFact::Market;
    record_unknown_fact(fact, outages.in_unknown_domain);
  }

  const Capacity& capacity_;
  std::span<const Load> loads_;
  std::vector<Load> merged_;
  Budget& budget_;
  Placement pessimistic_;
  std::optional<Placement> optimistic_;
  bool stop_early_ = false;
  CapacityResult result_;
};

}  // namespace

// Jobs that fit on a subset of their runners fit on all of them. Most workloads need few of their matching classes, so
// samples of increasing size are tried first. This avoids a cost of workloads times pools.
CapacityResult evaluate_capacity(const Capacity& capacity, std::span<const Load> loads,
                                 std::optional<FailureDomain> survive, Budget& budget) {
  constexpr std::size_t growth = 4;
  const std::vector<Load> merged = merge_by_route(loads);
  std::size_t max_matches = 0;
  for (const Load& load : merged) max_matches = std::max(max_matches, load.serving.size());
  for (std::size_t size = growth; size * growth <= max_matches; size *= growth) {
    const FilteredLoads sample(merged, [size](const Load& load) {
      std::vector<Match> sampled(std::min(size, load.serving.size()));
      for (std::size_t i = 0; i < sampled.size(); ++i)
        sampled[i] = load.serving[i * load.serving.size() / sampled.size()];
      return sampled;
    });
    if (CapacityEvaluator(capacity, sample.loads, budget).evaluate_loads(survive, true).fit == Fit::Yes) return {};
  }
  return CapacityEvaluator(capacity, loads, budget).evaluate_loads(survive, false);
}

Fit evaluate_fit(const Capacity& capacity, std::span<const Load> loads, std::span<const Located<FailureDomain>> survive,
                 Budget& budget) {
  if (survive.empty()) return evaluate_capacity(capacity, loads, std::nullopt, budget).fit;
  Fit worst_fit = Fit::Yes;
  for (const Located<FailureDomain>& domain : survive) {
    const Fit fit = evaluate_capacity(capacity, loads, domain.value, budget).fit;
    if (fit == Fit::No) return fit;
    if (fit == Fit::Undecided) worst_fit = fit;
  }
  return worst_fit;
}

}  // namespace fleetc
