#include "importers/arc/reader.h"

#include <algorithm>
#include <array>
#include <set>

#include "grammar/syntax_text.h"
#include "importers/arc/chart.h"
#include "importers/arc/legacy.h"
#include "importers/arc/recognition.h"
#include "importers/arc/scale_set.h"
#include "importers/formats.h"
#include "support/algorithms.h"
#include "support/name_index.h"

namespace fleetc::arc {
namespace {

// An `ApplicationSet` is a template, so its sets have no names yet.
void report_application_set(const ManifestDocument& document, Manifests& manifests) {
  const ConfigValue& spec = document.get_at_path("spec.template.spec");
  const auto is_scale_set_chart = [](const ConfigValue& source) {
    return refers_to_chart(source["chart"].value_or(source["path"]).text, scale_set_chart) ||
           refers_to_chart(source["repoURL"].text, scale_set_chart);
  };
  if (!is_scale_set_chart(spec["source"]) && std::ranges::none_of(spec["sources"].get_items(), is_scale_set_chart))
    return;
  manifests.report_skipped_value(document.get_at_path("kind"),
                                 "the scale sets that this `ApplicationSet` makes are not read",
                                 "read their values files, or the Applications that it generates");
}

std::vector<Release> read_tool_releases(const ManifestDocument& document, Manifests& manifests) {
  if (document.has_kind("HelmRelease", "helm.toolkit.fluxcd.io/")) return read_flux_releases(document, manifests);
  if (document.has_kind("Application", "argoproj.io/")) return read_argo_releases(document, manifests);
  if (document.has_kind("ApplicationSet", "argoproj.io/")) report_application_set(document, manifests);
  return read_kustomize_releases(document, manifests);
}

bool is_rendered_set(const ManifestDocument& document) {
  return document.has_kind("AutoscalingRunnerSet", scale_set_group);
}

bool is_values_document(const ManifestDocument& document) {
  return !document.get_at_path("kind").has_text() && !document.get_at_path("apiVersion").has_text();
}

// Without this check, an ARC object with a missing or misspelled `kind` would be skipped silently.
void check_kind(const ManifestDocument& document, Manifests& manifests) {
  const ConfigValue& version = document.get_at_path("apiVersion");
  const ConfigValue& kind = document.get_at_path("kind");
  if (!version.text.starts_with(legacy_group) && !version.text.starts_with(scale_set_group)) return;
  if (std::ranges::contains(runner_kinds, kind.text)) return;
  if (kind.text == "Runner" && document.get_at_path("metadata.ownerReferences").is_absent()) {
    return manifests.report_skipped_value(kind, "a single `Runner` is not read", "declare its pool in the fleet");
  }
  const std::optional<std::string> suggestion =
      kind.text == "Runner" ? std::nullopt : suggest_name(kind.text, runner_kinds);
  if (!suggestion && kind.is_scalar()) return;
  add_suggestion(
      manifests.context.diagnostics
          .add_diagnostic(Code::BadValue, kind.value_or(version).span, "kind", "this object has none of ARC's kinds")
          .set_help("state its `kind`"),
      manifests.context.sources, kind.text, suggestion);
}

// If the URL is passed with `--set`, the values may contain only the pod template.
bool describes_scale_set(const ManifestDocument& values, const Manifests& manifests) {
  // The chart's own defaults leave the URL empty.
  const ConfigValue& url = values.get_at_path("githubConfigUrl");
  if (url.is_scalar() && url.text.empty() && has_chart_copy(values.get_directory(), manifests)) return false;
  return has_scale_set_keys(*values.root) || values.get_at_path("containerMode.type").is_scalar() ||
         values.get_at_path("template.spec.containers").find_named_item(runner_container).is_map();
}

// Returns the names of the rendered sets that have a URL. A set with such a name but no URL is a patch.
std::set<std::string_view> find_complete_sets(const Manifests& manifests) {
  std::set<std::string_view> names;
  for (const ManifestDocument& document : manifests.get_documents()) {
    if (is_rendered_set(document) && !document.get_at_path("spec.githubConfigUrl").is_absent())
      names.insert(document.get_at_path("metadata.name").text);
  }
  return names;
}

// Loads the `base` of the `read`, which the values of each plain file override.
ConfigValue load_read_base(Manifests& manifests) {
  const OptionalField<std::string> base = manifests.request.find_setting("base");
  if (!base) return {};
  const Span span = base->location.span;
  const Path directory = Path(manifests.context.sources[span.file].get_path()).parent_path();
  const std::optional<FileId> file = manifests.request.load_file(
      {base->value, directory.empty() ? std::filesystem::current_path() : directory, base->location});
  return file ? manifests.consume_values_file(manifests.context.sources[*file].get_path(), span).value_or(ConfigValue())
              : ConfigValue();
}

std::vector<Release> read_values_releases(const ManifestDocument& values, const ConfigValue& base,
                                          Manifests& manifests) {
  if (std::optional<std::vector<Release>> found = read_parent_chart_releases(values, manifests))
    return std::move(*found);
  std::vector<Release> found;
  if (describes_scale_set(values, manifests)) {
    Release& release =
        found.emplace_back(Release{.is_complete = false, .only_file = base.is_absent() ? values.root : nullptr});
    if (base.is_absent()) return found;
    manifests.context.budget.consume_work(base.compute_copy_cost(), values.root->span);
    release.merge_values(base, manifests.context);
    release.merge_values(*values.root, manifests.context);
    return found;
  }
  for (const ConfigValue& entry : values.root->get_entries()) {
    if (entry.has_anchor || !entry["githubConfigUrl"].has_text() || !entry.is_map()) continue;
    manifests.report_skipped_value(
        entry, "no `Chart.yaml` beside this file makes a scale set of these values, so they are not read",
        "read the file that passes them to Helm, or what `helm template` makes of them");
  }
  return found;
}

class ArcReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "ARC's Helm values or manifests"; }

  bool recognizes_file(const CandidateFile& sample) const override { return is_arc_file(sample); }

  std::span<const std::string_view> get_visible_keys() const override {
    static constexpr auto keys = std::to_array<std::string_view>({"additionalValuesFiles",
                                                                  "alias",
                                                                  "apiVersion",
                                                                  "beta.kubernetes.io/arch",
                                                                  "beta.kubernetes.io/instance-type",
                                                                  "beta.kubernetes.io/os",
                                                                  "chart",
                                                                  "cloud.google.com/gke-accelerator",
                                                                  "cloud.google.com/gke-preemptible",
                                                                  "cloud.google.com/gke-spot",
                                                                  "containerMode",
                                                                  "eks.amazonaws.com/capacityType",
                                                                  "enterprise",
                                                                  "githubConfigUrl",
                                                                  "group",
                                                                  "karpenter.sh/capacity-type",
                                                                  "kind",
                                                                  "kubernetes.azure.com/scalesetpriority",
                                                                  "kubernetes.io/arch",
                                                                  "kubernetes.io/os",
                                                                  "labels",
                                                                  "limits.*",
                                                                  "maxReplicas",
                                                                  "maxRunners",
                                                                  "minReplicas",
                                                                  "minRunners",
                                                                  "name",
                                                                  "namespace",
                                                                  "node.kubernetes.io/instance-type",
                                                                  "nvidia.com/gpu.product",
                                                                  "organization",
                                                                  "releaseName",
                                                                  "replicas",
                                                                  "repository",
                                                                  "requests.*",
                                                                  "runnerGroup",
                                                                  "runnerScaleSetLabels",
                                                                  "runnerScaleSetName",
                                                                  "scaleSetLabels",
                                                                  "semver",
                                                                  "tag",
                                                                  "targetPath",
                                                                  "targetRevision",
                                                                  "type",
                                                                  "valueFiles",
                                                                  "valuesFile",
                                                                  "version"});
    return keys;
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    Manifests manifests(request, context);
    const std::vector<ManifestDocument>& documents = manifests.get_documents();
    // A values file that another document references is not a separate set, so those documents are read first.
    auto releases =
        transform_to_vector(documents, [&](const auto& each) { return read_tool_releases(each, manifests); });
    const ConfigValue base = load_read_base(manifests);
    // In a chart's directory, the other values files consume `values.yaml` as their defaults.
    for (const bool is_default : {false, true}) {
      for (std::size_t i = 0; i < documents.size(); ++i) {
        const ConfigFile& file = *documents[i].file;
        if (file.path.native().ends_with("/values.yaml") != is_default || manifests.is_consumed(file)) continue;
        if (is_values_document(documents[i]) && releases[i].empty())
          releases[i] = read_values_releases(documents[i], base, manifests);
      }
    }

    const std::size_t initial_pool_count = imported.pools.size();
    const auto add_pool = [&](std::optional<ImportedPool> pool) {
      if (pool) imported.pools.push_back(std::move(*pool));
    };
    LegacyRunners legacy(manifests);
    const std::set<std::string_view> complete_sets = find_complete_sets(manifests);
    for (std::size_t i = 0; i < documents.size(); ++i) {
      const ManifestDocument& document = documents[i];
      for (const Release& release : releases[i]) add_pool(convert_release(release, document, manifests));
      check_kind(document, manifests);
      if (is_rendered_set(document)) {
        if (document.get_at_path("spec.githubConfigUrl").is_absent() &&
            complete_sets.contains(document.get_at_path("metadata.name").text)) {
          manifests.report_skipped_patch(document.get_at_path("kind"));
        } else {
          add_pool(convert_rendered_set(document, manifests));
        }
      }
      if (LegacyRunners::is_runner_object(document)) add_pool(legacy.convert_to_pool(document));
    }
    legacy.report_unused_autoscalers();
    if (imported.pools.size() == initial_pool_count) manifests.files.report_suppressed_errors();
  }
};

}  // namespace

const Reader& get_reader() {
  static const ArcReader instance;
  return instance;
}

}  // namespace fleetc::arc

fleetc::Format fleetc::make_arc_format() {
  return {
      .name = "arc",
      .read = {{"Takes a pool from each scale set or runner deployment of ARC",
                {{"name", Type::Text, "The Helm release name, where the file gives the set no name"},
                 {"base", Type::FilePath, "A values file that Helm is given before each of the plain values files"}}}},
      .reader = &arc::get_reader()};
}
