// Checks a fleet against recorded job history.
#pragma once

#include "compiler/checks/demand.h"
#include "compiler/model/history.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// Reports `history-unserved` for each label set that jobs ran on and that no runner would take now.
void check_history(const History& history, DemandChecker& demands, CompileContext& context);

}  // namespace fleetc
