// `audit workflows` and `repository`: finds the jobs of GitHub workflows that no runner would take.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/checks/demand.h"
#include "fleetc/compile_context.h"
#include "fleetc/workflows.h"

namespace fleetc {

// The requests of the workflow job that a `job { workflow = ... }` references.
struct LinkedJob {
  AuditedJob whole;
  std::vector<AuditedJob> stages;  // The subsets of `whole` that can run concurrently.
  bool is_truncated = false;       // `max-parallel` admits more subsets than `stages` lists.
};
using LinkedJobs = std::map<JobId, LinkedJob>;

// Whether the fleet declares anything for which workflows must be read.
bool reads_workflows(const Fleet& fleet, const BuildConfig& config);

struct WorkflowAuditResult {
  LinkedJobs linked_jobs;
  std::optional<AuditedWorkflows> workflows;  // Absent if workflows were read only for linked jobs.
};

WorkflowAuditResult audit_workflows(DemandChecker& checker, CompileContext& context);

// The jobs and peaks whose capacity is checked, with each `job { workflow = ... }` expanded to its workflow's labels.

struct Workloads {
  Table<Job> jobs;
  std::vector<Peak> peaks;
};

// Expands each job with a `workflow` into one job per label set, and omits those that are not in `linked`. Returns
// nullopt if `fleet` has no such job.
std::optional<Workloads> expand_linked_jobs(const Fleet& fleet, const LinkedJobs& linked, Context& context);

}  // namespace fleetc
