// Lists every call chain in a repository's workflows, and evaluates what the last job of each requests.
#pragma once

#include <span>
#include <vector>

#include "compiler/workflows/directories.h"
#include "compiler/workflows/requests.h"
#include "fleetc/workflows.h"

namespace fleetc::github {

struct EvaluatedChain {
  CallChain chain;
  JobDemands demands = {};
  std::vector<Request> requests = {};  // One per element of `demands.sets`, if the job has `runs-on`.

  // Returns the level of the job that represents the chain: the first that calls out of its directory, or the last.
  std::size_t get_own_level() const;
  // Returns whether the last job might request labels that were not found.
  bool has_unknown_requests() const;
};

// The directory's files must be linked.
std::vector<EvaluatedChain> list_chains(WorkflowDirectory& directory, Budget& budget);

// All chains get equal shares of the budget, so an expensive one never starves a cheap one, in any order.
void evaluate_chains(std::vector<EvaluatedChain>& chains, const EvaluationInputs& inputs, Router& router,
                     Context& context);

// Aggregates the requests of one job over all its call chains.

using Chains = std::span<const EvaluatedChain* const>;

// Fills every member except `coverage`. Concurrency is summed over the callers in one workflow, unless one needs
// the other, and is the maximum over different workflows.
AuditedJob summarize_job(const WorkflowFile& file, const WorkflowJob& job, Chains chains);

// Returns the maximal groups of `chains` that can run concurrently, or one group of all if there are too many.
std::vector<std::vector<const EvaluatedChain*>> list_stages(Chains chains);

}  // namespace fleetc::github
