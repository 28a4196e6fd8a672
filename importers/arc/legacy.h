// ARC's legacy kinds: a `RunnerDeployment` or `RunnerSet`, and the `HorizontalRunnerAutoscaler` that scales it.
#pragma once

#include <optional>
#include <set>

#include "importers/arc/manifests.h"

namespace fleetc::arc {

class LegacyRunners {
 public:
  explicit LegacyRunners(Manifests& manifests);

  static bool is_runner_object(const ManifestDocument& document);
  // Returns nothing, after reporting an error, if the name of the object is unknown.
  std::optional<ImportedPool> convert_to_pool(const ManifestDocument& document);
  // Call it after the last `convert_to_pool`.
  void report_unused_autoscalers();

 private:
  const ConfigValue& find_autoscaler(const ManifestDocument& runners);

  Manifests& manifests_;
  DocumentIndex for_deployments_;
  DocumentIndex for_sets_;
  std::set<const ConfigValue*> used_;
  const ConfigValue* templated_target_ = nullptr;
};

}  // namespace fleetc::arc
