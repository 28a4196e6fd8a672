#include "fleetc/fleet.h"

#include <algorithm>
#include <utility>

#include "compiler/model/descriptions.h"
#include "compiler/model/packing.h"
#include "compiler/model/pods.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

void append_part(std::string& text, std::string_view separator, std::string_view part) {
  if (!part.empty()) text.append(text.empty() ? "" : separator).append(part);
}

}  // namespace

std::optional<Count> Pool::size() const {
  if (nodes) return nodes->value.size();
  if (max) return max->value;
  if (hosts && !slots) return multiply_checked(hosts->value, count_runners_per_machine(*this));
  return std::nullopt;
}

std::string_view to_string(FailureDomain domain) { return failure_domain_names.at(std::to_underlying(domain)); }

std::string_view to_string(ContainerSupport support) { return container_support_names.at(std::to_underlying(support)); }

std::string_view to_string(Market market) { return market_names.at(std::to_underlying(market)); }

const Fleet::Segment& Fleet::find_segment(NodeId node) const {
  return *std::ranges::upper_bound(segments, node, {}, [](const Segment& segment) { return segment.nodes.last; });
}

NodeSet Fleet::collect_nodes(std::span<const ClassId> runners) const {
  std::vector<NodeRange> ranges;
  for (const ClassId id : runners) ranges.append_range(classes[id].nodes);
  return normalize_ranges(std::move(ranges));
}

std::string Fleet::describe_runners(std::span<const ClassId> runners) const {
  std::vector<ClassId> sorted(runners.begin(), runners.end());
  sort_unique(sorted);
  std::vector<std::string> whole_pools;
  std::vector<ClassId> partial;
  for (auto first = sorted.begin(); first != sorted.end();) {
    const Pool& pool = get_pool(*first);
    const auto last = std::lower_bound(first, sorted.end(), pool.classes.last);
    if (last - first == pool.classes.size()) {
      whole_pools.push_back(quote_code(pool.name));
    } else {
      partial.insert(partial.end(), first, last);
    }
    first = last;
  }
  std::string text =
      whole_pools.empty() ? "" : (whole_pools.size() == 1 ? "pool " : "pools ") + format_list(whole_pools);
  if (!partial.empty()) text += (text.empty() ? "" : ", with ") + nodes.describe_nodes(collect_nodes(partial));
  return text;
}

Hardware compute_runner_hardware(const Fleet& fleet, const Pool& pool) {
  Hardware hardware = pool.machine ? fleet.machines[pool.machine->value].hardware : Hardware();
  if (const Fraction slice = pool.slice.value; slice != 1 && !pool.slots) {
    if (hardware.cpus) hardware.cpus = (*hardware.cpus * slice).floor();
    if (hardware.memory) hardware.memory = Memory{(hardware.memory->mib * slice).floor()};
    if (hardware.gpus) hardware.gpus = (*hardware.gpus * slice).floor();
    for (Device& device : hardware.devices) device.count = (device.count * slice).floor();
    std::erase_if(hardware.devices, [](const Device& device) { return device.count == 0; });
  }
  if (pool.kubernetes) remove_unrequested_resources(pool, hardware);
  apply_declared_devices(pool, hardware);
  if (pool.declared_cpus) hardware.cpus = pool.declared_cpus->value.floor();
  if (pool.declared_memory) hardware.memory = pool.declared_memory->value;
  hardware.disk = get_optional_value(pool.declared_disk);
  if (pool.arch && !pool.slots) hardware.arch = pool.arch;
  return hardware;
}

std::string describe(const Fleet& fleet, const Hardware& hardware) {
  std::string text;
  if (hardware.cpus) append_part(text, ", ", format_count(*hardware.cpus, "CPU"));
  if (hardware.memory) append_part(text, ", ", format_rounded(*hardware.memory));
  if (hardware.disk) append_part(text, ", ", format_rounded(*hardware.disk) + " disk");
  if (hardware.gpus.value_or(0) == 0) return text;
  append_part(text, ", ",
              hardware.accelerator ? to_string(*hardware.gpus) + " x " + fleet.accelerators[*hardware.accelerator].name
                                   : format_gpus(*hardware.gpus));
  return text;
}

std::string describe(const Fleet& fleet, const Pool& pool) {
  std::string text;
  if (pool.os) append_part(text, "", to_string(*pool.os));
  if (pool.hardware.arch) append_part(text, " ", to_string(*pool.hardware.arch));
  if (!pool.variants.empty() || (pool.machine && fleet.machines[pool.machine->value].from_library)) {
    const bool is_shared = pool.slice.value != 1 && !pool.slots;
    if (is_shared) append_part(text, ", ", to_string(pool.slice.value));
    append_part(text, is_shared ? " of " : ", ", describe_machines(fleet, pool));
  }
  append_part(text, ": ", describe(fleet, pool.hardware));
  return text;
}

std::string_view get_cloud(const Fleet& fleet, const Pool& pool) {
  if (pool.site && !fleet.sites[pool.site->value].cloud.empty()) return fleet.sites[pool.site->value].cloud;
  if (!pool.machine) return {};
  const std::string_view cloud = fleet.machines[pool.machine->value].cloud;
  const auto is_in_cloud = [&](const Pool& variant) {
    return equals_ignoring_case(fleet.machines[variant.machine->value].cloud, cloud);
  };
  return std::ranges::all_of(pool.get_variants(), is_in_cloud) ? cloud : std::string_view();
}

const SourceLocation& get_label_location(const Fleet& fleet, const Pool& pool, LabelId label) {
  const auto entry = std::ranges::lower_bound(pool.labels, label, {}, &Located<LabelId>::value);
  return entry != pool.labels.end() && entry->value == label ? entry->location : fleet.labels[label].location;
}

std::vector<std::string_view> get_default_labels(const Pool& pool) {
  if (!pool.default_labels) return {};
  std::vector<std::string_view> labels = {"self-hosted"};
  if (pool.os) labels.push_back(to_string(*pool.os));
  if (pool.arch) labels.push_back(to_string(*pool.arch));
  return labels;
}

bool is_default_label(std::string_view label) {
  return equals_ignoring_case(label, "self-hosted") || parse_os(label) || parse_arch(label);
}

}  // namespace fleetc
