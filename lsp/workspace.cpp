#include "lsp/workspace.h"

#include <algorithm>
#include <set>

#include "lsp/positions.h"
#include "platform/clock.h"
#include "platform/entry.h"
#include "platform/fleet_files.h"

namespace fleetc::lsp {
namespace {

// Looking for a keyword is far cheaper than compiling, and rules out most files.
bool contains_keyword(const FileSystem& files, const Path& path, std::string_view keyword) {
  try {
    return files.read_file(path, limits::file_bytes).find(keyword) != std::string::npos;
  } catch (const std::runtime_error&) {
    return false;
  }
}

CompiledFleet compile_entry(const Path& entry, std::shared_ptr<const FileSystem> files) {
  CompiledFleet fleet{
      compile_file(entry, {.files = std::move(files), .today = get_utc_date(), .record_references = true}), {}};
  const Sources& sources = fleet.compilation.sources;
  for (const FileId file : sources.get_ids()) {
    // `fleet_files` would miss the files of a `read`, and a rejected entry file.
    if (const Path path = sources[file].get_path(); path.is_absolute()) fleet.files.emplace(path, file);
  }
  return fleet;
}

}  // namespace

Workspace::Workspace(std::shared_ptr<const FileSystem> disk)
    : disk_(std::move(disk)), files_(std::make_shared<MemoryFiles>(disk_)) {}

Path Workspace::resolve_uri(const std::string& uri) const { return disk_->get_real_path(uri_to_path(uri)); }

void Workspace::set_text(const std::string& uri, std::optional<std::int64_t> version, std::string text) {
  const Path path = resolve_uri(uri);
  check_file_size(path, text.size(), limits::file_bytes);
  const auto [found, is_new] = documents_.try_emplace(path);
  found->second = {uri, path, version, true, found->second.entry};
  files_->set_file(path, std::move(text));
  // A new file may match any fleet's import pattern.
  if (is_new) fleets_.clear();
  std::erase_if(fleets_, [&path](const auto& fleet) { return fleet.second.files.contains(path); });
}

void Workspace::close_document(const std::string& uri) {
  const Path path = resolve_uri(uri);
  documents_.erase(path);
  files_->remove_file(path);
  fleets_.clear();
}

void Workspace::invalidate_fleets() {
  for (auto& [path, document] : documents_) {
    if (document.entry == path) document.entry.clear();
  }
  fleets_.clear();
}

void Workspace::mark_unsynchronized() {
  for (auto& [path, document] : documents_) document.is_synchronized = false;
}

void Workspace::refresh_fleets() {
  std::vector<Path> entries;
  for (auto& [path, document] : documents_) {
    if (document.entry.empty() || find_largest_entry(path, {document.entry}).empty()) {
      document.entry = find_document_entry(document);
    }
    if (std::ranges::find(entries, document.entry) == entries.end()) entries.push_back(document.entry);
  }
  std::set<Path> used;
  for (auto& [path, document] : documents_) {
    // If an import of this file has just been typed in another open fleet, the file moves to that fleet.
    document.entry = find_largest_entry(path, {document.entry, find_largest_entry(path, entries)});
    used.insert(document.entry);
  }
  std::erase_if(fleets_, [&used](const auto& fleet) { return !used.contains(fleet.first); });
}

const TextDocument* Workspace::find_document_at(const Path& real) const {
  const auto found = documents_.find(real);
  return found == documents_.end() ? nullptr : &found->second;
}

CompiledFleet Workspace::compile_with_text(const TextDocument& document, std::string text) const {
  const auto files = std::make_shared<MemoryFiles>(std::shared_ptr<const FileSystem>(files_));
  files->set_file(document.path, std::move(text));
  return compile_entry(document.entry, files);
}

const CompiledFleet* Workspace::get_compiled_fleet(const Path& entry) {
  if (entry.empty()) return nullptr;
  if (const auto found = fleets_.find(entry); found != fleets_.end()) return &found->second;
  try {
    return &fleets_.emplace(entry, compile_entry(entry, files_)).first->second;
  } catch (const FileError&) {
    return nullptr;
  }
}

Path Workspace::find_largest_entry(const Path& file, const std::vector<Path>& entries) {
  Path largest;
  std::size_t max_files = 0;
  for (const Path& entry : entries) {
    const CompiledFleet* fleet = get_compiled_fleet(entry);
    if (fleet == nullptr || !fleet->files.contains(file) || fleet->files.size() <= max_files) continue;
    largest = entry;
    max_files = fleet->files.size();
  }
  return largest;
}

Path Workspace::find_document_entry(const TextDocument& document) {
  const Path directory = files_->get_real_path(uri_to_path(document.uri).parent_path());
  std::vector<Path> entries;
  for (auto entry = find_nearest_entry(*files_, directory); entry;) {
    entries.push_back(*entry);
    const Path entry_directory = entry->parent_path();
    entry =
        entry_directory.has_relative_path() ? find_nearest_entry(*files_, entry_directory.parent_path()) : std::nullopt;
  }
  if (Path entry = find_largest_entry(document.path, entries); !entry.empty()) return entry;
  return find_largest_entry(document.path, find_nearby_importers(document));
}

// Returns `document` if it is a fleet file, then the fleet files that may reference it, in its ancestors or work tree.
std::vector<Path> Workspace::find_nearby_importers(const TextDocument& document) const {
  const Path& file = document.path;
  constexpr std::size_t max_names_searched = 20'000;
  std::vector<Path> candidates;
  const auto search_directory = [&](const Path& directory, std::size_t max_names) {
    std::ranges::move(find_fleet_files(*files_, directory, max_names).paths, std::back_inserter(candidates));
  };
  for (Path directory = file.parent_path(); directory.has_relative_path(); directory = directory.parent_path()) {
    const bool is_work_tree = files_->get_kind(directory / ".git") != FileKind::Missing;
    search_directory(directory, is_work_tree ? max_names_searched : 1);
    if (is_work_tree) break;
  }
  std::erase_if(candidates, [&](const Path& path) {
    return !contains_keyword(*files_, path, "import") &&
           !(document.is_yaml() && contains_keyword(*files_, path, "read"));
  });
  if (!document.is_yaml()) candidates.insert(candidates.begin(), file);
  return candidates;
}

}  // namespace fleetc::lsp
