// An InferenceMAX runner map in any layout.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/plugin/imported_fleet.h"
#include "fleetc/context.h"
#include "fleetc/fleet.h"
#include "importers/inferencemax/conventions.h"
#include "support/yaml.h"

namespace fleetc {

struct RunnerMapFile {
  struct HardwareEntry {
    const YamlEntry* yaml_entry = nullptr;  // Its key need not be a label.
    Memory memory;
    Count gpus = 0;
  };
  // Launcher settings in the record are not validated.
  struct ClusterRecord {
    const YamlEntry* yaml_entry = nullptr;  // Its key is the cluster's label without `cluster_prefix`.
    Count gpus = 0;
    std::optional<Memory> memory;
    Arch arch = Arch::X64;
  };

  YamlDocument document;
  MapLayout layout = MapLayout::Flat;
  std::span<const YamlEntry> labels;  // Each value is a list of one or more names, which may repeat.
  std::vector<HardwareEntry> hardware;
  std::vector<ClusterRecord> clusters;
};

// Infers the layout from the top-level keys of `root`.
MapLayout detect_map_layout(const YamlNode& root);

// Returns nothing after it reports what InferenceMAX would reject. Numeric names are read as strings.
std::optional<RunnerMapFile> read_runner_map(FileId file, Context& context);

// Generates the `emit` that reproduces an imported runner map exactly.
// `imported` must contain `map` and be finalized. Warns if no `emit` can reproduce `map`.
void declare_map_emit(const RunnerMapFile& map, const ImportedFleet& imported, std::string_view path, FleetText& text,
                      Context& context);

}  // namespace fleetc
