// Resolves a job's query as RunsOn does.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "compiler/routing/provider.h"
#include "fleetc/routing.h"
#include "importers/runs_on/config.h"

namespace fleetc::runs_on {

std::shared_ptr<const Provider> make_provider(Config config);

// Finds the EC2 instance types that match a query, and the properties that they share.

struct InstanceMatch {
  NonFleetRunner runner;  // Its name is unset.
  // The query names families, but no library type in them satisfies its other settings.
  bool has_no_match = false;
  std::vector<std::string> unknown_families;  // Families that have no type in the library.
};

// Loads only the families that queries name, and caches the result for each list of families. Thread-safe.
class InstanceFinder {
 public:
  // Ignores a setting that contains a placeholder.
  InstanceMatch find_instances(const Settings& settings, const Platform& platform, Budget& budget) const;

 private:
  const Fleet& load_library(const std::vector<std::string>& patterns, Budget& budget) const;

  mutable std::mutex mutex_;
  mutable std::map<std::vector<std::string>, Fleet> libraries_;
};

}  // namespace fleetc::runs_on
