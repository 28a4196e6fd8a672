#include "compiler/workflows/evaluation/label_sets.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/workflows/evaluation/runs_on.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// Returns a key that identifies `set` by its requirements and by the source text of each piece.
std::string make_label_set_key(const LabelSet& set, const PathExplorer& paths) {
  std::string key =
      set.make_request_key() + (set.needs_linux ? "\tlinux" : "") + (set.lacks_container ? "" : "\tcontainer");
  const auto add_location = [&](const Excerpt& excerpt) {
    fmt::format_to(std::back_inserter(key), " {} {} {}", fmt::ptr(excerpt.node), fmt::ptr(excerpt.assumed),
                   excerpt.begin);
  };
  const auto add_value = [&](const Value& value) {
    for (const Value& piece : split_pieces(value)) add_location(piece.origin.excerpt);
  };
  for (const Value& label : set.labels) add_value(label);
  if (set.group) add_value(*set.group);
  for (const ValidationError& error : paths.get_errors()) add_location(error.excerpt);
  return key;
}

void check_matrix(JobRun& job, PathExplorer& paths, JobDemands& demands) {
  demands.oversized_matrix = job.get_combination().is_oversized();
  if (!job.get_job().max_parallel) return;
  const Value limit = job.evaluate_expression(*job.get_job().max_parallel);
  if (job.get_job().max_parallel->is_constant() && !(convert_to_number(limit) >= 0)) {
    paths.add_error(
        {limit.origin.excerpt, "`max-parallel` is not a number of jobs", "write a whole number, such as 4"});
  }
}

// Explores every path through what `runs-on` reads, and for each searches for one path on which the job starts.
void collect_sets(const CallChain& chain, Scenario& scenario, JobDemands& demands) {
  WorkflowRun root(chain, scenario);
  JobRun& job = *list_job_runs(chain, root).back();
  PathExplorer& paths = scenario.paths;
  // GitHub rejects an invalid constant matrix even if the job never starts.
  if (job.get_job().matrix && job.get_job().matrix->is_constant()) demands.errors = job.get_combination().get_errors();
  constexpr std::size_t max_attempts = 4096;
  std::unordered_set<std::string> found;
  paths.explore_paths([&] {
    LabelSet set = evaluate_request(job);
    std::string key = make_label_set_key(set, paths);
    paths.spend_work(cost::value + compute_byte_cost(key.size()));
    if (paths.is_abandoned() || found.contains(key)) return true;
    std::size_t attempts = 0;
    paths.explore_paths([&] {
      if (!job.can_start() || paths.is_abandoned()) return ++attempts < max_attempts;
      set.is_speculative = paths.is_speculative();
      if (found.empty() && job.get_job().matrix) check_matrix(job, paths, demands);
      for (const ValidationError& error : paths.get_errors()) {
        if (!error.may_be_guarded || !set.is_speculative) demands.errors.push_back(error);
      }
      found.insert(std::move(key));
      demands.sets.push_back(std::move(set));
      return false;
    });
    demands.is_truncated |= attempts == max_attempts;
    return true;
  });
}

class DemandExplorer {
 public:
  DemandExplorer(const CallChain& chain, const EvaluationInputs& inputs, std::size_t max_work)
      : chain_(chain), inputs_(inputs), max_work_(max_work) {}

  JobDemands explore_demands() {
    std::set<const Expression*> ignored;
    const bool is_complete = run_scenario([&](Scenario& scenario) {
      collect_sets(chain_, scenario, demands_);
      ignored = scenario.ignored_conditions;
    });
    demands_.is_truncated |= !is_complete;
    for (const LabelSet& set : demands_.sets) demands_.concurrencies[set.make_request_key()];
    if (demands_.is_truncated) return std::move(demands_);
    if (!ignored.empty() && would_conditions_filter()) demands_.ignored_conditions = ignored;
    compute_concurrency();
    return std::move(demands_);
  }

 private:
  // Returns false if the work budget is exhausted.
  template <class Step>
  bool run_scenario(const Step& step) {
    Scenario scenario(inputs_, max_work_ - demands_.work);
    bool is_complete = true;
    try {
      step(scenario);
    } catch (const OutOfBudget&) {
      is_complete = false;
      demands_.is_out_of_budget = true;
    }
    demands_.work += scenario.paths.get_spent_work();
    for (const auto& [read, choice] : scenario.assumed) demands_.assumptions_read.insert(read.first);
    return is_complete;
  }

  bool would_conditions_filter() {
    JobDemands intended;
    const bool is_complete = run_scenario([&](Scenario& scenario) {
      scenario.applies_ignored_conditions = true;
      collect_sets(chain_, scenario, intended);
    });
    for (const LabelSet& set : intended.sets) intended.concurrencies[set.make_request_key()];
    return is_complete && !intended.is_truncated && intended.concurrencies.size() < demands_.concurrencies.size();
  }

  void compute_concurrency() {
    bool has_matrix = false;
    for (std::size_t level = 0; level < chain_.jobs.size(); ++level)
      has_matrix |= chain_.get_job(level).matrix.has_value();
    if (!has_matrix || demands_.sets.empty()) {
      demands_.concurrency = demands_.sets.empty() ? 0 : 1;
      for (auto& [request, concurrency] : demands_.concurrencies) concurrency = 1;
    } else if (chain_.get_job(chain_.get_last_level()).runs_on && !demands_.oversized_matrix) {
      run_scenario([&](Scenario& scenario) { count_copies(chain_, scenario, demands_); });
    }
  }

  const CallChain& chain_;
  const EvaluationInputs& inputs_;
  std::size_t max_work_;
  JobDemands demands_;
};

}  // namespace

std::string LabelSet::make_request_key() const {
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const Value& label : labels) names.emplace_back(trim_whitespace(get_spelling(label)));
  std::ranges::sort(names);
  std::string text;
  for (const std::string& name : names) text += name + '\n';
  if (group) text.append("\tgroup ").append(get_spelling(*group));
  if (gpus) text += "\tgpus " + to_string(gpus->value);
  return text;
}

JobDemands find_demands(const CallChain& chain, const EvaluationInputs& inputs, std::size_t max_work) {
  return DemandExplorer(chain, inputs, max_work).explore_demands();
}

}  // namespace fleetc::github
