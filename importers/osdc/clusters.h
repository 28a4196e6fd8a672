// The settings outside a runner definition that decide which clusters run its scale set.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "importers/common/config_files.h"

namespace fleetc {

// A cluster that generates a scale set from a definition.
struct OsdcDeployment {
  std::string_view cluster;
  std::optional<Span> disabled_by = {};  // The setting that forces its `maxRunners` to 0.
};

// Reads `clusters.yaml` and the node pools of the OSDC directory that contains a definition.
class OsdcClusters {
 public:
  OsdcClusters(const ReadRequest& request, ConfigFiles& files, Context& context)
      : request_(request), files_(files), context_(context) {}

  // Returns the clusters of the request that deploy `runner`, which is defined in `file`. If no `clusters.yaml` lists
  // a cluster of the request, returns one deployment for its `cluster` setting.
  std::vector<OsdcDeployment> find_deployments(const Path& file, const ConfigValue& runner);

 private:
  // The location of each `exclude_regions` item, by instance type and region.
  using Exclusions = std::map<std::pair<std::string_view, std::string_view>, Span>;

  const Exclusions& load_exclusions(const Path& modules_directory);

  const ReadRequest& request_;
  ConfigFiles& files_;
  Context& context_;
  std::map<Path, Exclusions> exclusions_;
};

}  // namespace fleetc
