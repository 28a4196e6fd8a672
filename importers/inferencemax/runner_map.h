// The content of a runner map: the nodes of each label, and the hardware of each cluster.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/plugin/format.h"
#include "fleetc/fleet.h"
#include "importers/inferencemax/conventions.h"

namespace fleetc {

// The fields of an `emit inferencemax`. Labels are in ascending order.
struct MapFields {
  MapLayout layout = MapLayout::Labels;
  std::vector<LabelId> except;
  Located<std::vector<LabelId>> hardware;
  std::vector<LabelId> no_hardware;
  std::vector<std::string> order;
};

struct RunnerMap {
  struct Members {
    LabelId label;
    NodeSet in_service;                    // If empty, the label is written only as a comment.
    std::vector<Fleet::Segment> segments;  // All its nodes in declaration order, drained ones too.
    bool needs_hardware = false;           // Removing its hardware entry is treated as unintended.
  };
  struct HardwareEntry {
    LabelId label;
    Memory memory;
    Count gpus = 0;
  };
  // The values that the fleet owns in the record of one `cluster:` label. The file's value stays where one is unknown.
  struct ClusterHardware {
    LabelId label;  // The record's key is its name without `cluster_prefix`.
    std::optional<Count> gpus = {};
    std::optional<Memory> memory = {};
    std::optional<Arch> arch = {};  // `format_cluster_arch` has a name for it.
    bool record_has_memory = false;
  };

  MapLayout layout = MapLayout::Labels;
  std::vector<Members> labels;
  std::vector<HardwareEntry> hardware;    // Only in the `labels` layout.
  std::vector<ClusterHardware> clusters;  // Only in the `clusters` layout.
};

// Indexes a map's `labels` or `hardware` by the label's name, exactly as it is written.
template <class Entry>
std::unordered_map<std::string_view, const Entry*> index_by_label(const std::vector<Entry>& entries,
                                                                  const Fleet& fleet) {
  std::unordered_map<std::string_view, const Entry*> found;
  for (const Entry& entry : entries) found.emplace(fleet.labels[entry.label].name, &entry);
  return found;
}

// The part of an `emit inferencemax` that the audit reads.
class PlannedMap : public Emitter {
 public:
  // Returns null if `emit` has another format.
  static const PlannedMap* find_for_emit(const Emit& emit) {
    return dynamic_cast<const PlannedMap*>(emit.emitter.get());
  }

  MapFields fields;
  RunnerMap map;
};

}  // namespace fleetc
