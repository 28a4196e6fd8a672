// Checks the pod that the chart renders for a scale set, and derives the kinds of job that it can run.
#pragma once

#include <cstdint>

#include "compiler/plugin/imported_fleet.h"
#include "importers/common/config_value.h"

namespace fleetc::arc {

// Determines whether a setting that the values omit is really absent from the pod.
enum class Completeness : std::uint8_t {
  Partial,    // Another file, a patch or a modified chart may supply anything.
  PlainFile,  // A whole values file, to which `--set` may add single values.
  Complete,
};

// `values` are Helm values, or the `spec` of an `AutoscalingRunnerSet`.
// Reports what the API server refuses in the pod template of `pool`, or what keeps its runner from starting.
void validate_pod(const ConfigValue& values, Completeness completeness, const ImportedPool& pool, Context& context);
// Sets `pool.containers` if the values prove that jobs must have a container, or cannot have one.
void set_container_support(const ConfigValue& values, Completeness completeness, ImportedPool& pool);

}  // namespace fleetc::arc
