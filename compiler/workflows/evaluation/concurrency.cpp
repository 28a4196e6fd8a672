#include <algorithm>
#include <functional>
#include <numeric>

#include "compiler/workflows/evaluation/runs_on.h"

namespace fleetc::github {
namespace {

// One combination of one matrix in a chain.
struct Copy {
  std::optional<std::size_t> index;  // Nullopt if it represents an unknown number of combinations.
  std::optional<Count> max_parallel;

  auto operator<=>(const Copy&) const = default;
};

// Each copy of the last job is identified by its combination in each matrix of the chain, outermost first.
using Copies = std::set<std::vector<Copy>>;

Copy choose_copy(JobRun& job) {
  Copy copy{job.get_combination().compute_index()};
  if (job.get_job().max_parallel) {
    const Value value = job.evaluate_expression(*job.get_job().max_parallel);
    const double limit = value.is_known() ? convert_to_number(value) : 0;
    if (limit >= 1) copy.max_parallel = static_cast<Count>(std::min(limit, double{Combination::max_jobs}));
  }
  return copy;
}

// The copies in [`first`, `last`) are equal before `level`. Under `max-parallel`, the largest combinations count.
Concurrency compute_concurrency(Copies::const_iterator first, Copies::const_iterator last, std::size_t level) {
  if (first == last) return 0;
  if (level == first->size()) return 1;
  std::map<std::optional<std::size_t>, Count> by_index;
  Count limit = 0;
  while (first != last) {
    const Copy& copy = (*first)[level];
    const auto next = std::find_if(first, last, [&](const std::vector<Copy>& other) { return other[level] != copy; });
    const Concurrency inner = compute_concurrency(first, next, level + 1);
    if (!inner || (!copy.index && !copy.max_parallel)) return std::nullopt;
    by_index[copy.index] = std::max(by_index[copy.index], *inner);
    limit = std::max(limit, copy.max_parallel.value_or(limits::count));
    first = next;
  }
  std::vector<Count> concurrencies;
  for (const auto& [index, concurrency] : by_index) {
    concurrencies.insert(concurrencies.end(), index ? 1 : Combination::max_jobs, concurrency);
  }
  std::ranges::sort(concurrencies, std::greater());
  concurrencies.resize(std::min(concurrencies.size(), static_cast<std::size_t>(limit)));
  return std::min(std::reduce(concurrencies.begin(), concurrencies.end()), limits::count);
}

// Lists the copies that can start on the current path.
class CopyLister {
 public:
  CopyLister(const std::vector<JobRun*>& runs, Scenario& scenario) : runs_(runs), scenario_(scenario) {}

  void collect_copies(Copies& copies) {
    PathExplorer& paths = scenario_.paths;
    paths.explore_paths([&] {
      std::vector<Copy> copy;
      for (JobRun* run : runs_) {
        if (run->get_job().matrix) copy.push_back(choose_copy(*run));
      }
      paths.spend_work(cost::value * copy.size());
      if (!paths.is_abandoned() && !copies.contains(copy) && can_start()) copies.insert(std::move(copy));
      return true;
    });
  }

 private:
  // Conditions that read no matrix have the same result for each copy, if the matrices read no other context.
  bool can_start() {
    const auto is_in_matrix = [](JobRun* run) {
      return !run->get_job().matrix || run->get_combination().is_in_matrix();
    };
    const std::size_t matrix_reads = scenario_.matrix_reads;
    bool starts = false;
    scenario_.paths.explore_paths([&] {
      if (!std::ranges::all_of(runs_, is_in_matrix) || scenario_.paths.is_abandoned()) return true;
      starts =
          true_at_reads_ == scenario_.other_reads || (runs_.back()->can_start() && !scenario_.paths.is_abandoned());
      return !starts;
    });
    if (starts && matrix_reads == scenario_.matrix_reads) true_at_reads_ = scenario_.other_reads;
    return starts;
  }

  const std::vector<JobRun*>& runs_;
  Scenario& scenario_;
  std::optional<std::size_t> true_at_reads_;  // The value of `other_reads` when such conditions were last true.
};

}  // namespace

void count_copies(const CallChain& chain, Scenario& scenario, JobDemands& demands) {
  WorkflowRun root(chain, scenario);
  const std::vector<JobRun*> runs = list_job_runs(chain, root);
  std::map<std::string, Copies> by_request;
  scenario.paths.explore_paths([&] {
    // If the job has only one request, every copy makes it, so no evaluation is needed.
    const std::string request = demands.concurrencies.size() == 1 ? demands.concurrencies.begin()->first
                                                                  : evaluate_request(*runs.back()).make_request_key();
    if (!scenario.paths.is_abandoned() && demands.concurrencies.contains(request))
      CopyLister(runs, scenario).collect_copies(by_request[request]);
    return true;
  });
  Copies all;
  std::size_t request_count = 0;
  for (const auto& [request, copies] : by_request) {
    all.insert_range(copies);
    request_count += copies.size();
  }
  std::set<std::size_t> indices;
  for (const std::vector<Copy>& copy : all) {
    if (copy.size() == 1 && copy.front().index) indices.insert(*copy.front().index);
  }
  demands.has_disjoint_requests = indices.size() == request_count;
  demands.concurrency = compute_concurrency(all.begin(), all.end(), 0);
  for (auto& [request, concurrency] : demands.concurrencies)
    concurrency = compute_concurrency(by_request[request].begin(), by_request[request].end(), 0);
}

}  // namespace fleetc::github
