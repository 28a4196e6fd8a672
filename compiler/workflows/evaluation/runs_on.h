// Evaluates a job's runner requirements on one path.
#pragma once

#include "compiler/workflows/evaluation/label_sets.h"
#include "compiler/workflows/evaluation/runs.h"

namespace fleetc::github {

// Evaluates `runs-on`, `container` and `services`. Returns an empty set if `job` calls a workflow.
LabelSet evaluate_request(JobRun& job);

// Counts the concurrent copies of a job, from its matrix, its callers' matrices and their `max-parallel`.
// Fills `concurrency` and `concurrencies` of `demands`. Under run-time conditions, every copy that can start is
// counted. Throws OutOfBudget.
void count_copies(const CallChain& chain, Scenario& scenario, JobDemands& demands);

}  // namespace fleetc::github
