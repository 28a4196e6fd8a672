#pragma once

#include "fleetc/compilation.h"

namespace fleetc {

// Runs each enabled check on the resolved fleet, and stores the audit results. Throws LimitExceeded.
void run_checks(Compilation& compilation);

}  // namespace fleetc
