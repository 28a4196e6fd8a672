// The other repositories that a compilation may read. The caller supplies them; a fleet file can name a repository, but
// never its path.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/file_system.h"

namespace fleetc {

// The files of one repository at one ref.
struct Checkout {
  std::string repository;  // `OWNER/NAME`, in the caller's letter case.
  std::string ref;         // Empty for a plain directory, which matches every ref.
  // Null if the ref cannot be read. `error` then holds the cause, and `help` the remedy.
  std::shared_ptr<const FileSystem> files;
  Path root;  // The real path of the repository's root directory in `files`.
  // An id such as a commit hash. Checkouts of one repository with equal versions have the same files.
  std::string version;
  // This ref is the compilation's own project, so a null `files` is not an error.
  bool is_own_project = false;
  std::string error;
  std::string help;
};

// Repository names match case-insensitively. Implementations must be thread-safe.
class Checkouts {
 public:
  virtual ~Checkouts() = default;

  // Returns every `OWNER/NAME` that has a checkout, sorted by lower-case name.
  virtual std::vector<std::string> list_repositories() const = 0;
  // Whether the repositories were selected individually, so that a pattern may also match unlisted ones.
  virtual bool is_selection() const { return false; }
  // Returns the sorted branch names, or nothing for a plain directory, which matches every ref.
  virtual std::optional<std::vector<std::string>> list_branches(std::string_view repository) const = 0;
  // `ref` is a branch, tag or commit, or empty for the current checkout. `repository` need not exist. Each call may
  // read the files again, so cache the result.
  virtual Checkout open_checkout(std::string_view repository, std::string_view ref) const = 0;
};

}  // namespace fleetc
