// Adds up the resource requests of a pod's containers, as the Kubernetes scheduler does.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/context.h"
#include "fleetc/quantities.h"
#include "importers/common/config_value.h"

namespace fleetc::arc {

// Quantities by Kubernetes resource name, in CPUs, bytes or devices.
using ResourceAmounts = std::map<std::string, Located<Fraction>, std::less<>>;

// Returns 0 if `amounts` does not have `resource`.
Fraction get_amount(const ResourceAmounts& amounts, std::string_view resource);

struct PodRequests {
  ResourceAmounts main;      // Of the container that runs the job.
  ResourceAmounts limits;    // Of that container.
  ResourceAmounts sidecars;  // The sum over the containers that run alongside it.
  ResourceAmounts init;      // The maximum while an init container runs, with the sidecars started before it.
  ResourceAmounts total;     // What the scheduler reserves for the pod.
  // The quantities that a template fills in, which are not counted.
  std::vector<const ConfigValue*> unknown_main;
  std::vector<const ConfigValue*> unknown_others;
};

// `main` is the container of `spec` that runs the job, and `mode` is the container mode.
PodRequests sum_pod_requests(const ConfigValue& spec, const ConfigValue& main, std::string_view mode, Context& context);

void report_uncounted_requests(std::span<const ConfigValue* const> requests, Severity severity, Context& context);

}  // namespace fleetc::arc
