#include "compiler/analysis/diff/fleet_side.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

void add_minor_attribute(RunnerProfile& profile, std::string_view name, std::string_view value) {
  if (!value.empty()) profile.push_back({fmt::format("{} {}", name, value), true});
}

void add_gpu_attributes(const Fleet& fleet, const Hardware& hardware, RunnerProfile& profile) {
  if (hardware.gpus == 0) {
    profile.push_back({"no GPU", true});
  } else if (hardware.accelerator) {
    const Accelerator& gpu = fleet.accelerators[*hardware.accelerator];
    profile.push_back({fmt::format("{} x {}{}", hardware.gpus ? to_string(*hardware.gpus) : "?", gpu.name,
                                   gpu.memory ? " (" + to_string(*gpu.memory) + ")" : "")});
    profile.append_range(list_field_facts(gpu, fleet));
  } else if (hardware.gpus) {
    profile.push_back({format_gpus(*hardware.gpus)});
  }
}

void add_hardware_attributes(const Fleet& fleet, const Pool& pool, RunnerProfile& profile) {
  const Hardware& hardware = pool.hardware;
  const Machine* machine = pool.machine ? &fleet.machines[pool.machine->value] : nullptr;
  if (machine == nullptr) {
    profile.push_back({"unknown machine"});
  } else if (!machine->instance_type.empty()) {
    profile.push_back({machine->instance_type});
  }
  if (hardware.cpus) profile.push_back({format_count(*hardware.cpus, "CPU")});
  if (hardware.memory) profile.push_back({to_string(*hardware.memory)});
  add_gpu_attributes(fleet, hardware, profile);
  std::set<std::string> devices;
  for (const Device& device : hardware.devices) devices.insert(fmt::format("{} x {}", device.count, device.name));
  for (const std::string& device : devices) profile.push_back({device});
  if (pool.slice.value != 1) add_minor_attribute(profile, "slice", to_string(pool.slice.value));
  if (machine != nullptr) profile.append_range(list_field_facts(*machine, fleet));
}

// The result does not depend on the order of the machines.
void add_variant_attributes(const Fleet& fleet, const Pool& pool, RunnerProfile& profile) {
  std::set<RunnerAttribute> attributes;
  std::set<std::string> summaries;
  for (const Pool& variant : pool.variants) {
    RunnerProfile hardware;
    add_hardware_attributes(fleet, variant, hardware);
    const std::string summary = describe_profile(hardware, {hardware.begin(), hardware.end()});
    summaries.insert("(" + summary + ")");
    const std::string machine = hardware.empty() ? "" : hardware.front().text;
    for (const RunnerAttribute& attribute : hardware) {
      if (attribute.is_minor) attributes.insert({fmt::format("{}: {}", machine, attribute.text), true});
    }
  }
  profile.push_back({fmt::to_string(fmt::join(summaries, " or "))});
  profile.append_range(attributes);
}

RunnerProfile make_runner_profile(const Fleet& fleet, const Pool& pool) {
  RunnerProfile profile;
  if (pool.os) profile.push_back({std::string(to_string(*pool.os))});
  if (pool.arch) profile.push_back({std::string(to_string(*pool.arch))});
  if (pool.hardware.arch && pool.hardware.arch != pool.arch) {
    profile.push_back({fmt::format("{} hosts", to_string(*pool.hardware.arch))});
  }
  (pool.variants.empty() ? add_hardware_attributes : add_variant_attributes)(fleet, pool, profile);
  if (pool.slots) {
    profile.push_back({pool.hosts ? "slots on " + format_count(pool.hosts->value, "host") : "slots"});
  } else if (pool.hosts && (pool.nodes || pool.max)) {
    // Without `nodes` or `max`, the hosts only state the size of the pool.
    add_minor_attribute(profile, "on", format_count(pool.hosts->value, "host"));
  }
  if (pool.site) {
    profile.push_back({"site " + fleet.sites[pool.site->value].name});
    profile.append_range(list_field_facts(fleet.sites[pool.site->value], fleet));
  }
  if (pool.min && pool.min->value > 0) profile.push_back({fmt::format("{} kept ready", pool.min->value)});
  if (pool.group) profile.push_back({"group " + pool.group->value});
  std::set<std::string> repositories;
  for (const std::string& pattern : pool.repositories) repositories.insert(fold_case(pattern));
  if (!repositories.empty()) profile.push_back({fmt::format("only for {}", fmt::join(repositories, " and "))});
  if (pool.unknown.labels) profile.push_back({"further labels that are unknown"});
  if (pool.unknown.group) profile.push_back({"unknown group"});
  if (pool.unknown.repositories) profile.push_back({"unknown repositories"});
  if (pool.unknown.max) profile.push_back({"unknown max", true});
  profile.append_range(list_field_facts(pool, fleet));
  return profile;
}

template <class Predicate>
std::string join_attributes(const RunnerProfile& profile, Predicate is_included) {
  std::vector<std::string_view> texts;
  for (const RunnerAttribute& attribute : profile) {
    if (is_included(attribute)) texts.push_back(attribute.text);
  }
  return texts.empty() ? "not stated" : fmt::to_string(fmt::join(texts, ", "));
}

}  // namespace

std::string format_field(const FieldSpec& spec, const FieldOutput& output, const FieldValue& value) {
  const std::string text = std::visit(
      [&]<class T>(const T& alternative) -> std::string {
        if constexpr (std::same_as<T, std::monostate>) {
          return "unknown";
        } else if constexpr (std::same_as<T, std::vector<std::string>>) {
          if (alternative.size() == 1 && !output.json_first_key.empty()) return alternative.front();
          return fmt::format("[{}]", fmt::join(std::set(alternative.begin(), alternative.end()), ", "));
        } else if constexpr (std::same_as<T, std::vector<Device>>) {
          std::set<std::string> devices;
          for (const Device& device : alternative) devices.insert(fmt::format("{} x {}", device.count, device.name));
          return fmt::format("[{}]", fmt::join(devices, ", "));
        } else if constexpr (std::same_as<T, std::vector<Tag>>) {
          std::set<std::string> tags;
          for (const Tag& tag : alternative) tags.insert(fmt::format("{} = {}", tag.name, tag.value));
          return fmt::format("{{ {} }}", fmt::join(tags, ", "));
        } else if constexpr (std::is_integral_v<T> || std::same_as<T, std::string>) {
          return fmt::to_string(alternative);
        } else {
          return to_string(alternative);
        }
      },
      value);
  if (output.diff_format.empty()) return fmt::format("{} {}", spec.name, text);
  const auto* fraction = std::get_if<Fraction>(&value);
  const bool is_singular = text == "1" || (fraction != nullptr && *fraction > 0 && *fraction < 1);
  return fmt::format(fmt::runtime(output.diff_format), text, is_singular ? "" : "s");
}

std::set<RunnerAttribute> find_shared_attributes(const std::set<const RunnerProfile*>& profiles) {
  std::set<RunnerAttribute> shared((*profiles.begin())->begin(), (*profiles.begin())->end());
  for (const RunnerProfile* profile : profiles) {
    const std::set<RunnerAttribute> attributes(profile->begin(), profile->end());
    std::erase_if(shared, [&attributes](const RunnerAttribute& attribute) { return !attributes.contains(attribute); });
  }
  return shared;
}

std::string describe_profile(const RunnerProfile& profile, const std::set<RunnerAttribute>& shared) {
  return join_attributes(profile, [&shared](const RunnerAttribute& attribute) {
    return !attribute.is_minor || !shared.contains(attribute);
  });
}

std::string describe_difference(const RunnerProfile& profile, const std::set<RunnerAttribute>& shared) {
  return join_attributes(profile, [&shared](const RunnerAttribute& attribute) { return !shared.contains(attribute); });
}

FleetSide::FleetSide(const Fleet& compared, RunnerProfiles& profiles, Budget& budget)
    : fleet(compared), budget_(budget), is_drain_reported_(fleet.pools.size()) {
  for (const Pool& pool : fleet.pools) profiles_.add_row(&*profiles.insert(make_runner_profile(fleet, pool)).first);
}

std::vector<std::string_view> FleetSide::get_labels(ClassId runners) const {
  std::vector<std::string_view> names;
  for (const auto& label : fleet.get_pool(runners).labels) names.push_back(fleet.labels[label.value].name);
  for (const LabelId label : fleet.classes[runners].labels) names.push_back(fleet.labels[label].name);
  budget_.consume_work(names.size() * cost::match);
  sort_unique(names);
  return names;
}

std::optional<DrainReason> FleetSide::get_drain(ClassId runners) const {
  const std::optional<DrainId> drain = fleet.classes[runners].drain;
  if (!drain) return std::nullopt;
  return DrainReason{fleet.drains[*drain].reason, fleet.drains[*drain].until};
}

std::optional<Count> FleetSide::get_runner_count(ClassId runners) const {
  const RunnerClass& runner_class = fleet.classes[runners];
  return !runner_class.drain || fleet.get_pool(runners).nodes || is_drain_reported_[runner_class.pool]
             ? runner_class.size
             : 0;
}

}  // namespace fleetc
