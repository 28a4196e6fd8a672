// A work tree as it was at one revision, under the same paths. Nothing is checked out.
#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <string>

#include "fleetc/file_system.h"
#include "platform/git/objects.h"

namespace fleetc {

// The ancestors of the work tree exist, and have no other entries.
class GitRevision final : public FileSystem {
 public:
  // Throws FileError if the revision is unknown.
  GitRevision(const GitRepository& repository, std::string_view revision);

  // Throws the first FileError from git, if any. The compiler would report it as an error in the fleet.
  void rethrow_git_failure() const;
  // Ends the git processes until the next read, so that hundreds of revisions can be open at once.
  void stop_git() const;

  FileKind get_kind(const Path& path) const override;
  Path read_link(const Path& link) const override;
  std::vector<std::string> list_directory(const Path& directory) const override;
  std::string read_file(const Path& file, std::size_t max_bytes) const override;

 private:
  struct Entry {
    FileKind kind = FileKind::Missing;
    std::string id;
    GitObjects* repository = nullptr;  // Null for the root of a repository, such as a submodule.
  };
  using Tree = std::map<std::string, Entry>;

  Entry find_tree_entry(const Path& path) const;
  const Tree& load_tree(const Path& directory, Entry entry) const;
  GitObject read_object(GitObjects& repository, const std::string& name, const Path& path, std::size_t max_bytes,
                        std::string_view missing_message) const;

  Path work_tree_;
  bool is_untrusted_;
  mutable std::exception_ptr git_failure_;
  mutable std::mutex mutex_;
  mutable std::map<Path, GitObjects> repositories_;
  mutable std::map<Path, Tree> trees_;
};

}  // namespace fleetc
