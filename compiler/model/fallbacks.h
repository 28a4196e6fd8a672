// A pool with several machines guarantees only what each of them provides.
#pragma once

#include "fleetc/fleet.h"

namespace fleetc {

// Reduces `common` to the minimum of each amount. A property is unknown if it differs or if either side lacks it.
void intersect_hardware(Hardware& common, const Hardware& other);

// Sets the `hardware` of `pool` to the intersection, and its `slice` to the maximum, of its variants.
void merge_variants(Pool& pool);

// Returns an accelerator whose vendor and Kubernetes resource all machines of `pool` share, or null if there is none.
const Accelerator* find_common_accelerator(const Fleet& fleet, const Pool& pool);

// Whether all machines of `pool` have GPUs of known models, but no one request selects them all.
bool has_mixed_gpu_resources(const Fleet& fleet, const Pool& pool);

}  // namespace fleetc
