#include "platform/write_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ranges>
#include <system_error>
#include <vector>

namespace fleetc {
namespace {

[[noreturn]] void throw_write_error(const Path& path) {
  throw FileError("write", path, std::generic_category().message(errno));
}

// Temporary files and new directories, which the destructor removes unless `commit_files` was called.
class StagingArea {
 public:
  StagingArea() = default;
  StagingArea(const StagingArea&) = delete;
  StagingArea& operator=(const StagingArea&) = delete;
  ~StagingArea() {
    for (const Path& temporary : temporaries_) unlink(temporary.c_str());
    for (const Path& directory : std::views::reverse(directories_)) rmdir(directory.c_str());
  }

  Path stage_file(const FileToWrite& file) {
    struct stat target{};
    const bool exists = stat(file.path.c_str(), &target) == 0;
    if (exists && !S_ISREG(target.st_mode)) throw FileError("write", file.path, "not a regular file");
    if (!exists) make_directory(file.path.parent_path());
    const int descriptor = open_temporary(file.path, exists ? target.st_mode & 0777U : 0666U);
    // Only a privileged user can preserve the owner. Otherwise the current user becomes the owner.
    if (exists) std::ignore = fchown(descriptor, target.st_uid, target.st_gid);
    const bool is_written =
        (!exists || fchmod(descriptor, target.st_mode & 07777U) == 0) && write_bytes(descriptor, file.bytes);
    if (close(descriptor) != 0 || !is_written) throw_write_error(file.path);
    return temporaries_.back();
  }

  void commit_files() {
    temporaries_.clear();
    directories_.clear();
  }

 private:
  static bool write_bytes(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t byte_count = write(descriptor, bytes.data(), bytes.size());
      if (byte_count < 0) return false;
      bytes.remove_prefix(static_cast<std::size_t>(byte_count));
    }
    return true;
  }

  int open_temporary(const Path& target, mode_t mode) {
    for (std::size_t attempt = temporaries_.size();; ++attempt) {
      Path temporary = target.parent_path() / fmt::format(".fleetc-{}-{}.tmp", getpid(), attempt);
      const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (descriptor < 0 && errno == EEXIST) continue;
      if (descriptor < 0) throw_write_error(target);
      temporaries_.push_back(std::move(temporary));
      return descriptor;
    }
  }

  void make_directory(const Path& directory) {
    if (access(directory.c_str(), F_OK) == 0 || !directory.has_relative_path()) return;
    make_directory(directory.parent_path());
    if (mkdir(directory.c_str(), 0777) == 0) {
      directories_.push_back(directory);
    } else if (errno != EEXIST) {
      throw_write_error(directory);
    }
  }

  SignalBlocker signal_blocker_;
  std::vector<Path> temporaries_;
  std::vector<Path> directories_;
};

}  // namespace

SignalBlocker::SignalBlocker() {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous_mask_);
}

SignalBlocker::~SignalBlocker() { pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }

void replace_files(std::span<const FileToWrite> files) {
  StagingArea staging;
  std::vector<Path> temporaries;
  for (const FileToWrite& file : files) temporaries.push_back(staging.stage_file(file));
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (rename(temporaries[i].c_str(), files[i].path.c_str()) != 0) throw_write_error(files[i].path);
  }
  staging.commit_files();
}

void create_file(const FileToWrite& file) {
  StagingArea staging;
  const Path temporary = staging.stage_file(file);
  if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, file.path.c_str(), RENAME_NOREPLACE) == 0)
    return staging.commit_files();
  // Network file systems lack `renameat2`; `link` also fails if the target exists.
  if (errno != EINVAL || link(temporary.c_str(), file.path.c_str()) != 0) throw_write_error(file.path);
}

}  // namespace fleetc
