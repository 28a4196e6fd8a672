// Git commands that fetch a repository's workflows and little else. fleetc only prints them.
#pragma once

#include <string>
#include <string_view>

#include "fleetc/file_system.h"

namespace fleetc {

// For a repository that has no checkout. `checkouts` is the directory given to `--checkouts`, or empty.
std::string format_clone_help(std::string_view repository, std::string_view ref, const Path& checkouts);
// For a ref, or a pattern of branches, that a clone lacks.
std::string format_fetch_ref_help(const Path& clone, std::string_view ref);
// For a partial clone that has the commit, but not its workflows.
std::string format_fetch_files_help(const Path& clone, std::string_view commit);

}  // namespace fleetc
