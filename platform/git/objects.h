// Reads a repository's objects through one `git cat-file --batch` process. Object names are sent on its standard input,
// so none can be parsed as an option.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/git/process.h"

namespace fleetc {

struct GitObject {
  std::string id;  // In hexadecimal.
  std::string bytes;
};

// Not thread-safe. Throws FileError if git cannot be started or exits.
class GitObjects {
 public:
  explicit GitObjects(GitRepository repository) : repository_(std::move(repository)) {}

  // Returns `nullopt` if `name` is missing or ambiguous. Throws LimitExceeded for `file` above `max_bytes`.
  std::optional<GitObject> read_object(std::string_view name, const Path& file, std::size_t max_bytes);
  // The next `read_object` starts a new process.
  void stop_process() { git_.reset(); }

 private:
  GitRepository repository_;
  std::optional<GitProcess> git_;
};

}  // namespace fleetc
