#include "importers/arc/releases.h"

#include <fmt/format.h>

#include <algorithm>

#include "importers/arc/chart.h"
#include "importers/common/config_fields.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// Returns the dependencies on the scale set chart in the `Chart.yaml` of `directory`.
std::vector<const ConfigValue*> find_chart_dependencies(const Path& directory, Span reference_span,
                                                        Manifests& manifests) {
  std::vector<const ConfigValue*> releases;
  const ConfigFile* chart = manifests.files.load_file(directory / "Chart.yaml", reference_span);
  if (chart == nullptr || has_chart_copy(directory, manifests)) return releases;
  for (const ConfigValue& dependency : chart->get_root()["dependencies"].get_items()) {
    if (dependency["name"].text == scale_set_chart) releases.push_back(&dependency);
  }
  return releases;
}

// A `condition` lists paths into `values`. The first that has a Boolean value determines the result.
const ConfigValue& evaluate_condition(const ConfigValue& dependency, const ConfigValue& values) {
  for (const std::string_view path : split_text(dependency["condition"].text, ',')) {
    const ConfigValue& value = values.get_at_path(trim_whitespace(path));
    if (!path.empty() && (value.get_bool() || value.is_template())) return value;
  }
  return ConfigValue::get_absent();
}

void report_misplaced_keys(const ConfigValue& values, std::string_view dependency_key, Context& context) {
  for (const ConfigValue& entry : values.get_entries()) {
    if (!is_scale_set_key(entry.key) || entry.has_anchor || !values[dependency_key][entry.key].is_absent()) continue;
    report_ignored_entry(entry, fmt::format("{} does not reach the scale set from here", quote_code(entry.key)),
                         context)
        .set_help(fmt::format("move it under `{}`", dependency_key))
        .severity = values[dependency_key].is_unset() ? Severity::Error : Severity::Warning;
  }
}

// A subchart receives only the values under its name or alias.
void add_dependency(const Release& parent, std::string_view key, const ConfigValue& version, Context& context,
                    std::vector<Release>& releases) {
  report_misplaced_keys(parent.values, key, context);
  const ConfigValue& values = parent.values[key];
  if (values.is_unset() && has_scale_set_keys(parent.values)) return;
  context.budget.consume_work(values.compute_copy_cost(), values.span);
  Release& release = releases.emplace_back(Release{{}, parent.name, version, parent.is_complete});
  release.merge_values(values, context);
  if (!release.values.span.is_known()) release.values.span = parent.values.span;
}

void add_dependencies(const Release& parent, std::span<const ConfigValue* const> dependencies, Manifests& manifests,
                      std::vector<Release>& releases) {
  for (const ConfigValue* dependency : dependencies) {
    const ConfigValue& enabled = evaluate_condition(*dependency, parent.values);
    if (enabled.is_template()) {
      manifests.report_skipped_value(enabled, "a template decides whether this scale set exists, so it is not read",
                                     "read the file that is made from this one");
    } else if (enabled.get_bool().value_or(true)) {
      const std::string_view key = (*dependency)["alias"].value_or((*dependency)["name"]).text;
      add_dependency(parent, key, (*dependency)["version"], manifests.context, releases);
    }
  }
}

// A chart's own `values.yaml` has the lowest precedence.
void add_chart_values(Release& release, const Path& directory, Span reference_span, Manifests& manifests) {
  std::optional<ConfigValue> defaults = manifests.consume_values_file(directory / "values.yaml", reference_span);
  if (!defaults) return;
  ConfigValue overrides = std::exchange(release.values, {});
  release.merge_values(std::move(*defaults), manifests.context);
  release.merge_values(std::move(overrides), manifests.context);
}

}  // namespace

void Release::merge_values(ConfigValue overrides, Context& context) {
  if (overrides.is_map() || overrides.is_unknown()) {
    values.merge_overrides(std::move(overrides));
  } else if (!overrides.is_unset()) {
    report_invalid_value(overrides, "a mapping of Helm values", context)
        .set_help("write keys such as `maxRunners` in it");
  }
}

void Release::set_value(std::string_view path, ConfigValue value, Budget& budget) {
  if (path.empty()) return;
  ConfigValue& old = values.get_or_create_path(path, value.span, budget);
  value.key = old.key;
  value.key_span = value.span;
  old = std::move(value);
}

bool has_chart_copy(const Path& directory, const Manifests& manifests) {
  const Project& project = *manifests.request.project;
  const Path file = directory / "templates" / "autoscalingrunnerset.yaml";
  return !project.find_path_violation(file) && project.get_files().get_kind(file) == FileKind::File;
}

bool has_scale_set_keys(const ConfigValue& values) {
  return std::ranges::any_of(values.get_entries(), is_scale_set_key, &ConfigValue::key);
}

bool may_define_scale_sets(const ConfigValue& chart, const std::optional<Path>& directory,
                           const ConfigValue& inline_values, Manifests& manifests) {
  return refers_to_chart(chart.text, scale_set_chart) || refers_to_chart(chart.text, experimental_chart) ||
         has_scale_set_keys(inline_values) || inline_values[scale_set_chart].is_map() ||
         mentions_scale_set_key(inline_values.text) ||
         (directory && (has_chart_copy(*directory, manifests) ||
                        !find_chart_dependencies(*directory, chart.span, manifests).empty()));
}

void add_scale_sets(Release release, const ConfigValue& chart, const std::optional<Path>& directory,
                    Manifests& manifests, std::vector<Release>& releases) {
  const auto dependencies =
      directory ? find_chart_dependencies(*directory, chart.span, manifests) : std::vector<const ConfigValue*>();
  const bool is_named = refers_to_chart(chart.text, scale_set_chart);
  const bool is_copy = directory && has_chart_copy(*directory, manifests);
  if (directory && (is_named || is_copy || !dependencies.empty()))
    add_chart_values(release, *directory, chart.span, manifests);
  if (!release.values.span.is_known()) release.values.span = chart.span;
  release.is_customized = is_copy;
  if (!dependencies.empty()) return add_dependencies(release, dependencies, manifests, releases);
  if (refers_to_chart(chart.text, controller_chart)) return;
  const ConfigValue& nested = release.values[scale_set_chart];
  if (is_named || ((is_copy || !chart.is_scalar()) && has_scale_set_keys(release.values))) {
    if (nested.is_map()) {
      report_ignored_entry(nested, "the chart takes its values at the top, and not under its name", manifests.context)
          .set_help("move them up by one level");
    }
    releases.push_back(std::move(release));
  } else if (nested.is_map()) {
    // The parent chart is unavailable, and may have values of its own.
    release.is_complete = false;
    if (nested["enabled"].get_bool().value_or(true))
      add_dependency(release, scale_set_chart, {}, manifests.context, releases);
  } else if (is_copy || has_scale_set_keys(release.values) || refers_to_chart(chart.text, experimental_chart)) {
    manifests.report_skipped_value(chart,
                                   fmt::format("this chart is not `{}`, so its runners are not read", scale_set_chart),
                                   "read what `helm template` makes of it, or declare its pool");
  }
}

std::vector<Release> read_kustomize_releases(const ManifestDocument& kustomization, Manifests& manifests) {
  std::vector<Release> releases;
  for (const ConfigValue& patch : kustomization.get_at_path("patches").get_items()) {
    if (mentions_scale_set_key(patch["patch"].text)) manifests.report_skipped_patch(patch["patch"]);
  }
  for (const ConfigValue& entry : kustomization.get_at_path("helmCharts").get_items()) {
    if (!refers_to_chart(entry["name"].text, scale_set_chart)) continue;
    Release release{.chart_version = entry["version"]};
    if (entry["releaseName"].has_text()) release.name = entry["releaseName"].get_located_text();
    const auto add_file = [&](const ConfigValue& path) {
      if (!path.has_text()) return;
      release.merge_values(load_release_values(kustomization.get_directory() / path.text, path, manifests),
                           manifests.context);
    };
    const bool file_wins = entry["valuesMerge"].text == "merge";
    if (!file_wins && entry["valuesMerge"].text != "replace") add_file(entry["valuesFile"]);
    release.merge_values(entry["valuesInline"], manifests.context);
    if (file_wins) add_file(entry["valuesFile"]);
    std::ranges::for_each(entry["additionalValuesFiles"].get_items(), add_file);
    add_scale_sets(std::move(release), entry["name"], std::nullopt, manifests, releases);
  }
  return releases;
}

ConfigValue load_release_values(const std::optional<Path>& path, const ConfigValue& reference, Manifests& manifests) {
  std::optional<ConfigValue> values = path ? manifests.consume_values_file(*path, reference.span) : std::nullopt;
  if (values) return std::move(*values);
  manifests.report_skipped_value(reference, "this values file is not in the repository, so what it sets is unknown",
                                 "correct the path, or state what the file sets with `amend`");
  return ConfigValue::make_unknown(reference.span, "this values file is not in the repository");
}

std::optional<std::vector<Release>> read_parent_chart_releases(const ManifestDocument& values, Manifests& manifests) {
  const ConfigValue& root = *values.root;
  const bool is_nested = std::ranges::any_of(root.get_entries(), has_scale_set_keys);
  if (!is_nested && !has_scale_set_keys(root)) return std::nullopt;
  const auto dependencies = find_chart_dependencies(values.get_directory(), root.span, manifests);
  if (dependencies.empty() && !root[scale_set_chart].is_map()) return std::nullopt;

  std::vector<Release> releases;
  Release release{.values = root, .is_complete = false};
  if (dependencies.empty()) {
    add_scale_sets(std::move(release), {.kind = ConfigValue::Kind::Scalar}, std::nullopt, manifests, releases);
    return releases;
  }
  if (values.file->path.filename() != "values.yaml")
    add_chart_values(release, values.get_directory(), root.span, manifests);
  add_dependencies(release, dependencies, manifests, releases);
  return releases;
}

}  // namespace fleetc::arc
