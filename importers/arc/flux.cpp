// A Flux `HelmRelease`.
#include <fmt/format.h>

#include <array>

#include "importers/arc/chart.h"
#include "importers/arc/releases.h"

namespace fleetc::arc {
namespace {

OptionalField<std::string> get_flux_release_name(const ManifestDocument& object) {
  if (const ConfigValue& name = object.get_at_path("spec.releaseName"); !name.is_unset())
    return name.get_located_text();
  const ConfigValue& name = object.get_at_path("metadata.name");
  if (!name.has_text()) return std::nullopt;
  const ConfigValue& target = object.get_at_path("spec.targetNamespace");
  if (target.is_unset()) return name.get_located_text();
  return Located<std::string>{fmt::format("{}-{}", target.text, name.text), name.span};
}

// Returns the `OCIRepository` that `chartRef` names, or an absent value if the files do not have exactly one.
const ConfigValue& find_chart_source(const ManifestDocument& object, Manifests& manifests) {
  const ConfigValue& reference = object.get_at_path("spec.chartRef");
  if (reference.is_absent() || reference["kind"].text == "HelmChart") return ConfigValue::get_absent();
  const auto sources = manifests.chart_sources.find_nearest_documents(
      reference["name"].text, object, manifests.context.budget, reference["namespace"].text);
  return sources.size() == 1 ? *sources.front().root : ConfigValue::get_absent();
}

// A digest overrides the other references and reveals no version. Flux ignores `version` for a git or bucket source.
const ConfigValue& find_chart_version(const ManifestDocument& object, Manifests& manifests) {
  const ConfigValue& reference = find_chart_source(object, manifests).get_at_path("spec.ref");
  if (reference.is_map() && reference["digest"].is_unset()) return reference["semver"].value_or(reference["tag"]);
  const ConfigValue& chart = object.get_at_path("spec.chart.spec");
  const std::string_view kind = chart.get_at_path("sourceRef.kind").text;
  return kind == "GitRepository" || kind == "Bucket" ? ConfigValue::get_absent() : chart["version"];
}

// `chartRef` names a source object, whose own name is arbitrary but whose URL ends with the chart's name. Returns an
// absent value if the chart must be inferred from the values.
const ConfigValue& find_flux_chart(const ManifestDocument& object, Manifests& manifests) {
  const ConfigValue& reference = object.get_at_path("spec.chartRef.name");
  if (reference.is_absent()) return object.get_at_path("spec.chart.spec.chart");
  if (has_scale_set_keys(object.get_at_path("spec.values"))) return ConfigValue::get_absent();
  if (const ConfigValue& source = find_chart_source(object, manifests); source.is_map())
    return source.get_at_path("spec.url");
  // If no values are available, only the name of the reference can identify the chart.
  return reference.text == scale_set_chart && object.get_at_path("spec.values").is_absent() &&
                 object.get_at_path("spec.valuesFrom").is_list()
             ? reference
             : ConfigValue::get_absent();
}

// In increasing precedence: `valuesFrom` entries without `targetPath`, `values`, entries with `targetPath`.
void add_flux_values(const ManifestDocument& object, Release& release, Manifests& manifests) {
  constexpr std::string_view unknown_reason = "it may come from `valuesFrom`";
  const ConfigValue& sources = object.get_at_path("spec.valuesFrom");
  if (sources.is_unknown()) release.merge_values(sources, manifests.context);
  for (const ConfigValue& source : sources.get_items()) {
    if (!source["targetPath"].is_unset()) continue;
    const std::string_view key = source["valuesKey"].is_unset() ? "values.yaml" : source["valuesKey"].text;
    std::optional<ConfigValue> values;
    if (source["kind"].text == "ConfigMap") values = manifests.read_config_map_entry(source["name"], key, object);
    const Span span = source["name"].value_or(source).span;
    release.merge_values(values ? std::move(*values) : ConfigValue::make_unknown(span, unknown_reason),
                         manifests.context);
  }
  release.merge_values(object.get_at_path("spec.values"), manifests.context);
  for (const ConfigValue& source : sources.get_items()) {
    const ConfigValue& path = source["targetPath"];
    release.set_value(path.text, ConfigValue::make_unknown(path.span, "it comes from `valuesFrom`"),
                      manifests.context.budget);
  }
}

// A post-renderer patches the chart's output. It is not applied here, so each value that it names becomes unknown.
void invalidate_patched_values(const ConfigValue& renderers, Release& release, Budget& budget) {
  constexpr auto paths_by_keyword = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"maxRunners", "maxRunners"},
      {"minRunners", "minRunners"},
      {"runnerGroup", "runnerGroup"},
      {"runnerScaleSetName", "runnerScaleSetName"},
      {"runnerScaleSetLabels", "scaleSetLabels"},
      {"githubConfigUrl", "githubConfigUrl"},
      {"nodeSelector", "template.spec.nodeSelector"},
      {"resources", "template.spec.containers"},
  });
  for (const ConfigValue& renderer : renderers.get_items()) {
    release.is_customized = true;
    for (const ConfigValue& entry : renderer.get_at_path("kustomize.patches").get_items()) {
      const ConfigValue& patch = entry["patch"];
      for (const auto& [word, path] : paths_by_keyword) {
        if (patch.text.contains(word))
          release.set_value(path, ConfigValue::make_unknown(patch.span, "a post-renderer may change it"), budget);
      }
    }
  }
}

}  // namespace

std::vector<Release> read_flux_releases(const ManifestDocument& helm_release, Manifests& manifests) {
  std::vector<Release> found;
  const ConfigValue& spec = helm_release.get_at_path("spec");
  if (spec["chart"].is_absent() && spec["chartRef"].is_absent() &&
      spec.get_at_path("values.githubConfigUrl").is_absent()) {
    if (has_scale_set_keys(spec["values"])) {
      manifests.report_skipped_patch(spec["values"]);
    }
    return found;
  }
  const ConfigValue& chart = find_flux_chart(helm_release, manifests);
  const std::optional<Path> directory = spec.get_at_path("chart.spec.sourceRef.kind").text == "GitRepository"
                                            ? manifests.resolve_from_root(chart.text, helm_release)
                                            : std::nullopt;
  if (!chart.is_absent() && !chart.is_unknown() && !may_define_scale_sets(chart, directory, spec["values"], manifests))
    return found;
  Release release{.name = get_flux_release_name(helm_release),
                  .chart_version = find_chart_version(helm_release, manifests)};
  for (const ConfigValue& file : spec.get_at_path("chart.spec.valuesFiles").get_items()) {
    if (!directory && file.text == "values.yaml") continue;  // These are the published chart's own defaults.
    release.merge_values(load_release_values(manifests.resolve_from_root(file.text, helm_release), file, manifests),
                         manifests.context);
  }
  add_flux_values(helm_release, release, manifests);
  add_scale_sets(std::move(release), chart, directory, manifests, found);
  for (Release& set : found) invalidate_patched_values(spec["postRenderers"], set, manifests.context.budget);
  return found;
}

}  // namespace fleetc::arc
