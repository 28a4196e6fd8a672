// Reads the runner types of a scale config by the autoscaler's rules. Its separate validator has different rules, but
// does not determine which runners start.
#pragma once

#include "compiler/plugin/imported_fleet.h"
#include "importers/common/config_value.h"

namespace fleetc {

// Adds a pool for each type and variant that the autoscaler accepts, and reports those that it rejects.
void read_runner_types(const ConfigValue& document, ImportedFleet& imported, Context& context);

}  // namespace fleetc
