// A pool of Kubernetes pods declares each pod's resource requests, which determine its share of a machine.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/model/allocatable.h"
#include "fleetc/fleet.h"

namespace fleetc {

inline constexpr std::string_view efa_resource = "vpc.amazonaws.com/efa";
inline constexpr std::string_view neuron_resource = "aws.amazon.com/neuron";
// The device plugin advertised this name too before Neuron 2.20.
inline constexpr std::string_view legacy_neuron_resource = "aws.amazon.com/neurondevice";

// Returns whether the Kubernetes `resource` counts whole accelerators, as a machine's `gpus` does.
bool is_gpu_resource(std::string_view resource);

// Returns how much of the Kubernetes `resource` the pods on `machine` may request, in CPUs, MiB or devices. Returns
// nullopt if that is unknown. An empty `resource` stands for the machine's GPUs.
std::optional<Fraction> find_allocatable(const Fleet& fleet, const Machine& machine, std::string_view resource);

// What one runner requests of one resource. The name and the unit are those of `find_allocatable`.
struct ResourceRequest {
  std::string_view resource;
  Fraction amount;  // With the sidecars.
  Fraction allocatable;
  SourceLocation location;
  std::optional<Span> sidecar_span;  // Set if sidecars contribute to `amount`.
};

// Returns the positive requests of `pool` for the resources whose amount on `machine` is known.
std::vector<ResourceRequest> list_requests(const Fleet& fleet, const Pool& pool, const Machine& machine);

// Returns 1/N, where N pods of `pool` fit on `machine`. Returns 1 if none fits, which a check reports.
Fraction compute_pod_slice(const Fleet& fleet, const Pool& pool, const Machine& machine);

// A pod gets only the GPUs and devices that it requests. On a shared machine, only its requested CPUs and memory are
// guaranteed. `hardware` is unchanged if `pool` declares a `slice`.
void remove_unrequested_resources(const Pool& pool, Hardware& hardware);

// Overrides the GPUs and devices in `hardware` with those that `pool` declares.
void apply_declared_devices(const Pool& pool, Hardware& hardware);

}  // namespace fleetc
