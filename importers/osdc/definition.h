// One OSDC runner definition. It specifies a job's share of a node, and each cluster generates a scale set from it.
#pragma once

#include <optional>
#include <span>

#include "compiler/plugin/reader.h"
#include "importers/common/config_value.h"
#include "importers/osdc/clusters.h"

namespace fleetc {

// Whether the value of a document's `runner` key is a definition. Many other tools have a key of that name.
bool is_osdc_definition(const ConfigValue& runner);

// Returns nothing after it reports a definition without a valid name, and if `deployments` is empty.
std::optional<ImportedPool> read_osdc_definition(const ConfigValue& runner, const ReadRequest& request,
                                                 std::span<const OsdcDeployment> deployments, Context& context);

}  // namespace fleetc
