// The default pod limit of EKS nodes. The embedded table is parsed by the first lookup.
#pragma once

#include <optional>
#include <string>

#include "fleetc/quantities.h"

namespace fleetc {

// Returns nullopt if the table does not list `instance_type`.
std::optional<Count> find_eks_max_pods(const std::string& instance_type);

}  // namespace fleetc
