#include "platform/git/work_tree.h"

#include "fleetc/limits.h"
#include "platform/git/objects.h"
#include "platform/git/process.h"
#include "support/text.h"

namespace fleetc {

std::optional<std::vector<Path>> list_unignored_files(const Path& work_tree) try {
  const std::string listing = GitProcess({.directory = work_tree, .is_untrusted = true},
                                         {"ls-files", "-z", "--cached", "--others", "--exclude-standard"})
                                  .read_to_end();
  std::vector<Path> files;
  for (const std::string_view name : split_text(listing, '\0')) {
    if (!name.empty()) files.push_back(work_tree / name);
  }
  return files;
} catch (const FileError&) {
  return std::nullopt;
}

GitFileState read_git_file_state(const Path& file) try {
  // The nearest work tree may be a submodule of the project.
  Path work_tree = file.parent_path();
  while (DiskFiles().get_kind(work_tree / ".git") == FileKind::Missing) {
    if (!work_tree.has_relative_path()) return {};
    work_tree = work_tree.parent_path();
  }
  GitObjects objects({.directory = work_tree, .is_untrusted = true});
  const auto read_blob = [&](const std::string& prefix) {
    return objects.read_object(prefix + file.lexically_relative(work_tree).generic_string(), file, limits::bytes);
  };
  GitFileState state;
  if (std::optional<GitObject> blob = read_blob("HEAD:")) state.committed_bytes = std::move(blob->bytes);
  // Index stages 2 and 3 are the two sides of a conflict.
  state.is_unmerged = read_blob(":2:") || read_blob(":3:");
  return state;
} catch (const FileError&) {
  return {};
}

}  // namespace fleetc
