#include "compiler/model/fallbacks.h"

#include <algorithm>

#include "support/text.h"

namespace fleetc {

void intersect_hardware(Hardware& common, const Hardware& other) {
  common.cpus = std::min(common.cpus, other.cpus);
  common.memory = std::min(common.memory, other.memory);
  common.gpus = std::min(common.gpus, other.gpus);
  common.disk = std::min(common.disk, other.disk);
  if (common.arch != other.arch) common.arch.reset();
  if (common.accelerator != other.accelerator) common.accelerator.reset();
  for (Device& device : common.devices) {
    const auto same = std::ranges::find(other.devices, device.name, &Device::name);
    device.count = same == other.devices.end() ? 0 : std::min(device.count, same->count);
  }
  std::erase_if(common.devices, [](const Device& device) { return device.count == 0; });
}

void merge_variants(Pool& pool) {
  if (pool.variants.empty()) return;
  pool.hardware = pool.variants.front().hardware;
  for (const Pool& variant : pool.variants) {
    intersect_hardware(pool.hardware, variant.hardware);
    pool.slice.value =
        &variant == &pool.variants.front() ? variant.slice.value : std::max(pool.slice.value, variant.slice.value);
  }
}

const Accelerator* find_common_accelerator(const Fleet& fleet, const Pool& pool) {
  const Accelerator* common = nullptr;
  for (const Pool& variant : pool.get_variants()) {
    if (!variant.hardware.accelerator) return nullptr;
    const Accelerator& model = fleet.accelerators[*variant.hardware.accelerator];
    if (common == nullptr) common = &model;
    const bool devices_differ = model.device != common->device && !model.device.empty() && !common->device.empty();
    if (devices_differ || !equals_ignoring_case(model.vendor, common->vendor)) return nullptr;
    // A model without `device` decides whether the resource is known.
    if (model.device.empty()) common = &model;
  }
  return common;
}

bool has_mixed_gpu_resources(const Fleet& fleet, const Pool& pool) {
  const auto has_model = [](const Pool& variant) { return variant.hardware.accelerator.has_value(); };
  return pool.hardware.gpus > 0 && std::ranges::all_of(pool.get_variants(), has_model) &&
         find_common_accelerator(fleet, pool) == nullptr;
}

}  // namespace fleetc
