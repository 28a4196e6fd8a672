#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/checks/capacity/assignment.h"
#include "compiler/workflows/chains.h"

namespace fleetc::github {
namespace {

bool depends_on_job(const Workflow& workflow, std::size_t later, std::size_t earlier) {
  std::vector<bool> seen(workflow.jobs.size());
  for (std::vector<std::size_t> pending = {later}; !pending.empty() && !seen[earlier];) {
    const WorkflowJob& job = workflow.jobs[pending.back()];
    pending.pop_back();
    for (const std::size_t need : job.needs) {
      if (!seen[need]) pending.push_back(need);
      seen[need] = true;
    }
  }
  return seen[earlier];
}

// Both chains start in the same workflow.
bool are_sequential(const CallChain& a, const CallChain& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a.jobs, b.jobs);
  const Workflow& workflow = *a.get_file(static_cast<std::size_t>(in_a - a.jobs.begin())).workflow;
  return depends_on_job(workflow, *in_a, *in_b) || depends_on_job(workflow, *in_b, *in_a);
}

using CountedChains = std::vector<std::pair<const CallChain*, Count>>;

// Returns the largest total copies of mutually independent `chains`, which share their jobs before `level`. This is a
// maximum-weight antichain: the total, less the most copies that can each reuse the runner of an earlier copy.
Count compute_run_concurrency(const CountedChains& chains, std::size_t level) {
  if (level == chains.front().first->jobs.size()) return chains.front().second;
  std::map<std::size_t, CountedChains> by_job;
  for (const auto& counted : chains) by_job[counted.first->jobs[level]].push_back(counted);
  if (by_job.size() == 1) return compute_run_concurrency(chains, level + 1);
  const auto get_start = [](std::size_t job) { return static_cast<std::uint32_t>(2 * job + 2); };
  const auto get_end = [&](std::size_t job) { return get_start(job) + 1; };
  std::vector<FlowEdge> edges;
  Count total = 0;
  for (const auto& [job, inner] : by_job) {
    const Count copies = std::min(compute_run_concurrency(inner, level + 1), limits::count - total);
    total += copies;
    edges.push_back({flow_source, get_end(job), copies});
    edges.push_back({get_start(job), flow_sink, copies});
  }
  const std::vector<WorkflowJob>& jobs = chains.front().first->get_file(level).workflow->jobs;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    edges.push_back({get_start(job), get_end(job), total});
    for (const std::size_t need : jobs[job].needs) edges.push_back({get_end(need), get_start(job), total});
  }
  maximize_flow(edges, get_start(jobs.size()));
  for (const FlowEdge& edge : edges) total -= edge.from == flow_source ? edge.flow : 0;
  // The total is 0 only if the `needs` form a cycle.
  return std::max<Count>(total, 1);
}

using Copies = std::vector<std::pair<const CallChain*, Concurrency>>;

Concurrency compute_max_concurrency(const Copies& copies) {
  std::map<std::pair<const WorkflowFile*, bool>, CountedChains> runs;
  for (const auto& [chain, concurrency] : copies) {
    if (!concurrency) return std::nullopt;
    if (*concurrency > 0) runs[{chain->root, chain->has_unknown_caller}].emplace_back(chain, *concurrency);
  }
  Count maximum = 0;
  for (const auto& [root, chains] : runs) maximum = std::max(maximum, compute_run_concurrency(chains, 0));
  return maximum;
}

}  // namespace

AuditedJob summarize_job(const WorkflowFile& file, const WorkflowJob& job, Chains chains) {
  AuditedJob audited{file.repository, file.directory->get_ref(), file.name, std::string(job.name.get_text())};
  audited.subject =
      fmt::format("{}{}/{}", file.directory->is_own() ? "" : file.repository + '/', file.name, audited.id);
  audited.span = job.get_span();
  Copies all;
  std::map<std::string_view, std::pair<std::size_t, Copies>> by_request;
  for (const EvaluatedChain* each : chains) {
    if (each->chain.get_call(each->chain.get_last_level()).callee != nullptr) continue;
    audited.may_request_more |= each->has_unknown_requests();
    all.emplace_back(&each->chain, each->has_unknown_requests() ? std::nullopt : each->demands.concurrency);
    for (const Request& request : each->requests) {
      if (request.needs_no_runner) continue;
      const auto [entry, is_new] = by_request.try_emplace(request.key, audited.label_sets.size(), Copies());
      if (is_new) audited.label_sets.push_back({request.demand});
      Copies& copies = entry->second.second;
      if (copies.empty() || copies.back().first != &each->chain)
        copies.emplace_back(&each->chain, each->demands.concurrencies.at(request.key));
    }
  }
  audited.concurrency = compute_max_concurrency(all);
  for (const auto& [key, indexed] : by_request)
    audited.label_sets[indexed.first].concurrency = compute_max_concurrency(indexed.second);
  return audited;
}

std::vector<std::vector<const EvaluatedChain*>> list_stages(Chains chains) {
  using Stage = std::vector<const EvaluatedChain*>;
  constexpr std::size_t max_stages = 32;
  std::vector<Stage> stages(1);
  for (const EvaluatedChain* next : chains) {
    const CallChain& chain = next->chain;
    if (chain.get_call(chain.get_last_level()).callee != nullptr) continue;
    const auto is_exclusive = [&chain](const EvaluatedChain* other) {
      return other->chain.root != chain.root || other->chain.has_unknown_caller != chain.has_unknown_caller ||
             are_sequential(other->chain, chain);
    };
    // Each stage yields a candidate: `next`, plus those of its chains that can run concurrently with `next`.
    std::vector<Stage> candidates = stages;
    for (Stage& stage : candidates) {
      std::erase_if(stage, is_exclusive);
      stage.insert(std::ranges::upper_bound(stage, next), next);
    }
    for (Stage& stage : candidates) {
      if (std::ranges::any_of(stages, [&](const Stage& existing) { return std::ranges::includes(existing, stage); }))
        continue;
      std::erase_if(stages, [&](const Stage& existing) { return std::ranges::includes(stage, existing); });
      stages.push_back(std::move(stage));
    }
    if (stages.size() > max_stages) return {Stage(chains.begin(), chains.end())};
  }
  return stages;
}

}  // namespace fleetc::github
