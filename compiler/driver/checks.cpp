// The ordered list of checks.
#include "compiler/driver/checks.h"

#include <array>
#include <ranges>

#include "compiler/checks/capacity/expiring_reservations.h"
#include "compiler/checks/capacity/supply.h"
#include "compiler/checks/capacity/workloads.h"
#include "compiler/checks/demand.h"
#include "compiler/checks/labels.h"
#include "compiler/checks/unserved_history.h"
#include "compiler/checks/waivers.h"
#include "compiler/plugin/format.h"
#include "compiler/workflows/audit.h"

namespace fleetc {
namespace {

struct CheckState {
  const Fleet& fleet;
  CompileContext& context;
  DemandChecker& demands;
  std::optional<AuditedWorkflows>& workflows;
  std::vector<Demand>& audited_configs;
  LinkedJobs linked_jobs = {};
  std::optional<Workloads> expanded = {};  // Set if some jobs are linked to workflows.
  Stages enabled_stages = stage::fleet;
  Stages skipped_stages = 0;  // Audits that the fleet declares and the options disable.

  const Table<Job>& get_jobs() const { return expanded ? expanded->jobs : fleet.jobs; }
  std::span<const Peak> get_peaks() const { return expanded ? expanded->peaks : fleet.peaks; }
};

struct Check {
  Stages stage;  // The check runs only if this stage is enabled.
  void (*run)(CheckState&);
};

void run_workflow_audit(CheckState& state) {
  WorkflowAuditResult result = audit_workflows(state.demands, state.context);
  state.linked_jobs = std::move(result.linked_jobs);
  state.workflows = std::move(result.workflows);
}

void check_capacity(CheckState& state) {
  const Fleet& fleet = state.fleet;
  if (fleet.quotas.empty() && fleet.jobs.empty()) return;
  const Capacity& capacity = state.demands.get_router().get_capacity();
  check_quotas(capacity, state.context.diagnostics);
  state.expanded = expand_linked_jobs(fleet, state.linked_jobs, state.context);
  check_workloads(capacity, state.get_jobs(), state.get_peaks(), state.demands, state.context);
}

void check_reservations(CheckState& state) {
  FleetDemands demands{state.get_jobs(), state.get_peaks(), {}, state.audited_configs};
  if (state.workflows) demands.workflow_jobs = state.workflows->jobs;
  check_expiring_reservations(demands, state.demands.get_router(), state.context);
}

void plan_emits(CheckState& state) {
  for (const Emit& emit : state.context.build_config.emits) {
    run_at_span(emit.location.span, [&] { emit.emitter->plan_output(emit, state.fleet, state.context); });
  }
}

void run_audits(CheckState& state) {
  for (const Audit& audit : state.context.build_config.audits) {
    run_at_span(audit.location.span, [&] {
      state.audited_configs.append_range(audit.auditor->run_audit(audit, state.demands, state.context) |
                                         std::views::as_rvalue);
    });
  }
}

void audit_runner_list(CheckState& state) {
  auto& [name, bytes] = *state.context.options.runner_list;
  const FileId list = state.context.sources.add_file(std::move(name), std::move(bytes));
  for (const Format* format : state.context.formats->get_formats()) {
    if (format->audit_runners != nullptr)
      run_at_span({list, 0, 0}, [&] { format->audit_runners(list, state.demands, state.context); });
  }
}

void check_emits(CheckState& state) {
  if (!state.workflows) return;
  for (const Emit& emit : state.context.build_config.emits) {
    run_at_span(emit.location.span,
                [&] { emit.emitter->check_demands(emit, *state.workflows, state.demands, state.context); });
  }
}

// Unused labels are meaningful only if the fleet has some demand and no audit was skipped.
void check_unused_labels(CheckState& state) {
  const bool has_audits = (state.enabled_stages & (stage::workflows | stage::audits)) != 0;
  if (state.skipped_stages == 0 && (has_audits || !state.fleet.jobs.empty())) state.demands.report_unused_labels();
}

// Capacity needs the linked jobs of the workflow audit, and format audits need the planned emits. The last three checks
// depend on the demands and diagnostics of all earlier ones.
constexpr auto checks = std::to_array<Check>({
    {stage::fleet, [](CheckState& state) { check_labels(state.demands.get_router(), state.context); }},
    {stage::fleet, [](CheckState& state) { check_label_claims(state.fleet, state.context); }},
    {stage::fleet, [](CheckState& state) { check_node_padding(state.fleet, state.context.diagnostics); }},
    {stage::fleet, [](CheckState& state) { check_pools(state.fleet, state.context.diagnostics); }},
    {stage::workflows, run_workflow_audit},
    {stage::fleet, check_capacity},
    {stage::fleet, [](CheckState& state) { check_deadlines(state.context); }},
    {stage::fleet, plan_emits},
    {stage::audits, run_audits},
    {stage::fleet, check_reservations},
    {stage::runners, audit_runner_list},
    {stage::history,
     [](CheckState& state) { check_history(*state.context.options.history, state.demands, state.context); }},
    {stage::workflows, check_emits},
    {stage::fleet, check_unused_labels},
    {stage::fleet, [](CheckState& state) { check_not_empty(state.fleet, state.workflows, state.context); }},
    {stage::fleet,
     [](CheckState& state) {
       apply_waivers(state.workflows, state.enabled_stages, state.skipped_stages, state.context);
     }},
});

}  // namespace

void run_checks(Compilation& compilation) {
  const CompileOptions& options = compilation.options;
  Router router(compilation.fleet, compilation.budget, options.today);
  DemandChecker demands(router, compilation);
  CheckState state{compilation.fleet, compilation, demands, compilation.workflows, compilation.audited_configs};
  Stages& audit_stages = options.run_audits ? state.enabled_stages : state.skipped_stages;
  if (reads_workflows(compilation.fleet, compilation.build_config)) audit_stages |= stage::workflows;
  if (!compilation.build_config.audits.empty()) audit_stages |= stage::audits;
  if (options.runner_list) state.enabled_stages |= stage::runners;
  if (options.history) state.enabled_stages |= stage::history;
  for (const Check& check : checks) {
    if ((check.stage & state.enabled_stages) != 0) check.run(state);
  }
}

}  // namespace fleetc
