#pragma once

#include <filesystem>
#include <string>

#include "fleetc/file_system.h"

namespace fleetc {

// Returns `path` relative to `base`, unless it is outside `base` and that is longer. `<stdlib>/aws.fleet` is unchanged.
inline std::string format_relative_path(const Path& path, const Path& base = std::filesystem::current_path()) {
  if (!path.is_absolute()) return path.string();
  const std::string relative = path.lexically_relative(base).string();
  return relative.starts_with("..") && relative.size() > path.native().size() ? path.string() : relative;
}

}  // namespace fleetc
