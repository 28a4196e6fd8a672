// Classifies a checked job by the evidence that its runners exist.
#pragma once

#include "compiler/routing/groups.h"
#include "fleetc/routing.h"
#include "fleetc/workflows.h"

namespace fleetc::github {

// `job` must have no `not-checked` diagnostic. `groups` must index the fleet of `router`.
JobCoverage classify_coverage(const AuditedJob& job, Router& router, const GroupIndex& groups, Budget& budget);

}  // namespace fleetc::github
