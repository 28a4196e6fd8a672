// The compiler's file system interface, implemented for the disk, editor buffers and git revisions.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace fleetc {

using Path = std::filesystem::path;

enum class FileKind : std::uint8_t { Missing, File, Directory, Link, Other };

// A file cannot be read or written. The message names the file and the cause.
class FileError : public std::runtime_error {
 public:
  FileError(std::string_view verb, const Path& path, std::string_view cause);
};

// Paths are absolute. Implementations must be thread-safe.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Does not follow a symbolic link at `path`.
  virtual FileKind get_kind(const Path& path) const = 0;
  virtual Path read_link(const Path& link) const = 0;
  // Returns the entry names in byte order, or none if `directory` is not a directory.
  virtual std::vector<std::string> list_directory(const Path& directory) const = 0;
  // Throws FileError, or LimitExceeded without a span if `file` is larger than `max_bytes`.
  virtual std::string read_file(const Path& file, std::size_t max_bytes) const = 0;

  // Resolves `.`, `..` and symbolic links in `path`, which need not exist. Throws FileError on a link cycle.
  Path get_real_path(const Path& path) const;
};

// Also true if `path` equals `directory`. Both must be real paths.
bool is_within_directory(const Path& path, const Path& directory);

// Throws LimitExceeded without a span if `bytes` exceeds `max_bytes`.
void check_file_size(const Path& file, std::size_t bytes, std::size_t max_bytes);

// Reads `stream` to its end. Throws like FileSystem::read_file.
std::string read_stream(std::FILE* stream, const Path& name, std::size_t max_bytes);

class DiskFiles final : public FileSystem {
 public:
  FileKind get_kind(const Path& path) const override;
  Path read_link(const Path& link) const override;
  std::vector<std::string> list_directory(const Path& directory) const override;
  std::string read_file(const Path& file, std::size_t max_bytes) const override;
};

// In-memory files that overlay an optional `fallback` file system.
class MemoryFiles final : public FileSystem {
 public:
  explicit MemoryFiles(std::shared_ptr<const FileSystem> fallback = nullptr) : fallback_(std::move(fallback)) {}

  void set_file(const Path& file, std::string bytes) { files_[file.string()] = std::move(bytes); }
  void remove_file(const Path& file) { files_.erase(file.string()); }

  FileKind get_kind(const Path& path) const override;
  Path read_link(const Path& link) const override;
  std::vector<std::string> list_directory(const Path& directory) const override;
  std::string read_file(const Path& file, std::size_t max_bytes) const override;

 private:
  std::map<std::string, std::string> files_;
  std::shared_ptr<const FileSystem> fallback_;
};

}  // namespace fleetc
