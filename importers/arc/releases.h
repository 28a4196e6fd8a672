// Finds the Helm releases of the scale set chart that a document defines, with the values that Helm would receive.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "importers/arc/manifests.h"

namespace fleetc::arc {

struct Release {
  ConfigValue values;
  OptionalField<std::string> name;  // May contain a template placeholder.
  ConfigValue chart_version;
  // Whether a deployment tool specifies all values. A plain file may be combined with other files and `--set`.
  bool is_complete = true;
  // Whether a post-renderer or a copy of the chart may render another pod than the published chart does.
  bool is_customized = false;
  // Replaces `values` if one file contains them all, which avoids copying each plain file.
  const ConfigValue* only_file = nullptr;

  void merge_values(ConfigValue overrides, Context& context);
  // Replaces the value at a path, as `--set` does.
  void set_value(std::string_view path, ConfigValue value, Budget& budget);
};

// A copy of the chart may have any name, and may still list the original as a dependency.
bool has_chart_copy(const Path& directory, const Manifests& manifests);
// Returns whether `values` has a key that only the scale set chart accepts.
bool has_scale_set_keys(const ConfigValue& values);

// Loads a values file of a release. Warns and returns an unknown value if `path` is not in the project.
ConfigValue load_release_values(const std::optional<Path>& path, const ConfigValue& reference, Manifests& manifests);

// A glob may match releases of other charts, whose values files and errors must be ignored.
bool may_define_scale_sets(const ConfigValue& chart, const std::optional<Path>& directory,
                           const ConfigValue& inline_values, Manifests& manifests);
// Adds the scale sets of `release`, whose chart is the scale set chart or depends on it. `chart` is its name, and
// `directory` is its location if it is in the project.
void add_scale_sets(Release release, const ConfigValue& chart, const std::optional<Path>& directory,
                    Manifests& manifests, std::vector<Release>& releases);

std::vector<Release> read_flux_releases(const ManifestDocument& helm_release, Manifests& manifests);
std::vector<Release> read_argo_releases(const ManifestDocument& application, Manifests& manifests);
std::vector<Release> read_kustomize_releases(const ManifestDocument& kustomization, Manifests& manifests);
// For the values of a chart that depends on the scale set chart. Returns nothing for any other values.
std::optional<std::vector<Release>> read_parent_chart_releases(const ManifestDocument& values, Manifests& manifests);

}  // namespace fleetc::arc
