#include "compiler/workflows/chains.h"

#include <algorithm>

#include "support/algorithms.h"
#include "support/parallel.h"

namespace fleetc::github {
namespace {

void extend_chain(CallChain& chain, const WorkflowFile& file, std::vector<EvaluatedChain>& chains, Budget& budget) {
  for (std::size_t job = 0; job < file.calls.size(); ++job) {
    budget.consume_work(cost::declaration, file.workflow->jobs[job].name.get_use_span());
    chain.jobs.push_back(job);
    const WorkflowFile* callee = file.calls[job].callee;
    // A followed call requests no runner itself, but its matrix may have an error.
    if (callee == nullptr || file.workflow->jobs[job].matrix) chains.push_back({chain});
    if (callee != nullptr) extend_chain(chain, *callee, chains, budget);
    chain.jobs.pop_back();
  }
}

// Each round divides the remaining budget among the chains that exhausted their share in the previous round.
void evaluate_in_rounds(std::vector<EvaluatedChain>& chains, const EvaluationInputs& inputs, Context& context) {
  constexpr std::size_t max_chain_work = limits::work / 20;
  auto pending = transform_to_vector(chains, [](EvaluatedChain& chain) { return &chain; });
  for (std::size_t earlier_share = 0; !pending.empty();) {
    const std::size_t share = std::min(max_chain_work, context.budget.get_remaining_work() / 3 / pending.size());
    if (earlier_share > 0 && share < 2 * earlier_share) break;
    for_each_in_parallel(pending.size(), context, [&](std::size_t index, Diagnostics&, Budget& budget) {
      EvaluatedChain& each = *pending[index];
      each.demands = find_demands(
          each.chain, each.chain.has_unknown_caller ? EvaluationInputs{"", inputs.assumptions} : inputs, share);
      budget.consume_work(each.demands.work);
    });
    std::erase_if(pending, [](const EvaluatedChain* each) { return !each->demands.is_out_of_budget; });
    earlier_share = std::max(share, cost::step);
  }
}

}  // namespace

std::size_t EvaluatedChain::get_own_level() const {
  std::size_t level = 0;
  while (level < chain.get_last_level() && chain.get_file(level + 1).directory == chain.root->directory) ++level;
  return level;
}

bool EvaluatedChain::has_unknown_requests() const {
  if (chain.get_call(chain.get_last_level()).callee != nullptr) return false;
  return demands.is_truncated || (!chain.get_job(chain.get_last_level()).runs_on && !demands.sets.empty());
}

std::vector<EvaluatedChain> list_chains(WorkflowDirectory& directory, Budget& budget) {
  std::vector<EvaluatedChain> chains;
  for (const WorkflowFile& file : directory.get_files()) {
    if (!file.workflow) continue;
    const bool has_triggers = !file.workflow->triggers.empty();
    CallChain chain{&file};
    if (has_triggers) extend_chain(chain, file, chains, budget);
    chain.has_unknown_caller = true;
    if (!file.is_called && (file.workflow->call || !has_triggers)) extend_chain(chain, file, chains, budget);
  }
  return chains;
}

void evaluate_chains(std::vector<EvaluatedChain>& chains, const EvaluationInputs& inputs, Router& router,
                     Context& context) {
  evaluate_in_rounds(chains, inputs, context);
  for (EvaluatedChain& each : chains) {
    const WorkflowJob& job = each.chain.get_job(each.chain.get_last_level());
    if (!job.runs_on) continue;
    for (const LabelSet& set : each.demands.sets) {
      Request& request = each.requests.emplace_back(
          run_at_span(job.get_span(), [&] { return make_request(each.chain, set, router, context.budget); }));
      request.demand.name = each.chain.get_job(each.get_own_level()).name.get_text();
      if (!each.chain.has_unknown_caller) request.demand.repository = inputs.repository;
    }
  }
}

}  // namespace fleetc::github
