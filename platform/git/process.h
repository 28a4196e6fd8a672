// One run of git. No shell is involved.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>

#include "fleetc/file_system.h"

namespace fleetc {

struct GitRepository {
  Path directory;  // The real path of a work tree or of a bare clone.
  // If true, git runs with network protocols, hooks and `core.fsmonitor` disabled.
  bool is_untrusted = false;
};

// Throws FileError if git cannot be started or exits early. Not thread-safe.
class GitProcess {
 public:
  GitProcess(const GitRepository& repository, std::initializer_list<const char*> arguments);
  GitProcess(const GitProcess&) = delete;
  GitProcess& operator=(const GitProcess&) = delete;
  ~GitProcess() { wait_for_exit(); }

  void write_input(std::string_view text);
  // Without its line end.
  std::string read_line();
  std::string read_bytes(std::size_t bytes);
  // Returns all remaining output. Throws FileError unless git exits with status 0.
  std::string read_to_end();

 private:
  // Closes the channel, and returns whether git exited with status 0.
  bool wait_for_exit();
  [[noreturn]] void throw_error() const;

  Path directory_;
  pid_t pid_ = 0;
  std::FILE* channel_ = nullptr;
};

}  // namespace fleetc
