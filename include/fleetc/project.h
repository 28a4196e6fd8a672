// The directory tree that a fleet may access. A fleet file can come from an untrusted pull request, so all its paths
// are resolved here, and none may lead outside the project or into `.git`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fleetc/checkouts.h"
#include "fleetc/context.h"
#include "fleetc/file_system.h"

namespace fleetc {

// A path or file pattern as it appears in a fleet file.
struct UnresolvedPath {
  std::string text;
  Path directory;  // The directory of that fleet file.
  SourceLocation location;
};

class Project {
 public:
  // `entry` is absolute. The root is the enclosing git work tree, or else the directory of `entry`.
  Project(std::shared_ptr<const FileSystem> files, const Path& entry);
  // Opens another repository. `checkout.files` must not be null. Loaded sources are named `OWNER/NAME@REF:PATH` and are
  // recorded in `Context::foreign_files`.
  explicit Project(const Checkout& checkout);

  const FileSystem& get_files() const { return *files_; }
  const Path& get_root() const { return root_; }
  const Path& get_entry() const { return entry_; }
  // Returns `path` relative to the entry file's directory, for messages and subjects.
  std::string format_path(const Path& path) const;

  // Returns why access to `real` is forbidden, such as "leads into `.git`", or nothing if it is allowed.
  std::optional<std::string_view> find_path_violation(const Path& real) const;
  // Returns the real path, which need not exist. On failure, reports `path-outside` or `unreadable` and returns
  // nothing.
  std::optional<Path> resolve_path(const UnresolvedPath& path, Context& context) const;
  // Returns the real paths of the files that match `pattern` (with `*` and `?`), sorted by the matched names. Returns
  // nothing, rather than an empty list, after reporting an error.
  std::optional<std::vector<Path>> find_files(const UnresolvedPath& pattern, Context& context) const;
  // Adds the resolved `file` to the sources. On failure, reports `unreadable` or `limit` and returns nothing.
  std::optional<FileId> load_file(const Path& file, const SourceLocation& referenced_at, Context& context) const;

 private:
  std::shared_ptr<const FileSystem> files_;
  Path entry_;
  Path root_;
  std::optional<ForeignFile> foreign_;
};

}  // namespace fleetc
