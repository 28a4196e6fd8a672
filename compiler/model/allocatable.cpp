// The formulas are credited in stdlib/README.md.
#include "compiler/model/allocatable.h"

#include <algorithm>
#include <initializer_list>

#include "stdlib/max_pods.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr Count eviction_threshold_mib = 100;

struct ReservationTier {
  Count size;
  Count basis_points;
};

// Applies each tier's rate to the next `size` units of `total`, and `last_basis_points` to the remainder.
Count sum_reservation_tiers(Count total, std::initializer_list<ReservationTier> tiers, Count last_basis_points) {
  Count weighted_sum = 0;
  for (const auto& [size, basis_points] : tiers) {
    weighted_sum += std::min(total, size) * basis_points;
    total -= std::min(total, size);
  }
  return (weighted_sum + multiply_checked(total, last_basis_points)) / 10'000;
}

Count compute_reserved_millicores(const Machine& machine, AllocatableBound bound) {
  const std::string cloud = fold_case(machine.cloud);
  const Count total = *machine.hardware.cpus * millicores;
  if (cloud == "azure") return sum_reservation_tiers(total, {{1000, 600}, {1000, 400}, {2000, 200}}, 100);
  const Count reserved = sum_reservation_tiers(total, {{1000, 600}, {1000, 100}, {2000, 50}}, 25);
  if (cloud != "gcp") return cloud == "aws" ? reserved : 0;
  const std::string& type = machine.instance_type;
  if (type == "e2-micro" || type == "e2-small" || type == "e2-medium") return 1060;
  // Node pools of GKE 1.37 and later reserve at most one CPU.
  return bound == AllocatableBound::Upper ? std::min(reserved, millicores) : reserved;
}

// Karpenter's estimate, in which the virtual machine loses 7.5% of its memory.
Count compute_eks_mib(const Machine& machine, AllocatableBound bound) {
  const Count nominal = machine.nominal_memory->mib;
  const Count capacity = (nominal - (machine.hardware.arch == Arch::Arm64 ? 64 : 0)) * 925 / 1000;
  // For a type that is not in the table: about the highest limit of the listed types of its size.
  const auto highest_max_pods = std::min<Count>({32 * machine.hardware.cpus.value_or(1) + 16, nominal / 64, 1514});
  const Count max_pods =
      find_eks_max_pods(machine.instance_type).value_or(bound == AllocatableBound::Lower ? highest_max_pods : 0);
  return capacity - 255 - 11 * max_pods;
}

Count compute_gke_reserved_mib(Count nominal, AllocatableBound bound) {
  if (nominal < 1024) return 255;
  const Count reserved =
      sum_reservation_tiers(nominal, {{4096, 2500}, {4096, 2000}, {8192, 1000}, {114'688, 600}}, 200);
  // Node pools of GKE 1.37 and later reserve at most 15 MiB for each of 110 pods, and 500 MiB.
  return bound == AllocatableBound::Upper ? std::min<Count>(reserved, 15 * 110 + 500) : reserved;
}

// The default `maxPods` of AKS is 30 to 250, depending on the network plugin.
Count compute_aks_reserved_mib(Count nominal, AllocatableBound bound) {
  return std::min<Count>(nominal / 4, 20 * (bound == AllocatableBound::Upper ? 30 : 250) + 50);
}

}  // namespace

std::optional<Fraction> compute_allocatable_cpus(const Machine& machine, AllocatableBound bound) {
  return machine.hardware.cpus.transform([&](Count cpus) {
    return Fraction(std::max<Count>(cpus * millicores - compute_reserved_millicores(machine, bound), 0), millicores);
  });
}

std::optional<Memory> compute_allocatable_memory(const Machine& machine, AllocatableBound bound) {
  if (!machine.nominal_memory || (!machine.memory_is_estimate && !machine.from_library)) return machine.hardware.memory;
  const std::string cloud = fold_case(machine.cloud);
  const Count nominal = machine.nominal_memory->mib;
  // The kernel reports less than the nominal memory, and `hardware.memory` estimates how much.
  Count mib = bound == AllocatableBound::Upper ? nominal : machine.hardware.memory->mib;
  if (cloud == "aws") {
    mib = compute_eks_mib(machine, bound);
  } else if (cloud == "gcp") {
    mib -= compute_gke_reserved_mib(nominal, bound);
  } else if (cloud == "azure") {
    mib -= compute_aks_reserved_mib(nominal, bound);
  } else {
    return Memory{mib};
  }
  return Memory{std::max<Count>(mib - eviction_threshold_mib, 0)};
}

}  // namespace fleetc
