// The well-known labels of Kubernetes nodes, and the values that a pod spec allows for one.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "fleetc/fleet.h"
#include "importers/common/config_value.h"

namespace fleetc::arc {

inline constexpr std::string_view instance_type_label = "node.kubernetes.io/instance-type";
inline constexpr std::string_view beta_instance_type_label = "beta.kubernetes.io/instance-type";
// Relative to a pod spec.
inline constexpr std::string_view node_terms_path =
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

// A label with which a node provisioner of `cloud` states the market of a node.
struct MarketLabel {
  std::string_view cloud;
  std::string_view key;
  std::array<std::string_view, market_names.size()> values;  // By `Market`. Empty if there is no such value.
};
inline constexpr auto market_labels = std::to_array<MarketLabel>({
    {"aws", "karpenter.sh/capacity-type", {"on-demand", "spot", "reserved"}},
    {"aws", "eks.amazonaws.com/capacityType", {"ON_DEMAND", "SPOT", "CAPACITY_BLOCK"}},
    {"gcp", "cloud.google.com/gke-spot", {"", "true", ""}},
    {"gcp", "cloud.google.com/gke-preemptible", {"", "true", ""}},
    {"azure", "kubernetes.azure.com/scalesetpriority", {"", "spot", ""}},
});

// Whether the `In` and `NotIn` rules of the node selector term `term` allow `value` for `label`.
bool allows_label_value(const ConfigValue& term, std::string_view label, std::string_view value);

// Returns the distinct values of `label` on the nodes that can run the pod, or none if `pod_spec` does not list them.
std::vector<const ConfigValue*> find_label_values(const ConfigValue& pod_spec, std::string_view label, Budget& budget);

}  // namespace fleetc::arc
