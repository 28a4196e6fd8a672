// The parts of `emit inferencemax`: its content reader, writer, cluster record checks and emitter.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "compiler/output/yaml/data.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/output_content.h"
#include "compiler/plugin/yaml_ownership.h"
#include "fleetc/compile_context.h"
#include "fleetc/context.h"
#include "importers/inferencemax/conventions.h"
#include "importers/inferencemax/runner_map.h"

namespace fleetc {

// The layout-independent content of one version of a runner map.

// What one emit owns in its file.
struct MapOwnership {
  MapLayout layout = MapLayout::Labels;
  YamlData cluster_records;  // From `build_cluster_records`.
  // The labels that stay in the map and need a hardware entry, but for which the fleet provides none.
  std::unordered_set<std::string> labels_without_hardware;
  std::unordered_set<std::string> drained_labels;  // Those with no node in service.
};

// With `includes_settings`, the content also has the launcher settings of the `clusters` layout.
std::optional<OutputContent> read_map_content(FileId file, const MapOwnership& ownership, bool includes_settings,
                                              Context& context);

// Renders a runner map, based on the existing file at the emit's path.

// The `clusters` layout owns the comments of `labels`. The other layouts own the whole file.
OwnedPath get_owned_path(MapLayout layout);

// The `clusters` section, with the values that the fleet owns in each record.
YamlData build_cluster_records(const Fleet& fleet, const RunnerMap& map);

// The result must not be written if an error was reported.
std::string write_runner_map(const RunnerMap& map, const MapFields& fields, const Emit& emit, const Fleet& fleet,
                             std::string_view header, CompileContext& context);

// The `clusters` layout: the values that the fleet owns in each cluster record, and InferenceMAX's rules that relate
// labels to records.

// Fills `map.clusters` from the pools of each `cluster:` label in `map.labels`. Reports `hardware-conflict`.
void plan_cluster_hardware(const Fleet& fleet, const MapFields& fields, RunnerMap& map, Diagnostics& diagnostics);

// Reads the file at `emit.path` and reports `cluster-invalid` if InferenceMAX would reject it with the labels of `map`,
// or if it has cluster records that `map.layout` would delete. Sets `ClusterHardware::record_has_memory`.
void check_cluster_records(const Emit& emit, const Fleet& fleet, RunnerMap& map, CompileContext& context);

// One `emit inferencemax`.

// Reports `hardware-conflict` and `hardware-unknown`.
RunnerMap plan_runner_map(const Fleet& fleet, const Emit& emit, const MapFields& fields, Context& context);

class MapEmitter final : public PlannedMap {
 public:
  void plan_output(const Emit& emit, const Fleet& fleet, CompileContext& context) override;
  std::vector<Output> render_files(const Emit& emit, const Fleet& fleet, std::string_view header,
                                   CompileContext& context) const override;
  std::optional<OutputContent> read_content(const Output& output, FileId file, Context& context) const override;
  EmitSummary get_summary(const Fleet& fleet) const override;

 private:
  Path path_;
  MapOwnership ownership_;
};

}  // namespace fleetc
