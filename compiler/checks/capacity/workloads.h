// Checks that declared jobs and peaks have enough runners, also after an outage.
#pragma once

#include "compiler/checks/demand.h"
#include "fleetc/capacity.h"

namespace fleetc {

// Routes each job through `demands`, then reports `job-short`, `peak-short`, `single-point` and `not-checked`.
void check_workloads(const Capacity& capacity, const Table<Job>& jobs, std::span<const Peak> peaks,
                     DemandChecker& demands, Context& context);

}  // namespace fleetc
