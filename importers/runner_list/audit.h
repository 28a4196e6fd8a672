// Detects drift between the runners that are registered on GitHub and the fleet.
#pragma once

#include "compiler/checks/demand.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// Reports the `runner-*` diagnostics, or the errors in the file `runner_list` itself.
void audit_runners(FileId runner_list, DemandChecker& checker, CompileContext& context);

}  // namespace fleetc
