#include "compiler/checks/match_groups.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "support/algorithms.h"

namespace fleetc {
namespace {

auto get_machine_traits(const Fleet& fleet, const Pool& pool) {
  const Hardware& hardware = pool.hardware;
  const bool has_estimated_pod_memory = pool.kubernetes && !pool.declared_memory && pool.machine &&
                                        fleet.machines[pool.machine->value].memory_is_estimate;
  const auto get_entry = [](const Device& device) {
    return std::pair<std::string_view, Count>(device.name, device.count);
  };
  return std::tuple(pool.machine.has_value(), hardware.cpus, hardware.memory, hardware.gpus, hardware.accelerator,
                    has_estimated_pod_memory, transform_to_vector(hardware.devices, get_entry));
}

// Returns every property of the pool that the requirement and demand checks read.
auto get_match_traits(const Fleet& fleet, const Match& match, Budget& budget) {
  const Pool& pool = fleet.get_pool(match.runners);
  for (const Pool& variant : pool.get_variants()) budget.consume_work(cost::match + variant.hardware.devices.size());
  const auto get_variant_traits = [&fleet](const Pool& variant) {
    return std::pair(variant.machine->value, get_machine_traits(fleet, variant));
  };
  return std::tuple(match.unknown, get_optional_value(pool.containers), pool.os, pool.arch, pool.hardware.arch,
                    pool.hardware.disk, pool.slots, pool.slots ? get_optional_value(pool.hosts) : std::nullopt,
                    get_machine_traits(fleet, pool), transform_to_vector(pool.variants, get_variant_traits));
}

}  // namespace

MatchGroups::MatchGroups(const Fleet& fleet, const Route& route, Budget& budget) : fleet_(fleet), budget_(budget) {
  std::map<decltype(get_match_traits(fleet, {}, budget)), std::size_t> indices;
  for (const Match& match : route.serving) {
    const auto [entry, is_new] = indices.try_emplace(get_match_traits(fleet, match, budget), groups.size());
    if (is_new) groups.push_back({&fleet.get_pool(match.runners), match.unknown, {}});
    groups[entry->second].runners.push_back(match.runners);
  }
  const auto get_support = [](const Group& group) { return get_optional_value(group.pool->containers); };
  const bool has_one_support = route.non_fleet_match == NonFleetMatch::None &&
                               std::ranges::adjacent_find(groups, std::not_equal_to(), get_support) == groups.end();
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& [pool, unknown, runners] = groups[i];
    if (pool->containers && (unknown.empty() || (unknown == "repository" && has_one_support)))
      by_container_support[pool->containers->value].push_back(i);
    // Whichever repository the job is in, one of the pools serves it.
    has_certain_match |= unknown.empty() || unknown == "repository";
    if (!unknown.empty()) {
      by_unknown_fact[unknown].push_back(i);
      continue;
    }
    if (pool->os) by_os[*pool->os].push_back(i);
    if (pool->arch) by_arch[*pool->arch].push_back(i);
    if (pool->hardware.gpus) (*pool->hardware.gpus > 0 ? with_gpus : without_gpus).push_back(i);
  }
}

const std::string& MatchGroups::describe_pools(const Selection& selection) {
  budget_.consume_work(selection.size() * cost::step);
  const auto [description, is_new] = descriptions_.try_emplace(selection);
  if (is_new) {
    std::vector<ClassId> runners;
    for (const std::size_t i : selection) runners.append_range(groups[i].runners);
    budget_.consume_work(runners.size() * cost::match);
    description->second = fleet_.describe_runners(runners);
  }
  return description->second;
}

}  // namespace fleetc
