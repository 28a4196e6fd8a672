// The content of a TorchX module: one named resource for each pool and machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleetc/build_config.h"
#include "fleetc/context.h"
#include "fleetc/fleet.h"

namespace fleetc {

enum class Scheduler : std::uint8_t { Kubernetes, Slurm, Docker };

// The fields of an `emit torchx`.
struct TorchxFields {
  // The files that register the module's resources with TorchX.
  struct DistInfo {
    Path metadata;
    Path entry_points;
  };

  std::vector<Located<MachineId>> machines;
  std::optional<Scheduler> scheduler;
  std::optional<DistInfo> dist_info;
};

struct ResourceTable {
  struct Resource {
    std::string name;
    std::string description;
    Count cpus = 0;
    Count gpus = 0;
    Memory memory;
    std::string instance_type;  // Empty where unknown.
    std::vector<Device> devices;
    std::string function;        // The name of its Python factory function.
    bool is_fractional = false;  // It is a slice of a machine.
  };

  std::vector<Resource> resources;
};

// Reports what TorchX cannot express.
ResourceTable plan_resource_table(const Fleet& fleet, const Emit& emit, const TorchxFields& fields, Context& context);

}  // namespace fleetc
