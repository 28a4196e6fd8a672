#include "platform/fleet_files.h"

#include <queue>

namespace fleetc {

FleetFiles find_fleet_files(const FileSystem& files, const Path& directory, std::size_t max_entries) {
  FleetFiles result;
  std::queue<Path> directories({directory});
  for (std::size_t names = 0; !directories.empty() && names < max_entries; directories.pop()) {
    try {
      for (const std::string& name : files.list_directory(directories.front())) {
        ++names;
        Path path = directories.front() / name;
        const FileKind kind = files.get_kind(path);
        if (kind == FileKind::Directory && name != ".git") {
          directories.push(std::move(path));
        } else if (kind == FileKind::File && name.ends_with(".fleet") && !name.starts_with('.')) {
          result.paths.push_back(std::move(path));
        }
      }
    } catch (const FileError& failure) {
      result.failures.push_back(failure);
    }
  }
  return result;
}

}  // namespace fleetc
