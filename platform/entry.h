// Finds the entry file that a command's FILE argument means.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fleetc/compile.h"

namespace fleetc {

inline constexpr std::string_view default_entry = "main.fleet";

// `main.fleet` in `directory` or the nearest parent that has one.
std::optional<Path> find_nearest_entry(const FileSystem& files, const Path& directory);
// An absolute path. An empty argument means the nearest entry; a directory, its `main.fleet`. Throws
// std::invalid_argument.
Path find_entry(const std::string& argument);

// A file named on the command line, where `-` is standard input. Throws FileError or LimitExceeded.
NamedText read_argument(const std::string& argument);

}  // namespace fleetc
