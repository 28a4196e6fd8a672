#include "compiler/model/pods.h"

#include <algorithm>
#include <array>
#include <map>

#include "support/text.h"

namespace fleetc {
namespace {

struct AcceleratorResource {
  std::string_view name;
  std::string_view vendor;
  bool counts_whole_devices = true;  // Otherwise `name` is a prefix.
};

constexpr auto accelerator_resources = std::to_array<AcceleratorResource>({{"amd.com/gpu", "amd"},
                                                                           {neuron_resource, "aws"},
                                                                           {legacy_neuron_resource, "aws"},
                                                                           {"aws.amazon.com/neuroncore", "aws", false},
                                                                           {"google.com/tpu", "google"},
                                                                           {"gpu.intel.com/xe", "intel"},
                                                                           {"habana.ai/gaudi", "intel"},
                                                                           {"nvidia.com/gpu", "nvidia"},
                                                                           {"nvidia.com/gpu.", "nvidia", false},
                                                                           {"nvidia.com/mig-", "nvidia", false},
                                                                           {"qualcomm.com/qaic", "qualcomm"}});

const AcceleratorResource* find_accelerator_resource(std::string_view resource) {
  const auto found = std::ranges::find_if(accelerator_resources, [resource](const AcceleratorResource& known) {
    return known.counts_whole_devices ? resource == known.name : resource.starts_with(known.name);
  });
  return found == accelerator_resources.end() ? nullptr : &*found;
}

}  // namespace

bool is_gpu_resource(std::string_view resource) {
  const AcceleratorResource* known = find_accelerator_resource(resource);
  return known != nullptr && known->counts_whole_devices;
}

std::optional<Fraction> find_allocatable(const Fleet& fleet, const Machine& machine, std::string_view resource) {
  if (resource == "cpu") return compute_allocatable_cpus(machine, AllocatableBound::Upper);
  if (resource == "memory") {
    return compute_allocatable_memory(machine, AllocatableBound::Upper).transform([](Memory memory) {
      return Fraction(memory.mib);
    });
  }
  const Hardware& hardware = machine.hardware;
  const auto listed = std::ranges::find(hardware.devices, resource, &Device::name);
  if (listed != hardware.devices.end()) return listed->count;
  const Accelerator* model = hardware.accelerator ? &fleet.accelerators[*hardware.accelerator] : nullptr;
  if (resource.empty() || (model != nullptr && model->device == resource)) return hardware.gpus;
  if (const AcceleratorResource* known = find_accelerator_resource(resource)) {
    // A node advertises only the resources of its own vendor.
    if (model != nullptr && !model->vendor.empty() && !equals_ignoring_case(model->vendor, known->vendor)) return 0;
    if (known->counts_whole_devices || (machine.from_library && hardware.gpus == 0)) return hardware.gpus;
  }
  // A machine's device list may be incomplete, but the library has the EFA count of all types except one.
  const bool has_efa_count = machine.from_library && machine.instance_type != "trn2u.48xlarge";
  return has_efa_count && resource == efa_resource ? std::optional<Fraction>(0) : std::nullopt;
}

std::vector<ResourceRequest> list_requests(const Fleet& fleet, const Pool& pool, const Machine& machine) {
  std::vector<ResourceRequest> requests;
  std::map<std::string_view, std::size_t> indices;
  const auto add_request = [&](std::string_view resource, Fraction amount, const SourceLocation& location,
                               bool is_sidecar) {
    const std::optional<Fraction> allocatable = find_allocatable(fleet, machine, resource);
    if (amount == 0 || !allocatable) return;
    const auto [entry, is_new] = indices.try_emplace(resource, requests.size());
    if (is_new) requests.push_back({resource, 0, *allocatable, location, std::nullopt});
    ResourceRequest& request = requests[entry->second];
    // A pool may state its GPUs both in `gpus` and in `devices`.
    request.amount = is_sidecar ? request.amount + amount : std::max(request.amount, amount);
    if (is_sidecar) request.sidecar_span = location.span;
  };
  const std::string_view gpu_resource = pool.gpu_resource ? std::string_view(pool.gpu_resource->value) : "";
  if (const auto& gpus = pool.declared_gpus) {
    // `gpus` is limited by the machine's GPUs even under a resource name that is not known.
    const bool is_known = find_allocatable(fleet, machine, gpu_resource).has_value();
    add_request(is_known ? gpu_resource : "", gpus->value, gpus->location, false);
  }
  for (const auto& [device, location] : pool.declared_devices) add_request(device.name, device.count, location, false);
  if (const auto& cpus = pool.declared_cpus) add_request("cpu", cpus->value, cpus->location, false);
  if (const auto& memory = pool.declared_memory) add_request("memory", memory->value.mib, memory->location, false);
  if (const auto& cpus = pool.sidecar_cpus) add_request("cpu", cpus->value, cpus->location, true);
  if (const auto& memory = pool.sidecar_memory) add_request("memory", memory->value.mib, memory->location, true);
  if (!pool.sidecar_devices) return requests;
  for (const Device& device : pool.sidecar_devices->value) {
    const bool shares_gpus =
        indices.contains("") && is_gpu_resource(device.name) && find_allocatable(fleet, machine, device.name) != 0;
    add_request(shares_gpus ? "" : std::string_view(device.name), device.count, pool.sidecar_devices->location, true);
  }
  return requests;
}

Fraction compute_pod_slice(const Fleet& fleet, const Pool& pool, const Machine& machine) {
  std::optional<Count> pods;
  for (const ResourceRequest& request : list_requests(fleet, pool, machine)) {
    const Count max_pods = (request.allocatable / request.amount).floor();
    pods = std::min(pods.value_or(max_pods), max_pods);
  }
  return {1, std::max<Count>(pods.value_or(1), 1)};
}

void remove_unrequested_resources(const Pool& pool, Hardware& hardware) {
  const bool declares_slice = pool.slice.location.span != pool.location.span;
  if (declares_slice) return;
  hardware.gpus = 0;
  hardware.devices.clear();
  if (pool.slice.value == 1) return;
  hardware.cpus.reset();
  hardware.memory.reset();
}

void apply_declared_devices(const Pool& pool, Hardware& hardware) {
  if (pool.declared_gpus) hardware.gpus = pool.declared_gpus->value;
  if (pool.declared_accelerator) hardware.accelerator = pool.declared_accelerator->value;
  for (const Located<Device>& device : pool.declared_devices) {
    std::erase_if(hardware.devices, [&](const Device& existing) { return existing.name == device.value.name; });
    if (device.value.count > 0) hardware.devices.push_back(device.value);
  }
}

}  // namespace fleetc
