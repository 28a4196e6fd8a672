#include "importers/arc/manifests.h"

#include <algorithm>
#include <array>

#include "importers/arc/chart.h"
#include "importers/common/config_fields.h"

namespace fleetc::arc {
namespace {

constexpr auto arc_keywords =
    std::to_array<std::string_view>({"githubConfig", "runnerScaleSet", "scaleSetLabels", "maxRunners", "minRunners",
                                     scale_set_chart, "AutoscalingRunnerSet", legacy_group});

std::ptrdiff_t count_common_components(const Path& a, const Path& b) {
  return std::distance(a.begin(), std::ranges::mismatch(a, b).in1);
}

// A diagnostic about an entire mapping points at its first word.
Span get_first_word_span(const ConfigValue& map, const Sources& sources) {
  const std::string_view text = sources.get_text(map.span);
  return Span::from_offsets(map.span.file, map.span.begin,
                            map.span.begin + std::min(text.find_first_of(": \r\n"), text.size()));
}

}  // namespace

bool ManifestDocument::has_kind(std::string_view kind, std::string_view group) const {
  return get_at_path("kind").text == kind &&
         (!get_at_path("apiVersion").is_scalar() || get_at_path("apiVersion").text.starts_with(group));
}

std::vector<ManifestDocument> DocumentIndex::find_nearest_documents(std::string_view name,
                                                                    const ManifestDocument& referrer, Budget& budget,
                                                                    std::string_view expected_namespace) const {
  // Kustomize often adds the namespace, so a missing one matches any namespace.
  if (expected_namespace.empty()) expected_namespace = referrer.get_at_path("metadata.namespace").text;
  std::vector<ManifestDocument> found;
  std::pair<std::ptrdiff_t, bool> best;
  for (auto [next, end] = documents_.equal_range(name); next != end; ++next) {
    budget.consume_work(cost::name_run, referrer.root->span);
    const std::string_view actual_namespace = next->second.get_at_path("metadata.namespace").text;
    if (!expected_namespace.empty() && !actual_namespace.empty() && actual_namespace != expected_namespace) continue;
    const std::pair score(count_common_components(next->second.file->path, referrer.file->path),
                          actual_namespace == expected_namespace);
    if (score > best) found.clear();
    best = std::max(best, score);
    if (score == best) found.push_back(next->second);
  }
  return found;
}

Manifests::Manifests(const ReadRequest& read_request, Context& shared_context)
    : request(read_request), context(shared_context), files(read_request, {arc_keywords, true}, shared_context) {
  for (const ConfigFile& file : files.get_input_files()) {
    for (const ConfigValue& root : file.documents) {
      const bool is_list = root["kind"].text.ends_with("List");
      for (const ConfigValue& item : is_list ? root["items"].get_items() : std::span(&root, 1)) {
        if (!item.is_map()) continue;
        const ManifestDocument& document = documents_.emplace_back(ManifestDocument{&item, &file});
        add_config_maps(document);
        if (document.has_kind("OCIRepository"))
          chart_sources.add_document(document.get_at_path("metadata.name").text, document);
      }
    }
  }
}

void Manifests::add_config_maps(const ManifestDocument& document) {
  if (document.has_kind("ConfigMap")) config_maps_.add_document(document.get_at_path("metadata.name").text, document);
  const std::span<const ConfigValue> generators = document.get_at_path("configMapGenerator").get_items();
  if (generators.empty() || !kustomizations_.insert(document.file->id).second) return;
  for (const ConfigValue& generator : generators)
    config_maps_.add_document(generator["name"].text, {&generator, document.file});
}

std::optional<ConfigValue> Manifests::read_config_map_entry(const ConfigValue& name, std::string_view key,
                                                            const ManifestDocument& referrer) {
  if (!name.has_text()) return std::nullopt;
  if (const ConfigFile* kustomization = files.load_file(referrer.get_directory() / "kustomization.yaml", name.span)) {
    add_config_maps({&kustomization->get_root(), kustomization});
  }
  const std::vector<ManifestDocument> found = config_maps_.find_nearest_documents(name.text, referrer, context.budget);
  if (found.size() != 1) return std::nullopt;
  const ManifestDocument& map = found.front();
  if (const ConfigValue& text = map.get_at_path("data")[key]; text.has_text()) return files.parse_embedded_yaml(text);
  // A generator lists each file as `KEY=PATH`, or as a path whose last part is the key.
  for (const ConfigValue& source : map.get_at_path("files").get_items()) {
    const std::size_t equals = source.text.find('=');
    const Path path = source.text.substr(equals + 1);
    const Path source_key = equals == std::string_view::npos ? path.filename() : Path(source.text.substr(0, equals));
    if (source_key == key) return consume_values_file(map.get_directory() / path, source.span);
  }
  return std::nullopt;
}

std::optional<ConfigValue> Manifests::consume_values_file(const Path& path, Span reference_span) {
  const ConfigFile* file = files.load_file(path, reference_span);
  if (file == nullptr) return std::nullopt;
  consumed_files_.insert(file->id);
  if (!file->yaml) return ConfigValue::make_unknown(reference_span, "this file is not valid YAML");
  context.budget.consume_work(file->get_root().compute_copy_cost(), reference_span);
  return file->get_root();
}

// The repository may be a submodule or a copy inside the project, so each ancestor directory of `referrer` is tried.
std::optional<Path> Manifests::resolve_from_root(const Path& path, const ManifestDocument& referrer) const {
  const Project& project = *request.project;
  const Path relative_directory = referrer.get_directory().lexically_relative(project.get_root());
  Path root = project.get_root();
  for (auto part = relative_directory.begin();; root /= *part++) {
    Path candidate = (root / path.relative_path()).lexically_normal();
    if (!project.find_path_violation(candidate) && project.get_files().get_kind(candidate) != FileKind::Missing)
      return candidate;
    if (part == relative_directory.end()) return std::nullopt;
  }
}

OptionalField<std::string> Manifests::claim_name_setting(const ConfigValue& unnamed) {
  OptionalField<std::string> name = request.find_setting("name");
  const Span span = unnamed.is_map() ? get_first_word_span(unnamed, context.sources) : unnamed.span;
  if (name && !name_claim_span_) {
    name_claim_span_ = span;
    return name;
  }
  const std::string_view cause = unnamed.is_template()  ? "a template fills in the name of these runners"
                                 : unnamed.is_unknown() ? "the name of this scale set is in values that are not here"
                                                        : "these values do not name their scale set";
  Diagnostic& diagnostic = context.diagnostics.add_diagnostic(Code::MissingField, span, "name", std::string(cause));
  if (name) {
    diagnostic.add_note("`name` is taken by these runners", *name_claim_span_)
        .set_help("give each such file a `read` with its own `name`");
  } else {
    diagnostic.set_help("give the Helm release name as `name` in the `read`, or as `--name` to `import`");
  }
  return std::nullopt;
}

OptionalField<std::string> Manifests::resolve_object_name(const ManifestDocument& object,
                                                          const ConfigValue& name_value) {
  if (name_value.is_unknown()) return claim_name_setting(name_value);
  return name_value.is_unset() ? claim_name_setting(*object.root) : read_text_value(name_value, context);
}

void Manifests::report_skipped_patch(const ConfigValue& value) {
  report_skipped_value(value, "this is a patch for other runners, and is not applied",
                       "read what `kustomize build` makes of both");
}

void Manifests::report_skipped_value(const ConfigValue& value, std::string message, std::string help) {
  const Span span = value.has_text() || !value.key_span.is_known() ? value.span : value.key_span;
  context.diagnostics
      .add_diagnostic(Code::NotChecked, span, request.project->format_path(context.sources[span.file].get_path()),
                      std::move(message))
      .set_help(std::move(help))
      .severity = Severity::Warning;
}

}  // namespace fleetc::arc
