#include "importers/inferencemax/map_discovery.h"

#include <algorithm>
#include <set>

#include "grammar/syntax_text.h"
#include "importers/inferencemax/reader.h"

namespace fleetc {
namespace {

// Returns the layout of the file at `path`, or nothing unless its content identifies it as a runner map.
std::optional<MapLayout> probe_map_layout(const Project& project, const std::string& path) {
  Context scratch;
  const auto real_path = project.resolve_path({path, project.get_entry().parent_path(), {}}, scratch);
  const auto file = real_path ? project.load_file(*real_path, {}, scratch) : std::nullopt;
  if (!file) return std::nullopt;
  const auto document =
      read_yaml(scratch.sources[*file], *file, {.last_key_wins = true}, scratch.diagnostics, scratch.budget);
  if (!document) return std::nullopt;
  const YamlNode& root = document->get_root();
  const MapLayout layout = detect_map_layout(root);
  const auto labels = layout == MapLayout::Flat ? root.get_entries() : root.find_entries("labels");
  const auto is_list = [](const YamlEntry& label) { return label.value.is_list(); };
  const auto follows_convention = [](const YamlEntry& label) {
    return is_cluster_label(label.key.get_text()) || lists_numbered_runner(label);
  };
  const bool is_map = std::ranges::any_of(labels, follows_convention) &&
                      (layout != MapLayout::Flat || std::ranges::all_of(labels, is_list));
  return is_map ? std::optional(layout) : std::nullopt;
}

// In a default directory the file names are sufficient. In any other, the map's content must match too.
void discover_in_directory(RepositoryScan& survey, const Reader& reader, const Path& directory,
                           bool is_default_directory) {
  bool has_map = false;
  bool uses_launch_scripts = true;
  for (std::string& path : survey.find_files(directory, {"runners.yaml", "runners.yml"})) {
    const std::optional<MapLayout> layout = probe_map_layout(survey.get_project(), path);
    if (!layout && !is_default_directory) continue;
    has_map = true;
    if (layout == MapLayout::Clusters) uses_launch_scripts = false;
    survey.files.push_back({std::move(path), &reader});
  }
  if (!has_map && !is_default_directory) return;

  FieldSource masters{"configs", {}};
  for (const std::string_view pattern : {"*-master.yaml", "*-master.yml"}) {
    if (!survey.find_files(directory, {pattern}).empty()) {
      masters.items.push_back(write_text(survey.format_path(directory / pattern)));
    }
  }
  std::vector<FieldSource> fields;
  if (!masters.items.empty()) fields.push_back(std::move(masters));
  const Path launcher_directory = (is_default_directory ? Path() : directory.parent_path()) / "runners";
  if (uses_launch_scripts && (has_map || !fields.empty()) &&
      !survey.find_files(launcher_directory, {"launch_*.sh"}).empty()) {
    fields.push_back({"launchers", {write_text(survey.format_path(launcher_directory))}});
  }
  if (!fields.empty()) survey.audits.add_declaration("audit inferencemax", fields);
}

}  // namespace

bool lists_numbered_runner(const YamlEntry& label) {
  return std::ranges::any_of(label.value.get_items(), [](const YamlNode& item) {
    const std::string_view name = item.get_text();
    const std::size_t separator = name.find_last_not_of("0123456789");
    return separator > 0 && separator + 1 < name.size() && separator != std::string_view::npos &&
           name[separator] == '_';
  });
}

void discover_runner_maps(RepositoryScan& survey, const Reader& reader) {
  std::set<Path> other_directories = survey.find_directories({"runners.yaml", "runners.yml"});
  for (const std::string_view directory : {"configs", ".github/configs"}) {
    other_directories.erase(directory);
    discover_in_directory(survey, reader, directory, true);
  }
  for (const Path& directory : other_directories) discover_in_directory(survey, reader, directory, false);
}

}  // namespace fleetc
