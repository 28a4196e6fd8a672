#include "compiler/checks/labels.h"

namespace fleetc {

void check_not_empty(const Fleet& fleet, const std::optional<AuditedWorkflows>& workflows, CompileContext& context) {
  if (!context.options.run_audits || context.options.runner_list) return;
  const auto are_all_empty = [](const auto&... declarations) { return (declarations.empty() && ...); };
  const bool has_workflow_jobs = workflows && !are_all_empty(workflows->jobs, workflows->unread);
  if (has_workflow_jobs || !context.diagnostics.empty() ||
      !are_all_empty(fleet.pools, fleet.labels, fleet.externals, fleet.external_groups, fleet.providers, fleet.machines,
                     fleet.accelerators, fleet.jobs, context.build_config.emits, context.build_config.audits))
    return;
  context.diagnostics
      .add_diagnostic(Code::FleetEmpty, Span{context.fleet_files.front(), 0, 0}, "",
                      "nothing was checked, as the fleet has no runners and no jobs")
      .set_help(workflows ? "declare a `pool`, or point the audit at workflows that have jobs"
                          : "declare a `pool`, or add `audit workflows` to check the jobs of this repository");
}

}  // namespace fleetc
