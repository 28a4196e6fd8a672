// Warns of reservations that end soon, and names the jobs that depend on them.
#pragma once

#include <span>

#include "fleetc/context.h"
#include "fleetc/routing.h"
#include "fleetc/workflows.h"

namespace fleetc {

struct FleetDemands {
  const Table<Job>& jobs;
  std::span<const Peak> peaks;
  std::span<const AuditedJob> workflow_jobs;
  std::span<const Demand> configs;
};

// Reports `reservation-expiring`, unless `router` has no date.
void check_expiring_reservations(const FleetDemands& demands, Router& router, Context& context);

}  // namespace fleetc
