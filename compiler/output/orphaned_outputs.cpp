#include "compiler/output/orphaned_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "compiler/plugin/format.h"
#include "compiler/plugin/generated_header.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The maximum number of names probed as directories. The wide limit applies if an emitted format detects orphans.
constexpr std::size_t max_wide_search_names = 3000;
constexpr std::size_t max_narrow_search_names = 150;

// A name with an extension is assumed to be a file, which avoids a file system call for most names.
bool may_hold_outputs(std::string_view name) {
  constexpr std::array<std::string_view, 6> tool_directories = {".fleetc", ".git",         ".tox",
                                                                ".venv",   "node_modules", "site-packages"};
  return name.find('.', 1) == std::string_view::npos && !std::ranges::contains(tool_directories, name);
}

}  // namespace

OrphanedOutputs::OrphanedOutputs(std::span<const Output> outputs, Compilation& compilation)
    : compilation_(compilation) {
  for (const Output& output : outputs) in_use_.insert(output.path.native());
  for (const FileId file : compilation.sources.get_ids()) in_use_.insert(compilation.sources[file].get_path());
}

std::optional<std::string> OrphanedOutputs::read_file(const Path& file) const {
  const FileSystem& files = compilation_.project.get_files();
  try {
    if (files.get_kind(file.parent_path()) != FileKind::Directory || files.get_kind(file) != FileKind::File)
      return std::nullopt;
    return files.read_file(file, limits::file_bytes);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

bool OrphanedOutputs::is_generated(const Path& file) const {
  const std::string text = read_file(file).value_or("");
  const std::optional<std::string_view> source = find_header_source(text);
  return source && (file.parent_path() / *source).lexically_normal() == compilation_.project.get_entry();
}

void OrphanedOutputs::report_orphan(const Path& path, std::string_view effect, std::string help) {
  const std::string display_path = compilation_.project.format_path(path);
  compilation_.diagnostics
      .add_diagnostic(Code::OutputLeftover, Span{compilation_.fleet_files.front(), 0, 0}, display_path,
                      fmt::format("no emit writes {} any more, but {}", quote_code(display_path), effect))
      .set_help(std::move(help));
}

void check_orphaned_outputs(const std::vector<Output>& outputs, Compilation& compilation) {
  const Project& project = compilation.project;
  OrphanedOutputs orphans(outputs, compilation);
  std::size_t remaining_names = max_narrow_search_names;
  for (const Format* format : compilation.formats->get_formats()) {
    const bool is_emitted = std::ranges::contains(compilation.build_config.emits, format->name, &Emit::name);
    if (is_emitted && format->find_orphaned_outputs != nullptr) remaining_names = max_wide_search_names;
  }
  // A breadth-first search from the most likely directories. It follows no symlinks.
  std::deque<Path> queue;
  for (const Output& output : outputs) {
    if (queue.empty() || queue.back() != output.path.parent_path()) queue.push_back(output.path.parent_path());
  }
  queue.insert(queue.end(), {project.get_entry().parent_path(), project.get_root()});
  std::set<Path> seen;
  for (; !queue.empty(); queue.pop_front()) {
    const Path& directory = queue.front();
    if (project.get_files().get_kind(directory) != FileKind::Directory || !seen.insert(directory).second) continue;
    std::vector<std::string> names;
    try {
      names = project.get_files().list_directory(directory);
    } catch (const FileError&) {
      continue;
    }
    for (const Format* format : compilation.formats->get_formats()) {
      if (format->find_orphaned_outputs != nullptr) format->find_orphaned_outputs(directory, names, orphans);
    }
    for (const std::string& name : names) {
      if (remaining_names == 0 || !may_hold_outputs(name)) continue;
      --remaining_names;
      queue.push_back(directory / name);
    }
  }
}

}  // namespace fleetc
