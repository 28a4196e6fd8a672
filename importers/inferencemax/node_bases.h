// InferenceMAX's conventions for nodes: a launch script for each base name, and one `cluster:` label for each node.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "importers/inferencemax/config_sizes.h"

namespace fleetc {

class NodeBases {
 public:
  // The conventions apply to the nodes of the runner maps and to those that can run a config. If the fleet emits no
  // map, they apply to all nodes.
  NodeBases(std::span<const ConfigGroup> groups, const Fleet& fleet, CompileContext& context);

  // Reports `launcher-missing` and `launcher-unused`.
  void check_launchers(const UnresolvedPath& directory);
  // Reports `cluster-missing` and `cluster-conflict`.
  void check_clusters();

 private:
  struct Base {
    std::vector<Fleet::Segment> segments;
    const ConfigGroup* group = nullptr;  // The first group that is routed to it.
  };

  void add_segment(const Fleet::Segment& segment, bool is_in_scope, const ConfigGroup* group);
  void report_missing_launcher(const std::string& name, const Base& base, const Path& script, bool broken_link);
  void check_base_clusters(const std::string& name, const Base& base);

  CompileContext& context_;
  const Fleet& fleet_;
  std::map<std::string, Base> bases_;  // Of all nodes; `segments` has only those to which the conventions apply.
};

}  // namespace fleetc
