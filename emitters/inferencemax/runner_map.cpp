#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/output/emit.h"
#include "emitters/inferencemax/map_emitter.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::optional<Count> get_whole_gpu_count(const Hardware& hardware) {
  const Fraction gpus = hardware.gpus.value_or(0);
  return gpus.is_integer() && gpus > 0 ? std::optional(gpus.get_numerator()) : std::nullopt;
}

std::optional<RunnerMap::HardwareEntry> plan_hardware_entry(const Fleet& fleet, const MapFields& fields,
                                                            const RunnerMap::Members& members,
                                                            Diagnostics& diagnostics) {
  const Label& label = fleet.labels[members.label];
  const auto describe_pool = [](const Pool& pool) {
    return fmt::format("pool {} has {} and {}", quote_code(pool.name), to_string(*pool.hardware.memory),
                       format_gpus(*pool.hardware.gpus));
  };
  const Pool* known = nullptr;
  const Pool* unknown = nullptr;
  for (const Fleet::Segment& segment : members.segments) {
    const Pool& pool = fleet.get_pool(segment.runners);
    if (!pool.hardware.memory || !get_whole_gpu_count(pool.hardware)) {
      unknown = unknown == nullptr ? &pool : unknown;
    } else if (known == nullptr) {
      known = &pool;
    } else if (known->hardware.memory != pool.hardware.memory || known->hardware.gpus != pool.hardware.gpus) {
      diagnostics
          .add_diagnostic(
              Code::HardwareConflict, label.location, label.name,
              fmt::format("the nodes of {} differ, so one hardware entry cannot describe them", quote_code(label.name)))
          .add_note(describe_pool(*known), known->location.span)
          .add_note(describe_pool(pool), pool.location.span)
          .set_help("give each kind of machine a label of its own, or correct the machine that is wrong");
      return std::nullopt;
    }
  }
  if (unknown != nullptr) {
    diagnostics
        .add_diagnostic(Code::HardwareUnknown, label.location, label.name,
                        known == nullptr
                            ? fmt::format("{} gets no hardware entry", quote_code(label.name))
                            : fmt::format("the hardware entry of {} is known to fit only some of its nodes",
                                          quote_code(label.name)))
        .add_note(fmt::format("pool {} has no known {}", quote_code(unknown->name),
                              unknown->hardware.memory ? "whole GPUs" : "memory"),
                  unknown->location.span)
        .add_note("the entry is asked for here", fields.hardware.location.span)
        .set_help(known == nullptr || !known->machine
                      ? "give the pool a `machine` with memory and GPUs"
                      : fmt::format("give the pool its `machine`; pool {} has {}", quote_code(known->name),
                                    quote_code(fleet.machines[known->machine->value].name)));
  }
  if (known == nullptr) return std::nullopt;
  return RunnerMap::HardwareEntry{members.label, *known->hardware.memory, *get_whole_gpu_count(known->hardware)};
}

void plan_hardware(const Fleet& fleet, const MapFields& fields, RunnerMap& map, Diagnostics& diagnostics) {
  for (RunnerMap::Members& members : map.labels) {
    if (std::ranges::binary_search(fields.no_hardware, members.label)) continue;
    const Label& label = fleet.labels[members.label];
    const bool is_requested = std::ranges::binary_search(fields.hardware.value, members.label);
    members.needs_hardware = is_requested || is_cluster_label(label.name);
    const auto is_known = [&fleet](const Fleet::Segment& segment) {
      const Hardware& hardware = fleet.get_pool(segment.runners).hardware;
      return hardware.memory && get_whole_gpu_count(hardware);
    };
    if (is_requested) {
      if (const auto entry = plan_hardware_entry(fleet, fields, members, diagnostics)) map.hardware.push_back(*entry);
    } else if (members.needs_hardware && std::ranges::all_of(members.segments, is_known)) {
      diagnostics
          .add_diagnostic(
              Code::HardwareUnknown, label.location, label.name,
              fmt::format("{} gets no hardware entry, although its hardware is known", quote_code(label.name)))
          .add_note("this list does not match it", fields.hardware.location.span)
          .set_help("add `cluster:*` to the emit's `hardware`");
    }
  }
}

// The labels that `order` names come first.
void sort_labels(const Fleet& fleet, std::span<const std::string> order, RunnerMap& map) {
  std::unordered_map<std::string_view, std::size_t> ranks;
  for (const std::string& name : order) ranks.try_emplace(name, ranks.size());
  std::ranges::stable_sort(map.labels, {}, [&](const RunnerMap::Members& members) {
    const auto rank = ranks.find(fleet.labels[members.label].name);
    return rank != ranks.end() ? rank->second : ranks.size();
  });
}

}  // namespace

RunnerMap plan_runner_map(const Fleet& fleet, const Emit& emit, const MapFields& fields, Context& context) {
  RunnerMap map{fields.layout};
  for (const auto& [id, carriers] : get_included_carriers(fleet, emit, context.budget)) {
    if (std::ranges::binary_search(fields.except, id)) continue;
    RunnerMap::Members members{id};
    for (const ClassId carrier : carriers) {
      const RunnerClass& runners = fleet.classes[carrier];
      context.budget.consume_work(runners.nodes.size() * cost::syntax_node);
      for (const NodeRange& range : runners.nodes) {
        members.segments.push_back({range, carrier});
        if (!runners.drain) members.in_service.push_back(range);
      }
    }
    if (members.segments.empty()) continue;
    std::ranges::sort(members.segments, {}, &Fleet::Segment::nodes);
    members.in_service = normalize_ranges(std::move(members.in_service));
    map.labels.push_back(std::move(members));
  }
  if (!fields.order.empty()) sort_labels(fleet, fields.order, map);
  if (fields.layout == MapLayout::Labels) plan_hardware(fleet, fields, map, context.diagnostics);
  return map;
}

}  // namespace fleetc
