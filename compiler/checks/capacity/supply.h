// Checks that the runners which a fleet declares can exist.
#pragma once

#include "fleetc/capacity.h"
#include "fleetc/diagnostics.h"
#include "fleetc/fleet.h"

namespace fleetc {

// `slice-invalid`, `hosts-exceeded`, `site-mismatch` and `machine-unavailable`.
void check_pools(const Fleet& fleet, Diagnostics& diagnostics);
// `quota-exceeded`, and `not-checked` where a charge is unknown.
void check_quotas(const Capacity& capacity, Diagnostics& diagnostics);

// Checks that a pool's machine has the hardware that the pool assigns to each runner.
// Checks `gpus`, `accelerator` and `devices`, and for pods also `cpus` and `memory`. `pool` must have a machine.
void check_requested_hardware(const Fleet& fleet, const Pool& pool, Diagnostics& diagnostics);

}  // namespace fleetc
