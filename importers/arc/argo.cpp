// An Argo CD `Application`.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "importers/arc/releases.h"
#include "support/patterns.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// `--set` parses only plain integers as numbers, regardless of the quotes in the Application.
ConfigValue parse_set_value(std::string_view text, Span span, bool force_string) {
  ConfigValue value{.kind = ConfigValue::Kind::Scalar, .text = text, .span = span};
  if (text.starts_with('{') && text.ends_with('}')) {
    value.kind = ConfigValue::Kind::List;
    for (const std::string_view item : split_text(text.substr(1, text.size() - 2), ',')) {
      value.children.push_back(
          parse_set_value(item.substr(std::min(item.find_first_not_of('{'), item.size())), span, force_string));
    }
  } else if (!force_string) {
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    const bool is_integer = std::ranges::all_of(digits, is_digit) && (text == "0" || !text.starts_with('0'));
    value.is_unquoted = is_integer || equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false");
    if (equals_ignoring_case(text, "null")) value.kind = ConfigValue::Kind::Null;
  }
  return value;
}

void add_parameters(const ConfigValue& helm, Release& release, Context& context) {
  if (helm["parameters"].is_unknown()) release.merge_values(helm["parameters"], context);
  for (const ConfigValue& parameter : helm["parameters"].get_items()) {
    const ConfigValue& value = parameter["value"];
    if (parameter["name"].is_unknown()) {
      release.merge_values(parameter["name"], context);
    } else if (value.is_unknown()) {
      release.set_value(parameter["name"].text, value, context.budget);
    } else {
      const bool force_string = parameter["forceString"].get_bool().value_or(false);
      const Span span = value.is_absent() ? parameter.span : value.span;
      release.set_value(parameter["name"].text, parse_set_value(value.text, span, force_string), context.budget);
    }
  }
  for (const ConfigValue& parameter : helm["fileParameters"].get_items()) {
    release.set_value(parameter["name"].text, ConfigValue::make_unknown(parameter.span, "it comes from a file"),
                      context.budget);
  }
}

// Appends the files below `path` that match the glob components `parts`, in lexical order. `**` matches any depth, and
// the files of a directory precede those of its subdirectories.
void expand_glob(const Path& path, std::span<const std::string_view> parts, Span span, Manifests& manifests,
                 std::vector<Path>& matches) {
  const Project& project = *manifests.request.project;
  manifests.context.budget.consume_work(cost::file, span);
  if (project.find_path_violation(path)) return;
  const FileKind kind = project.get_files().get_kind(path);
  if (parts.empty() && kind != FileKind::Directory) matches.push_back(path);
  if (parts.empty() || kind != FileKind::Directory) return;
  const bool is_recursive = parts.front() == "**";
  if (is_recursive) expand_glob(path, parts.subspan(1), span, manifests, matches);
  for (const std::string& name : project.get_files().list_directory(path)) {
    manifests.context.budget.consume_work(cost::name_run + estimate_match_cost(parts.front(), name), span);
    if (is_recursive || matches_glob(parts.front(), name))
      expand_glob(path / name, parts.subspan(is_recursive ? 0 : 1), span, manifests, matches);
  }
}

// Returns the offset of the first path component of a `valueFiles` entry that has a wildcard, or `npos`.
std::size_t find_glob_offset(std::string_view reference) {
  const std::size_t wildcard = reference.find_first_of("*?[");
  return wildcard == std::string_view::npos || reference.contains("://") ? std::string_view::npos
                                                                         : reference.rfind('/', wildcard) + 1;
}

class Application {
 public:
  Application(const ManifestDocument& document, Manifests& manifests) : document_(document), manifests_(manifests) {
    const ConfigValue& source_list = document.get_at_path("spec.sources");
    sources_ =
        source_list.get_items().empty() ? std::span(&document.get_at_path("spec.source"), 1) : source_list.get_items();
  }

  std::vector<Release> read_releases() {
    std::vector<Release> releases;
    for (const ConfigValue& source : sources_) {
      const ConfigValue& helm = source["helm"];
      const ConfigValue& path = source["path"];
      const bool is_in_url = source["chart"].is_unset() && (path.is_unset() || path.text == ".") &&
                             source["ref"].is_unset() && source["repoURL"].text.starts_with("oci://");
      const ConfigValue& chart =
          is_in_url ? source["repoURL"] : source["chart"].value_or(path).value_or(source["repoURL"]);
      const bool is_local = source["chart"].is_unset() && !is_in_url && path.is_scalar();
      const std::optional<Path> directory =
          is_local ? manifests_.resolve_from_root(path.text, document_) : std::nullopt;
      const ConfigValue& inline_values = helm["valuesObject"].value_or(helm["values"]);
      if (!may_define_scale_sets(chart, directory, inline_values, manifests_)) continue;

      // For a chart in this repository, `targetRevision` is not a chart version.
      Release release{.chart_version = directory ? ConfigValue::get_absent() : source["targetRevision"]};
      const ConfigValue& name = helm["releaseName"].value_or(document_.get_at_path("metadata.name"));
      if (name.has_text()) release.name = name.get_located_text();
      if (helm["valueFiles"].is_unknown()) release.merge_values(helm["valueFiles"], manifests_.context);
      add_value_files(source, directory, release);
      release.merge_values(manifests_.files.parse_embedded_yaml(inline_values), manifests_.context);
      add_parameters(helm, release, manifests_.context);
      add_scale_sets(std::move(release), chart, directory, manifests_, releases);
    }
    return releases;
  }

 private:
  // `$REF/PATH` is relative to another source's root, `/PATH` to the chart's repository, and others to the chart.
  std::optional<Path> resolve_value_path(std::string_view reference, Span span, const std::optional<Path>& directory) {
    manifests_.context.budget.consume_work(cost::file + sources_.size() * cost::match, span);
    if (reference.starts_with('$') && !reference.starts_with("${") && !reference.starts_with("$ARGOCD_")) {
      const std::string_view ref = reference.substr(1, reference.find('/') - 1);
      if (std::ranges::none_of(sources_, [&](const ConfigValue& other) { return other["ref"].text == ref; })) {
        manifests_.context.diagnostics
            .add_diagnostic(Code::UnknownName, span, ref, fmt::format("no source has the `ref` {}", quote_code(ref)))
            .set_help("add the source that holds the values to `sources`, or correct the name");
      }
      return manifests_.resolve_from_root(reference.substr(1 + ref.size()), document_);
    }
    if (!directory) return std::nullopt;
    return reference.starts_with('/') ? manifests_.resolve_from_root(reference, document_)
                                      : (*directory / reference).lexically_normal();
  }

  // Returns the files of the project that the `valueFiles` entry `file` names or matches.
  std::vector<Path> find_value_files(const ConfigValue& file, const std::optional<Path>& directory) {
    const std::size_t glob_offset = find_glob_offset(file.text);
    const std::optional<Path> path = resolve_value_path(file.text.substr(0, glob_offset), file.span, directory);
    std::vector<Path> matches;
    if (path && glob_offset != std::string_view::npos) {
      std::vector<std::string_view> parts = split_text(file.text.substr(glob_offset), '/');
      check_depth(parts.size(), file.span, "the parts of a path");
      if (parts.back() == "**") parts.emplace_back("*");
      try {
        if (std::ranges::all_of(parts, is_valid_glob)) expand_glob(*path, parts, file.span, manifests_, matches);
      } catch (const FileError& error) {
        manifests_.context.diagnostics.add_diagnostic(Code::Unreadable, file.span, file.text, error.what());
      }
    } else if (path && manifests_.files.load_file(*path, file.span) != nullptr) {
      matches.push_back(*path);
    }
    return matches;
  }

  // A glob skips the files that an earlier glob matched, and those that have an explicit entry.
  void add_value_files(const ConfigValue& source, const std::optional<Path>& directory, Release& release) {
    const std::span<const ConfigValue> files = source.get_at_path("helm.valueFiles").get_items();
    const auto is_glob = [](const ConfigValue& file) { return find_glob_offset(file.text) != std::string_view::npos; };
    std::vector<std::vector<Path>> matches;
    matches.reserve(files.size());
    std::set<Path> used;
    for (const ConfigValue& file : files) {
      matches.push_back(find_value_files(file, directory));
      if (!is_glob(file)) used.insert_range(matches.back());
    }
    const bool ignores_missing = source.get_at_path("helm.ignoreMissingValueFiles").get_bool().value_or(false);
    for (const auto& [file, paths] : std::views::zip(files, matches)) {
      const bool is_chart_default = !directory && !source["chart"].is_unset() && file.text == "values.yaml";
      if (paths.empty() && !is_chart_default && (!ignores_missing || release.values.is_absent()))
        release.merge_values(load_release_values(std::nullopt, file, manifests_), manifests_.context);
      for (const Path& path : paths) {
        if (!is_glob(file) || used.insert(path).second)
          release.merge_values(load_release_values(path, file, manifests_), manifests_.context);
      }
    }
  }

  const ManifestDocument& document_;
  Manifests& manifests_;
  std::span<const ConfigValue> sources_;
};

}  // namespace

std::vector<Release> read_argo_releases(const ManifestDocument& application, Manifests& manifests) {
  return Application(application, manifests).read_releases();
}

}  // namespace fleetc::arc
