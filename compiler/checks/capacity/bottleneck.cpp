#include <algorithm>
#include <bit>
#include <limits>

#include "compiler/checks/capacity/assignment.h"

namespace fleetc {

// Every class that an unassigned copy matches is full, as is every class matched by the jobs assigned there, and so on.
// Together, these reachable jobs need more runners than they match.
Assignment::Bottleneck Assignment::find_bottleneck() {
  const auto find_reachable_jobs = [this](std::span<const std::uint32_t> from) {
    Region region = explore_region(from, std::numeric_limits<Count>::max());
    clear_region(region);
    std::ranges::sort(region.jobs);
    return std::move(region.jobs);
  };
  const std::vector<std::uint32_t> involved = find_reachable_jobs(pending_);
  for (const std::uint32_t job : involved) {
    if (Bottleneck alone = measure_bottleneck({job}); alone.needed > alone.available) return alone;
  }
  constexpr std::size_t max_starts = 8;
  std::ranges::sort(pending_);
  std::vector<std::uint32_t> smallest = involved;
  for (const std::uint32_t& start : std::span(pending_).first(std::min(pending_.size(), max_starts))) {
    std::vector<std::uint32_t> jobs = find_reachable_jobs({&start, 1});
    minimize_bottleneck(jobs);
    if (jobs.size() < smallest.size()) smallest = std::move(jobs);
  }
  Bottleneck best = measure_bottleneck(std::move(smallest));
  try_all_subsets(involved, best);
  return best;
}

Assignment::Bottleneck Assignment::measure_bottleneck(std::vector<std::uint32_t> jobs) {
  Bottleneck group{std::move(jobs)};
  for (const std::uint32_t job : group.jobs) {
    budget_.consume_work(get_edges(job).size() * cost::step);
    group.needed += jobs_[job].copies;
    for (const Edge& edge : get_edges(job)) {
      if (std::exchange(classes_[edge.runners].vertex, 1) != 0) continue;
      group.classes.push_back(edge.runners);
      group.available += classes_[edge.runners].capacity;
    }
  }
  clear_region({{}, group.classes});
  return group;
}

void Assignment::minimize_bottleneck(std::vector<std::uint32_t>& jobs) {
  const Bottleneck initial = measure_bottleneck(jobs);
  Count deficit = initial.needed - initial.available;
  std::vector<std::uint32_t> job_counts(classes_.size());
  for (const std::uint32_t job : jobs) {
    for (const Edge& edge : get_edges(job)) ++job_counts[edge.runners];
  }
  // Small jobs are removed first, because more of them can be removed while a deficit remains.
  std::ranges::stable_sort(jobs, {}, [this](std::uint32_t job) { return jobs_[job].copies; });
  const auto try_remove_job = [&](std::uint32_t job) {
    budget_.consume_work(get_edges(job).size() * cost::step);
    Count new_deficit = deficit - jobs_[job].copies;
    for (const Edge& edge : get_edges(job))
      new_deficit += job_counts[edge.runners] == 1 ? classes_[edge.runners].capacity : 0;
    if (new_deficit <= 0) return false;
    deficit = new_deficit;
    for (const Edge& edge : get_edges(job)) --job_counts[edge.runners];
    return true;
  };
  constexpr int max_passes = 8;
  for (int pass = 0; pass < max_passes && std::erase_if(jobs, try_remove_job) > 0; ++pass) {
  }
  std::ranges::sort(jobs);
}

void Assignment::try_all_subsets(std::span<const std::uint32_t> jobs, Bottleneck& best) {
  constexpr std::size_t max_jobs = 10;
  constexpr std::size_t max_edges = 200;
  std::size_t edges = 0;
  for (const std::uint32_t job : jobs) edges += get_edges(job).size();
  if (jobs.size() > max_jobs || edges > max_edges) return;
  for (unsigned subset = 1; subset < 1U << jobs.size(); ++subset) {
    if (static_cast<std::size_t>(std::popcount(subset)) >= best.jobs.size()) continue;
    std::vector<std::uint32_t> chosen;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if ((subset >> i & 1U) != 0) chosen.push_back(jobs[i]);
    }
    if (Bottleneck group = measure_bottleneck(std::move(chosen)); group.needed > group.available)
      best = std::move(group);
  }
}

}  // namespace fleetc
