#pragma once

#include <span>
#include <string>
#include <string_view>

#include "fleetc/fleet.h"

namespace fleetc {

// Returns a fleet of the library's machines that match `pattern`, ignoring case, and all its accelerators. Its source
// locations are invalid, because their sources no longer exist.
Fleet load_library_machines(std::string_view pattern = "*");
// The same for the machines that match any of `patterns`, which must be in lower case.
Fleet load_library_machines(std::span<const std::string> patterns);

// The kernel and the node's agents take some of the nominal memory. TorchX assumes the same share.
inline Memory estimate_usable_memory(Memory nominal) { return {nominal.mib * 983 / 1024}; }

}  // namespace fleetc
