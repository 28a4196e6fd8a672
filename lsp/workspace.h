// The editor's open buffers, which overlay the disk, and the compiled fleets that they belong to.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fleetc/compile.h"

namespace fleetc::lsp {

struct TextDocument {
  std::string uri;
  Path path;  // A real path.
  std::optional<std::int64_t> version;
  bool is_synchronized = true;  // False while the editor's text may differ, such as after an unreadable message.
  Path entry;                   // Empty until it is found, and for a YAML file that no fleet reads.

  // An editor may also send the files that a `read` names, to see their diagnostics before they are saved.
  bool is_yaml() const { return path.extension() == ".yaml" || path.extension() == ".yml"; }
};

struct CompiledFleet {
  Compilation compilation;
  std::map<Path, FileId> files;  // Its fleet files and those of its `read`s, by their real paths.
};

class Workspace {
 public:
  explicit Workspace(std::shared_ptr<const FileSystem> disk);

  // Opens the document if it is not open.
  void set_text(const std::string& uri, std::optional<std::int64_t> version, std::string text);
  void close_document(const std::string& uri);
  void invalidate_fleets();
  void mark_unsynchronized();
  // Recompiles the fleets that the calls above have invalidated. Call it before any of the functions below.
  void refresh_fleets();

  const TextDocument* find_document(const std::string& uri) const { return find_document_at(resolve_uri(uri)); }
  const TextDocument* find_document_at(const Path& real) const;
  // Compiles the fleet of `document` as if the document contained `text`, and caches nothing. Throws FileError.
  CompiledFleet compile_with_text(const TextDocument& document, std::string text) const;
  // By entry file.
  const std::map<Path, CompiledFleet>& get_fleets() const { return fleets_; }

 private:
  Path resolve_uri(const std::string& uri) const;
  // Null if the entry cannot be read.
  const CompiledFleet* get_compiled_fleet(const Path& entry);
  // Returns the first of `entries` with the largest fleet that contains `file`, or an empty path if there is none.
  Path find_largest_entry(const Path& file, const std::vector<Path>& entries);
  Path find_document_entry(const TextDocument& document);
  std::vector<Path> find_nearby_importers(const TextDocument& document) const;

  std::shared_ptr<const FileSystem> disk_;
  std::shared_ptr<MemoryFiles> files_;
  std::map<Path, TextDocument> documents_;
  std::map<Path, CompiledFleet> fleets_;
};

}  // namespace fleetc::lsp
