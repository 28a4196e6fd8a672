// Finds the fleet files below a directory.
#pragma once

#include <limits>
#include <vector>

#include "fleetc/file_system.h"

namespace fleetc {

struct FleetFiles {
  std::vector<Path> paths;  // In breadth-first order.
  std::vector<FileError> failures;
};

// Skips symlinks, hidden files and `.git`, but not other hidden directories, since a fleet may be in `.github`. Opens
// no further directory after it has listed `max_entries` entries.
FleetFiles find_fleet_files(const FileSystem& files, const Path& directory,
                            std::size_t max_entries = std::numeric_limits<std::size_t>::max());

}  // namespace fleetc
