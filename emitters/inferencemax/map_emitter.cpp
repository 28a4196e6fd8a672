#include "emitters/inferencemax/map_emitter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fleetc {

void MapEmitter::plan_output(const Emit& emit, const Fleet& fleet, CompileContext& context) {
  map = plan_runner_map(fleet, emit, fields, context);
  if (map.layout == MapLayout::Clusters) plan_cluster_hardware(fleet, fields, map, context.diagnostics);
  check_cluster_records(emit, fleet, map, context);
  path_ = emit.path.value;
  ownership_ = {map.layout, build_cluster_records(fleet, map)};
  for (const RunnerMap::Members& members : map.labels) {
    const std::string& label = fleet.labels[members.label].name;
    if (members.needs_hardware) ownership_.labels_without_hardware.insert(label);
    if (members.in_service.empty()) ownership_.drained_labels.insert(label);
  }
  for (const RunnerMap::HardwareEntry& entry : map.hardware) {
    ownership_.labels_without_hardware.erase(fleet.labels[entry.label].name);
  }
}

std::vector<Output> MapEmitter::render_files(const Emit& emit, const Fleet& fleet, std::string_view header,
                                             CompileContext& context) const {
  std::vector<Output> outputs;
  outputs.push_back({emit.path.value, write_runner_map(map, fields, emit, fleet, header, context)});
  return outputs;
}

// Under `--out`, the launcher settings are copied from the map at `path_`, so they replace those of `file` too.
std::optional<OutputContent> MapEmitter::read_content(const Output& output, FileId file, Context& context) const {
  return read_map_content(file, ownership_, output.path != path_, context);
}

EmitSummary MapEmitter::get_summary(const Fleet& fleet) const {
  EmitSummary summary{.excluded_labels = fields.except};
  if (fields.layout != MapLayout::Labels) summary.settings.emplace_back(get_layout_name(fields.layout));
  for (const RunnerMap::HardwareEntry& entry : map.hardware) {
    summary.declarations.push_back({"hardware entry " + fleet.labels[entry.label].name,
                                    fmt::format("{}, {}", to_string(entry.memory), format_gpus(entry.gpus))});
  }
  for (const RunnerMap::ClusterHardware& cluster : map.clusters) {
    std::vector<std::string> values;
    if (cluster.memory) values.push_back(to_string(*cluster.memory));
    if (cluster.gpus) values.push_back(format_gpus(*cluster.gpus));
    if (cluster.arch) values.emplace_back(format_cluster_arch(*cluster.arch));
    if (values.empty()) continue;
    summary.declarations.push_back(
        {"cluster record " + fleet.labels[cluster.label].name, fmt::format("{}", fmt::join(values, ", "))});
  }
  return summary;
}

}  // namespace fleetc
