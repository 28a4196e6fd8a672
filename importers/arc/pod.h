// Derives the hardware that is available to a job from its runner's pod spec.
#pragma once

#include "compiler/plugin/imported_fleet.h"
#include "importers/arc/manifests.h"
#include "importers/common/config_value.h"

namespace fleetc::arc {

struct RunnerPod {
  const ConfigValue& spec;
  const ConfigValue& runner;  // The container, with `resources` and `env`.
  const ConfigValue& docker;  // The `resources` of the container in which Docker runs, if the file sets them.
  const ConfigValue& mode;    // The container mode, such as `dind` or `kubernetes`.
};

// Sets the resources, devices, machine, OS and architecture of `pool`, where they are known to apply to the job.
void set_pod_hardware(const RunnerPod& pod, const ManifestDocument& document, Manifests& manifests, ImportedPool& pool);

// Reports what Kubernetes refuses or ignores in the `resources` of a container.
void check_resources(const ConfigValue& resources, Context& context);

// Derives the properties of a pod's nodes from its node selector and required affinity.
// Sets the OS and the architecture of `pool`.
void set_platform(const ConfigValue& pod_spec, ImportedPool& pool, Budget& budget);
// Sets the machines, the market and the accelerator of `pool`. Call it after the resources are set.
void set_node_hardware(const ConfigValue& pod_spec, ImportedPool& pool, Context& context);

}  // namespace fleetc::arc
