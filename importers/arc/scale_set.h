// Converts a scale set to a pool, and reports the values that the chart would reject or silently ignore.
#pragma once

#include <optional>

#include "fleetc/context.h"
#include "importers/arc/releases.h"
#include "importers/common/config_value.h"

namespace fleetc::arc {

// Both return nothing, after reporting an error, if the name of the scale set is unknown.
std::optional<ImportedPool> convert_release(const Release& release, const ManifestDocument& document,
                                            Manifests& manifests);
std::optional<ImportedPool> convert_rendered_set(const ManifestDocument& document, Manifests& manifests);

// The chart has no schema, so it silently ignores unknown keys. These checks report the likely mistakes.
void check_chart_keys(const ConfigValue& values, Context& context);
// The same for the `spec` of an `AutoscalingRunnerSet`.
void check_rendered_keys(const ConfigValue& spec, Context& context);

}  // namespace fleetc::arc
