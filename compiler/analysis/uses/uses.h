// Finds the jobs that request a label or can run on a pool, to show whether it can be deleted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/analysis/uses/jobs.h"
#include "compiler/analysis/uses/pool_usage.h"
#include "compiler/analysis/uses/reach.h"

namespace fleetc {

struct JobUse {
  JobName name;
  Span span;
  std::vector<std::string> label_sets;  // Those that match the query. Empty if the job could not be evaluated.
  Concurrency concurrency;              // Of those label sets together.
};

struct LabelUses {
  std::string name;
  std::optional<PoolId> pool;             // The pool of that name.
  bool is_offered = false;                // Some runner, in the fleet or outside it, has the label.
  std::optional<std::string> suggestion;  // A similar name, if `name` is unknown.
  std::vector<JobUse> jobs;
  std::vector<JobUse> unchecked;  // These might use it.
  // With a history: the jobs that asked for the label, and those that the pool ran.
  std::optional<PastUsage> label_history;
  std::optional<PastUsage> pool_history;
};

struct PoolUses {
  PoolId pool;
  std::optional<Count> runners;  // In service.
  Count jobs = 0;
  Count unchecked = 0;  // Further jobs that might run on it.
  std::vector<std::string> repositories;
  std::optional<JobUse> largest_job;  // The job that needs the most waves, or else the most runners at once.
  std::optional<PastUsage> past_usage;
};

// The compilation must be `resolved`. A drained runner is still used by the jobs that match it. Both functions throw
// LimitExceeded.
LabelUses find_label_uses(const Compilation& compilation, const std::string& name, const History* history = nullptr);
std::vector<PoolUses> find_pool_uses(const Compilation& compilation, const History* history = nullptr);

}  // namespace fleetc
