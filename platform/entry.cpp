#include "platform/entry.h"

namespace fleetc {

std::optional<Path> find_nearest_entry(const FileSystem& files, const Path& directory) {
  for (Path ancestor = directory;; ancestor = ancestor.parent_path()) {
    if (files.get_kind(ancestor / default_entry) != FileKind::Missing) return ancestor / default_entry;
    if (!ancestor.has_relative_path()) return std::nullopt;
  }
}

Path find_entry(const std::string& argument) {
  if (!argument.empty()) {
    const Path path = std::filesystem::absolute(argument);
    std::error_code ignored_error;
    return std::filesystem::is_directory(path, ignored_error) ? path / default_entry : path;
  }
  if (auto entry = find_nearest_entry(DiskFiles(), std::filesystem::current_path())) return *entry;
  throw std::invalid_argument("there is no main.fleet in this directory or any parent; run `fleetc init` to create it");
}

NamedText read_argument(const std::string& argument) {
  if (argument == "-") return {"<stdin>", read_stream(stdin, "standard input", limits::file_bytes)};
  const Path path = std::filesystem::absolute(argument).lexically_normal();
  return {path.string(), DiskFiles().read_file(argument, limits::file_bytes)};
}

}  // namespace fleetc
