#include <algorithm>
#include <map>
#include <set>

#include "compiler/analysis/diff/changes.h"
#include "compiler/analysis/diff/named_values.h"

namespace fleetc {
namespace {

// The demands of one job, other than those for GitHub-hosted runners.
struct JobDemands {
  NamedValues<std::vector<const RequestedLabels*>> sets;  // By `make_runs_on_key`.
  std::optional<Count> at_once;
};

class JobSide {
 public:
  JobSide(const Compilation& side, ReachCache& cache) : reach_cache(cache), all_(side) {
    if (side.workflows) {
      checkouts_.emplace(side.options.repository, "");
      for (const UnreadWorkflows& unread : side.workflows->unread)
        unread_.insert({.repository = unread.repository, .ref = unread.ref, .file = unread.file});
    }
    for (const NamedJob& job : all_) {
      if (job.name.kind == JobName::Kind::WorkflowJob) checkouts_.emplace(job.name.repository, job.name.ref);
      JobDemands& demands = jobs[job.name];
      demands.at_once = job.job->concurrency;
      for (const RequestedLabels& set : job.job->label_sets) {
        if (!reach_cache.get_reach(set.demand).is_hosted) demands.sets[make_runs_on_key(set.demand)].push_back(&set);
      }
    }
  }

  // Returns whether this side has read the workflow of `job`, or knows that the file does not exist.
  bool has_read_workflow(const JobName& job) const {
    return checkouts_.contains({job.repository, job.ref}) &&
           !unread_.contains({.repository = job.repository, .ref = job.ref, .file = job.file});
  }

  const Reach* find_reach(const JobDemands& job, const std::string& key) const {
    const auto sets = job.sets.find(key);
    return sets == job.sets.end() ? nullptr : &reach_cache.get_reach(sets->second.front()->demand);
  }

  std::optional<Concurrency> compute_concurrency(const JobDemands& job, const std::string& key) const {
    const auto sets = job.sets.find(key);
    return sets == job.sets.end() ? std::nullopt
                                  : std::optional(reach_cache.compute_concurrency(sets->second, job.at_once));
  }

  Concurrency compute_total_concurrency(const JobDemands& job) const {
    std::vector<const RequestedLabels*> all;
    for (const auto& [key, sets] : job.sets) all.append_range(sets);
    return reach_cache.compute_concurrency(all, job.at_once);
  }

  ReachCache& reach_cache;
  std::map<JobName, JobDemands> jobs;

 private:
  JobList all_;
  std::set<std::pair<std::string, std::string>> checkouts_;
  std::set<JobName> unread_;
};

struct JobOnSide {
  const JobSide& side;
  const JobDemands& demands;
};

// Adds `name` to `all` under each label set that has no runner in `current`, unless it has none in `opposite` either.
bool record_stranded_job(const JobName& name, JobOnSide current, JobOnSide opposite, NamedValues<StrandedJobs>& all) {
  bool is_stranded = false;
  for (const auto& [key, sets] : current.demands.sets) {
    const Reach* other = opposite.side.find_reach(opposite.demands, key);
    if (!current.side.find_reach(current.demands, key)->is_stranded() || (other != nullptr && other->is_stranded()))
      continue;
    StrandedJobs& stranded = all[key];
    if (stranded.jobs.empty()) stranded.label_set = format_runs_on(sets.front()->demand);
    stranded.jobs.push_back(name);
    is_stranded = true;
  }
  return is_stranded;
}

std::vector<StrandedJobs> sort_by_label_set(const NamedValues<StrandedJobs>& by_key) {
  std::vector<StrandedJobs> all;
  for (const auto& [key, stranded] : by_key) all.push_back(stranded);
  std::ranges::sort(all, {}, &StrandedJobs::label_set);
  return all;
}

class JobDiff {
 public:
  JobDiff(const JobSide& before, const JobSide& after, FleetDiff& diff) : before_(before), after_(after), diff_(diff) {}

  void compare_jobs() {
    const JobDemands none;
    for (const auto& [name, new_job] : after_.jobs) {
      const auto old_job = before_.jobs.find(name);
      if (old_job == before_.jobs.end()) {
        compare_concurrency(name, none, new_job);
        continue;
      }
      const bool is_stranded = record_stranded_job(name, {after_, new_job}, {before_, old_job->second}, stranded_);
      const bool was_stranded =
          record_stranded_job(name, {before_, old_job->second}, {after_, new_job}, no_longer_stranded_);
      if (!is_stranded && !was_stranded) compare_concurrency(name, old_job->second, new_job);
    }
    for (const auto& [name, old_job] : before_.jobs) {
      if (!after_.jobs.contains(name)) compare_concurrency(name, old_job, none);
    }
    diff_.stranded = sort_by_label_set(stranded_);
    diff_.no_longer_stranded = sort_by_label_set(no_longer_stranded_);
    std::ranges::stable_sort(diff_.concurrency_changes, {}, &ConcurrencyChange::job);
  }

 private:
  void compare_concurrency(const JobName& name, const JobDemands& old_job, const JobDemands& new_job) {
    if (name.kind != JobName::Kind::WorkflowJob || !before_.has_read_workflow(name) || !after_.has_read_workflow(name))
      return;
    const std::size_t previous_count = diff_.concurrency_changes.size();
    auto all_sets = new_job.sets;
    all_sets.insert_range(old_job.sets);
    for (const auto& [key, sets] : all_sets) {
      const std::optional<Concurrency> old_value = before_.compute_concurrency(old_job, key);
      const std::optional<Concurrency> new_value = after_.compute_concurrency(new_job, key);
      if (!old_value || !new_value || old_value->at_once != new_value->at_once)
        diff_.concurrency_changes.push_back({name, {format_runs_on(sets.front()->demand)}, old_value, new_value});
    }
    // `max-parallel` can change a job's total concurrency without changing that of any label set.
    if (diff_.concurrency_changes.size() > previous_count || old_job.at_once == new_job.at_once) return;
    ConcurrencyChange total{
        name, {}, before_.compute_total_concurrency(old_job), after_.compute_total_concurrency(new_job)};
    for (const auto& [key, sets] : all_sets) total.label_sets.push_back(format_runs_on(sets.front()->demand));
    if (total.before->at_once != total.after->at_once) diff_.concurrency_changes.push_back(std::move(total));
  }

  const JobSide& before_;
  const JobSide& after_;
  FleetDiff& diff_;
  NamedValues<StrandedJobs> stranded_;
  NamedValues<StrandedJobs> no_longer_stranded_;
};

}  // namespace

void diff_jobs(const Compilation& before, const Compilation& after, ReachCache& old_cache, ReachCache& new_cache,
               FleetDiff& diff) {
  const JobSide old_jobs(before, old_cache);
  const JobSide new_jobs(after, new_cache);
  JobDiff(old_jobs, new_jobs, diff).compare_jobs();
}

}  // namespace fleetc
