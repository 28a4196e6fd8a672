// Compiles fleets from strings.
#pragma once

#include <string>
#include <vector>

#include "fleetc/compile.h"

namespace fleetc {

using Lines = std::vector<std::string>;

// Returns "code subject" for each diagnostic that is at least as severe as `min_severity`.
Lines list_diagnostics(const Context& context, Severity min_severity = Severity::Warning);
Lines list_diagnostics(std::string fleet, Severity min_severity = Severity::Warning);

}  // namespace fleetc
