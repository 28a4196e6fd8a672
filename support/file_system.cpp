#include "fleetc/file_system.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "fleetc/limits.h"
#include "support/algorithms.h"

namespace fleetc {
namespace {

Path follow_links(const FileSystem& files, Path real, const Path& rest, std::size_t& links_left) {
  for (const Path& part : rest) {
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      real = real.parent_path();
      continue;
    }
    real /= part;
    if (!real.has_relative_path() || files.get_kind(real) != FileKind::Link) continue;
    if (links_left-- == 0) throw FileError("follow", real, "too many levels of symbolic links");
    real = follow_links(files, real.parent_path(), files.read_link(real), links_left);
  }
  return real;
}

std::string make_directory_prefix(const Path& directory) { return (directory / "").string(); }

}  // namespace

FileError::FileError(std::string_view verb, const Path& path, std::string_view cause)
    : std::runtime_error(fmt::format("cannot {} {}: {}", verb, path.string(), cause)) {}

Path FileSystem::get_real_path(const Path& path) const {
  std::size_t links_left = limits::depth;
  return follow_links(*this, {}, path, links_left);
}

bool is_within_directory(const Path& path, const Path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

void check_file_size(const Path& file, std::size_t bytes, std::size_t max_bytes) {
  if (bytes <= max_bytes) return;
  throw LimitExceeded({}, fmt::format("{} is larger than {} MiB", file.filename().string(), max_bytes >> 20U));
}

FileKind DiskFiles::get_kind(const Path& path) const {
  std::error_code error;
  switch (std::filesystem::symlink_status(path, error).type()) {
    case std::filesystem::file_type::not_found: return FileKind::Missing;
    case std::filesystem::file_type::regular: return FileKind::File;
    case std::filesystem::file_type::directory: return FileKind::Directory;
    case std::filesystem::file_type::symlink: return FileKind::Link;
    default: return FileKind::Other;
  }
}

Path DiskFiles::read_link(const Path& link) const {
  std::error_code error;
  Path target = std::filesystem::read_symlink(link, error);
  if (error) throw FileError("follow", link, error.message());
  return target;
}

std::vector<std::string> DiskFiles::list_directory(const Path& directory) const {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    throw FileError("list", directory, error.message());
  }
  std::ranges::sort(names);
  return names;
}

std::string read_stream(std::FILE* stream, const Path& name, std::size_t max_bytes) {
  struct stat status{};
  const bool has_size = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (has_size) check_file_size(name, size, max_bytes);
  constexpr std::size_t pipe_chunk = 1U << 16U;
  std::string bytes;
  for (std::size_t chunk_size = has_size ? size + 1 : pipe_chunk; std::feof(stream) == 0; chunk_size = pipe_chunk) {
    const std::size_t old_size = bytes.size();
    bytes.resize(old_size + chunk_size);
    bytes.resize(old_size + std::fread(bytes.data() + old_size, 1, chunk_size, stream));
    if (std::ferror(stream) != 0) throw FileError("read", name, std::generic_category().message(errno));
    check_file_size(name, bytes.size(), max_bytes);
  }
  return bytes;
}

std::string DiskFiles::read_file(const Path& file, std::size_t max_bytes) const {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"), &std::fclose);
  if (!stream) throw FileError("read", file, std::generic_category().message(errno));
  return read_stream(stream.get(), file, max_bytes);
}

FileKind MemoryFiles::get_kind(const Path& path) const {
  if (files_.contains(path.string())) return FileKind::File;
  if (const FileKind kind = fallback_ ? fallback_->get_kind(path) : FileKind::Missing; kind != FileKind::Missing)
    return kind;
  const std::string prefix = make_directory_prefix(path);
  const auto first_child = files_.lower_bound(prefix);
  return first_child != files_.end() && first_child->first.starts_with(prefix) ? FileKind::Directory
                                                                               : FileKind::Missing;
}

Path MemoryFiles::read_link(const Path& link) const { return fallback_ ? fallback_->read_link(link) : Path(); }

std::vector<std::string> MemoryFiles::list_directory(const Path& directory) const {
  std::vector<std::string> names = fallback_ ? fallback_->list_directory(directory) : std::vector<std::string>();
  const std::string prefix = make_directory_prefix(directory);
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix); ++file) {
    names.push_back(file->first.substr(prefix.size(), file->first.find('/', prefix.size()) - prefix.size()));
  }
  sort_unique(names);
  return names;
}

std::string MemoryFiles::read_file(const Path& file, std::size_t max_bytes) const {
  const auto found = files_.find(file.string());
  if (found == files_.end() && fallback_) return fallback_->read_file(file, max_bytes);
  if (found == files_.end()) throw FileError("read", file, "No such file or directory");
  check_file_size(file, found->second.size(), max_bytes);
  return found->second;
}

}  // namespace fleetc
