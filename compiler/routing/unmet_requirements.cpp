#include <algorithm>

#include "fleetc/routing.h"
#include "support/patterns.h"
#include "support/text.h"

namespace fleetc {
namespace {

template <class Amount, class Formatter>
void compare_amounts(const OptionalField<Amount>& required, const std::optional<Amount>& actual,
                     std::string_view property, Formatter format_value, std::vector<UnmetRequirement>& unmet) {
  if (!required || required->value == Amount() || (actual && *actual >= required->value)) return;
  unmet.push_back({required->location, format_value(required->value), actual ? format_value(*actual) : "",
                   actual ? "" : std::string(property)});
}

void compare_accelerators(const Hardware& hardware, const Accelerator* model, const ResourceRequirements& requirements,
                          std::vector<UnmetRequirement>& unmet) {
  // If the GPU count is already unmet, the model is not reported as well.
  const bool has_no_gpu = hardware.gpus == 0;
  if (has_no_gpu && get_optional_value(requirements.gpus).value_or(0) > 0) return;
  if (requirements.accelerators) {
    const auto matches_model = [model](const std::string& pattern) { return matches_pattern(pattern, model->name); };
    if (model == nullptr || model->name.empty() ||
        std::ranges::none_of(requirements.accelerators->value, matches_model)) {
      const std::string actual = model != nullptr ? model->name : has_no_gpu ? "no GPU" : "";
      unmet.push_back({requirements.accelerators->location, format_list(requirements.accelerators->value, "or"), actual,
                       actual.empty() ? "accelerator" : ""});
      if (has_no_gpu) return;
    }
  }
  const auto format_value = [](GpuMemory memory) {
    return memory.gb == 0 ? "no GPU" : to_string(memory) + " in each GPU";
  };
  std::optional<GpuMemory> memory = has_no_gpu         ? std::optional(GpuMemory())
                                    : model != nullptr ? model->memory
                                                       : std::nullopt;
  // A fraction of a GPU has the same fraction of its memory.
  if (memory && hardware.gpus.value_or(1) < 1) memory->gb = memory->gb * *hardware.gpus;
  compare_amounts(requirements.gpu_memory, memory, model != nullptr ? "GPU memory" : "accelerator", format_value,
                  unmet);
}

template <class Choice>
void compare_choices(const OptionalField<Choice>& required, std::optional<Choice> actual, std::string_view property,
                     std::vector<UnmetRequirement>& unmet) {
  if (!required || actual == required->value) return;
  unmet.push_back({required->location, std::string(to_string(required->value)),
                   std::string(actual ? to_string(*actual) : ""), std::string(actual ? "" : property)});
}

void compare_vendors(const Hardware& hardware, const Accelerator* model, const ResourceRequirements& requirements,
                     std::vector<UnmetRequirement>& unmet) {
  if (!requirements.vendor) return;
  const auto& [vendor, location] = *requirements.vendor;
  const std::string expected = "an accelerator from " + vendor;
  if (hardware.gpus == 0) {
    // Any other GPU requirement has already reported this.
    if (get_optional_value(requirements.gpus).value_or(0) == 0 && !requirements.accelerators &&
        !requirements.gpu_memory)
      unmet.push_back({location, expected, "no GPU", ""});
  } else if (model == nullptr || model->vendor.empty()) {
    unmet.push_back({location, expected, "", model == nullptr ? "accelerator" : "accelerator's `vendor`"});
  } else if (!equals_ignoring_case(model->vendor, vendor)) {
    unmet.push_back({location, expected, "one from " + model->vendor, ""});
  }
}

// With `lists_all_devices`, the runner has none of a device that `hardware` omits. Otherwise the count is unknown.
void compare_devices(const Hardware& hardware, const Accelerator* model, bool lists_all_devices,
                     const Located<std::vector<Device>>& required, std::vector<UnmetRequirement>& unmet) {
  for (const Device& device : required.value) {
    const auto listed = std::ranges::find(hardware.devices, device.name, &Device::name);
    std::optional<Fraction> actual;
    if (listed != hardware.devices.end()) {
      actual = listed->count;
    } else if (model != nullptr && model->device == device.name) {
      actual = hardware.gpus;
    } else if (lists_all_devices) {
      actual = 0;
    }
    const auto format_value = [&device](Fraction count) {
      return (count == 0 ? "no " : to_string(count) + " x ") + quote_code(device.name);
    };
    compare_amounts<Fraction>({{device.count, required.location}}, actual, "number of " + quote_code(device.name),
                              format_value, unmet);
  }
}

// Compares the properties that do not depend on the machine.
void compare_runner(std::optional<Os> os, const Hardware& hardware, const ResourceRequirements& requirements,
                    std::vector<UnmetRequirement>& unmet) {
  compare_choices(requirements.arch, hardware.arch, "architecture", unmet);
  compare_choices(requirements.os, os, "`os`", unmet);
  compare_amounts(
      requirements.disk, hardware.disk, "`disk`", [](Memory disk) { return to_string(disk) + " of disk"; }, unmet);
}

std::vector<UnmetRequirement> compare_hardware(const Hardware& hardware, const Accelerator* model,
                                               bool lists_all_devices, const ResourceRequirements& requirements) {
  std::vector<UnmetRequirement> unmet;
  compare_amounts(
      requirements.cpus, hardware.cpus, "CPU count", [](Count cpus) { return format_count(cpus, "CPU"); }, unmet);
  compare_amounts(
      requirements.memory, hardware.memory, "memory",
      [](Memory memory) { return to_string(memory) + " of usable memory"; }, unmet);
  compare_amounts(requirements.gpus, hardware.gpus, "GPU count", format_gpus, unmet);
  compare_accelerators(hardware, model, requirements, unmet);
  compare_vendors(hardware, model, requirements, unmet);
  if (requirements.devices) compare_devices(hardware, model, lists_all_devices, *requirements.devices, unmet);
  return unmet;
}

// Kubernetes reserves more memory than the default estimate assumes, by an amount that depends on the cluster. So a
// requirement in the top 15% of the estimate is not known to fit.
bool is_too_near_estimate(const Fleet& fleet, const Pool& pool, Memory required) {
  if (!pool.kubernetes || pool.declared_memory || !pool.machine || !pool.hardware.memory) return false;
  const Fraction safe_share(85, 100);
  return fleet.machines[pool.machine->value].memory_is_estimate && required <= *pool.hardware.memory &&
         required.mib > safe_share * pool.hardware.memory->mib;
}

std::vector<UnmetRequirement> compare_variant(const Fleet& fleet, const Pool& pool,
                                              const ResourceRequirements& requirements) {
  const std::optional<AcceleratorId> model = pool.hardware.accelerator;
  std::vector<UnmetRequirement> unmet = compare_hardware(pool.hardware, model ? &fleet.accelerators[*model] : nullptr,
                                                         pool.machine.has_value(), requirements);
  if (requirements.memory && is_too_near_estimate(fleet, pool, requirements.memory->value)) {
    unmet.push_back({requirements.memory->location, to_string(requirements.memory->value), "", "`usable-memory`"});
  }
  return unmet;
}

}  // namespace

std::vector<UnmetRequirement> find_unmet_requirements(const NonFleetRunner& runner,
                                                      const ResourceRequirements& requirements) {
  std::vector<UnmetRequirement> unmet =
      compare_hardware(runner.hardware, runner.accelerator ? &*runner.accelerator : nullptr, false, requirements);
  compare_runner(runner.os, runner.hardware, requirements, unmet);
  compare_amounts(
      requirements.hosts, std::optional<Count>(1), "", [](Count hosts) { return format_count(hosts, "host"); }, unmet);
  return unmet;
}

std::vector<UnmetRequirement> find_unmet_requirements(const Fleet& fleet, const Pool& pool,
                                                      const ResourceRequirements& requirements) {
  std::vector<UnmetRequirement> unmet;
  for (const Pool& variant : pool.get_variants()) {
    for (UnmetRequirement& requirement : compare_variant(fleet, variant, requirements)) {
      if (!pool.variants.empty()) requirement.machine = fleet.machines[variant.machine->value].name;
      unmet.push_back(std::move(requirement));
    }
  }
  compare_runner(pool.os, pool.hardware, requirements, unmet);
  if (requirements.hosts && (requirements.hosts->value > 1 || (pool.slots && pool.hosts))) {
    const auto format_value = [&pool](Count hosts) {
      return format_count(hosts, "host") + (hosts == 1 && !pool.slots ? " for a job, without `slots`" : "");
    };
    compare_amounts(requirements.hosts, pool.slots ? get_optional_value(pool.hosts) : 1, "number of `hosts`",
                    format_value, unmet);
  }
  return unmet;
}

}  // namespace fleetc
