// The values file that `emit arc { base = PATH }` names. Helm is given it before each generated file, whose
// `containers` replace those of the base and must therefore repeat them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "fleetc/project.h"
#include "importers/arc/pod_requests.h"
#include "importers/common/config_value.h"

namespace fleetc::arc {

struct BaseValues {
  const ConfigValue& get_containers() const { return root.get_at_path("template.spec.containers"); }
  const ConfigValue& get_runner() const;
  const ConfigValue& get_pod_spec() const { return root.get_at_path("template.spec"); }

  std::string display_path;
  // `root` refers to this copy of the file, because the compilation's own is redacted.
  Sources unredacted_sources;
  std::optional<YamlDocument> document;
  ConfigValue root;
  PodRequests requests;
};

// Returns null after it reports an error, such as a credential in a container. The values of the variables in
// `public_variables` are not tested for credentials.
std::unique_ptr<const BaseValues> load_base_values(const UnresolvedPath& path,
                                                   std::span<const std::string> public_variables,
                                                   const Project& project, Context& context);

}  // namespace fleetc::arc
