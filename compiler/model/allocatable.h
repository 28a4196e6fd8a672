// The CPUs and memory that the pods of one Kubernetes node may request in total.
#pragma once

#include <cstdint>
#include <optional>

#include "fleetc/fleet.h"

namespace fleetc {

// Kubernetes counts CPUs in thousandths.
inline constexpr Count millicores = 1000;

// A node's reservation can depend on its cluster's version and settings. Checks use the upper bound of what remains,
// so that they report no pod that may fit. Generated requests use the lower bound.
enum class AllocatableBound : std::uint8_t { Lower, Upper };

// Both subtract the default reservation of EKS, GKE or AKS, as the `cloud` of `machine` selects, and nothing for any
// other cloud. They return nullopt if the machine's own figure is unknown.
std::optional<Fraction> compute_allocatable_cpus(const Machine& machine, AllocatableBound bound);
// A `usable-memory` that the fleet declares is the result.
std::optional<Memory> compute_allocatable_memory(const Machine& machine, AllocatableBound bound);

}  // namespace fleetc
