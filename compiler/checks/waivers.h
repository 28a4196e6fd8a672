// Applies `allow` waivers and checks `until` deadlines.
#pragma once

#include "fleetc/compile_context.h"
#include "fleetc/workflows.h"

namespace fleetc {

void check_deadlines(CompileContext& context);

// Removes the diagnostics that an `allow` matches. An unused waiver is reported if a stage in `ran` can raise its code,
// and neither a stage in `skipped` nor an unread workflow can.
void apply_waivers(const std::optional<AuditedWorkflows>& workflows, Stages ran, Stages skipped,
                   CompileContext& context);

}  // namespace fleetc
