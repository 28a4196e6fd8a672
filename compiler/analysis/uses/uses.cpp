#include "compiler/analysis/uses/uses.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

using LabelSets = std::vector<const RequestedLabels*>;

JobUse make_job_use(const NamedJob& job, const LabelSets& sets, ReachCache& reach_cache) {
  JobUse use{job.name, job.job->span};
  for (const RequestedLabels* set : sets) {
    std::string text = format_runs_on(set->demand);
    if (!std::ranges::contains(use.label_sets, text)) use.label_sets.push_back(std::move(text));
  }
  if (!sets.empty()) use.concurrency = reach_cache.compute_concurrency(sets, job.job->concurrency);
  return use;
}

std::optional<PoolId> find_pool_by_name(const Fleet& fleet, std::string_view name) {
  std::optional<PoolId> case_insensitive_match;
  for (const PoolId pool : fleet.pools.get_ids()) {
    if (fleet.pools[pool].name == name) return pool;
    if (equals_ignoring_case(fleet.pools[pool].name, name)) case_insensitive_match = pool;
  }
  return case_insensitive_match;
}

void record_job_use(const NamedJob& job, ReachCache& reach_cache, LabelUses& uses) {
  const auto contains_pool = [&](const std::vector<ClassId>& classes) {
    if (!uses.pool) return false;
    const auto first =
        std::ranges::lower_bound(classes, reach_cache.get_router().get_fleet().pools[*uses.pool].classes.first);
    return first != classes.end() && reach_cache.get_router().get_fleet().classes[*first].pool == *uses.pool;
  };
  const auto matches_name = [&uses](const auto& label) { return equals_ignoring_case(label.value, uses.name); };
  const auto may_match_name = [&uses](const auto& label) { return can_expand_to(label.value, uses.name); };
  LabelSets certain;
  LabelSets possible;
  for (const RequestedLabels& set : job.job->label_sets) {
    const Reach& reach = reach_cache.get_reach(set.demand);
    if (std::ranges::any_of(set.demand.labels, matches_name) || contains_pool(reach.certain)) {
      certain.push_back(&set);
    } else if (std::ranges::any_of(set.demand.labels, may_match_name) || contains_pool(reach.possible) ||
               (uses.pool && reach.is_anywhere)) {
      possible.push_back(&set);
    }
  }
  if (!certain.empty()) {
    uses.jobs.push_back(make_job_use(job, certain, reach_cache));
  } else if (!possible.empty() || job.job->may_request_more) {
    uses.unchecked.push_back(make_job_use(job, possible, reach_cache));
  }
}

PastUsage count_past_requests(std::string_view label, const History& history) {
  Table<bool, LabelSet> has_label(history.label_sets.size());
  for (const LabelSetId id : history.label_sets.get_ids()) {
    has_label[id] = std::ranges::any_of(history.label_sets[id].labels,
                                        [label](const std::string& each) { return equals_ignoring_case(each, label); });
  }
  PastUsage use;
  Time last_start{};
  for (const RecordedJob& job : history.jobs) {
    if (!has_label[history.origins[job.origin].label_set]) continue;
    ++use.jobs;
    last_start = std::max(last_start, job.started);
  }
  if (use.jobs > 0) use.last_used = get_date(last_start);
  return use;
}

// Jobs with equal demands and concurrency. Counting them together avoids a cost of jobs times pools.
struct EquivalentJobs {
  const NamedJob* first = nullptr;
  Count count = 0;
  std::set<std::string> repositories;
  bool may_match_any_pool = false;
};

std::vector<EquivalentJobs> group_equivalent_jobs(const JobList& jobs, ReachCache& reach_cache) {
  using DemandKey = std::vector<std::pair<const Reach*, std::optional<Count>>>;
  std::map<std::tuple<DemandKey, std::optional<Count>, bool>, std::size_t> group_indices;
  std::vector<EquivalentJobs> groups;
  for (const NamedJob& job : jobs) {
    DemandKey key;
    bool may_match_any_pool = job.job->may_request_more;
    for (const RequestedLabels& set : job.job->label_sets) {
      key.emplace_back(&reach_cache.get_reach(set.demand), set.concurrency);
      may_match_any_pool |= key.back().first->is_anywhere;
    }
    const auto [entry, is_new] =
        group_indices.try_emplace({std::move(key), job.job->concurrency, may_match_any_pool}, groups.size());
    if (is_new) groups.push_back({.first = &job, .may_match_any_pool = may_match_any_pool});
    EquivalentJobs& group = groups[entry->second];
    ++group.count;
    if (!job.name.repository.empty()) group.repositories.insert(job.name.repository);
  }
  return groups;
}

class PoolCounter {
 public:
  PoolCounter(const Fleet& fleet, ReachCache& reach_cache)
      : fleet_(fleet), reach_cache_(reach_cache), repositories_(fleet.pools.size()) {
    for (const PoolId pool : fleet.pools.get_ids())
      pools_.add_row({pool, reach_cache.get_capacity().compute_supply(pool).runners});
  }

  void add_jobs(const EquivalentJobs& jobs) {
    // A pool that the jobs only possibly match has no label sets here.
    std::map<PoolId, LabelSets> reached;
    for (const RequestedLabels& set : jobs.first->job->label_sets) {
      const Reach& reach = reach_cache_.get_reach(set.demand);
      reach_cache_.get_budget().consume_work((reach.certain.size() + reach.possible.size()) * cost::value);
      for (const ClassId runners : reach.possible) reached.try_emplace(fleet_.classes[runners].pool);
      for (const ClassId runners : reach.certain) {
        LabelSets& sets = reached[fleet_.classes[runners].pool];
        if (sets.empty() || sets.back() != &set) sets.push_back(&set);
      }
    }
    if (jobs.may_match_any_pool) any_pool_job_count_ += jobs.count;
    std::map<LabelSets, JobUse> uses;
    for (const auto& [pool, sets] : reached) {
      // `finish_counts` adds these jobs to every pool, so they must not be counted twice.
      if (jobs.may_match_any_pool) pools_[pool].unchecked -= jobs.count;
      (sets.empty() ? pools_[pool].unchecked : pools_[pool].jobs) += jobs.count;
      if (sets.empty()) continue;
      repositories_[pool].insert_range(jobs.repositories);
      const auto [use, is_new] = uses.try_emplace(sets);
      if (is_new) use->second = make_job_use(*jobs.first, sets, reach_cache_);
      update_largest_job(use->second, pools_[pool].largest_job);
    }
  }

  std::vector<PoolUses> finish_counts() {
    std::vector<PoolUses> all;
    for (PoolUses& uses : pools_) {
      uses.unchecked += any_pool_job_count_;
      uses.repositories.assign(repositories_[uses.pool].begin(), repositories_[uses.pool].end());
      all.push_back(std::move(uses));
    }
    return all;
  }

 private:
  static void update_largest_job(const JobUse& use, std::optional<JobUse>& largest_job) {
    const auto get_rank = [](const JobUse& job) {
      return std::pair(job.concurrency.waves.value_or(1), job.concurrency.at_once);
    };
    if (use.concurrency.at_once && (!largest_job || get_rank(use) > get_rank(*largest_job))) largest_job = use;
  }

  const Fleet& fleet_;
  ReachCache& reach_cache_;
  Table<PoolUses, Pool> pools_;
  Table<std::set<std::string>, Pool> repositories_;
  Count any_pool_job_count_ = 0;
};

}  // namespace

LabelUses find_label_uses(const Compilation& compilation, const std::string& name, const History* history) {
  const Fleet& fleet = compilation.fleet;
  ReachCache reach_cache(compilation);
  LabelUses uses{name, find_pool_by_name(fleet, name), reach_cache.get_router().find_offer(name).is_offered()};
  for (const NamedJob& job : JobList(compilation)) record_job_use(job, reach_cache, uses);
  if (history != nullptr) {
    uses.label_history = count_past_requests(name, *history);
    if (uses.pool) uses.pool_history = compute_past_usage(*history, fleet, reach_cache.get_budget())[*uses.pool];
  }
  if (!uses.pool && !uses.is_offered && uses.jobs.empty()) {
    uses.suggestion = reach_cache.get_router().suggest_label(name);
    if (!uses.suggestion) uses.suggestion = suggest_name(name, collect_names(fleet.pools));
  }
  return uses;
}

std::vector<PoolUses> find_pool_uses(const Compilation& compilation, const History* history) {
  const JobList jobs(compilation);
  ReachCache reach_cache(compilation);
  PoolCounter counter(compilation.fleet, reach_cache);
  for (const EquivalentJobs& group : group_equivalent_jobs(jobs, reach_cache)) counter.add_jobs(group);
  std::vector<PoolUses> pools = counter.finish_counts();
  if (history == nullptr) return pools;
  const Table<PastUsage, Pool> past = compute_past_usage(*history, compilation.fleet, reach_cache.get_budget());
  for (PoolUses& uses : pools) uses.past_usage = past[uses.pool];
  return pools;
}

}  // namespace fleetc
