// Checks that the rows of master configs fit the pools that run them.
#pragma once

#include <span>
#include <vector>

#include "compiler/checks/demand.h"
#include "fleetc/compile_context.h"
#include "importers/inferencemax/master_config.h"

namespace fleetc {

// The configs that name one `runner`, and the route to the runners in service that match it.
struct ConfigGroup {
  std::vector<const MasterConfig*> configs;
  const Route* route = nullptr;  // Owned by the router.

  const Located<std::string>& get_runner() const { return configs.front()->runner; }
};

Demand make_demand(const MasterConfig& config);

// Reports errors in the label of `group`, and each config that is too large for one of its pools.
void check_config_sizes(const ConfigGroup& group, DemandChecker& checker, CompileContext& context);

// InferenceMAX's rules for configs that offload to DRAM, which depend on the hardware entries of the runner map.
void check_offloading(std::span<const ConfigGroup> groups, const Fleet& fleet, CompileContext& context);

}  // namespace fleetc
