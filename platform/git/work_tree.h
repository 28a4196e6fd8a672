// Queries git about the files in a work tree.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleetc/file_system.h"

namespace fleetc {

// Returns the absolute paths of the files that git tracks or does not ignore, or `nullopt` if git fails.
std::optional<std::vector<Path>> list_unignored_files(const Path& work_tree);

struct GitFileState {
  std::optional<std::string> committed_bytes;  // At `HEAD`.
  bool is_unmerged = false;                    // The index has a merge conflict for the file.
};

// Returns the default state if `file` is in no work tree, or if git fails or is not installed.
GitFileState read_git_file_state(const Path& file);

}  // namespace fleetc
