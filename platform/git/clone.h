// The refs of an untrusted clone, which may be bare, shallow, sparse or partial.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/git/process.h"

namespace fleetc {

// Whether the directory has a `.git` of its own or is a bare clone.
bool is_git_clone(const Path& directory);
// Returns whether `ref` has the syntax of a full or abbreviated commit id.
bool is_commit_id(std::string_view ref);

class GitClone {
 public:
  explicit GitClone(const Path& directory);

  const GitRepository& get_repository() const { return repository_; }
  // The error that git gave when listing the refs, in which case there are none. Empty on success.
  const std::string& get_error() const { return error_; }
  // Returns whether the work tree may lack files because of a sparse checkout.
  bool may_be_sparse() const;
  // Local branches and those of `origin`, without that prefix, sorted.
  std::vector<std::string> list_branches() const;
  // The branch that is checked out, or `HEAD` if none is.
  const std::string& get_current_branch() const { return current_branch_; }
  // Returns whether `ref` is the default branch of `origin`, which is `main` or `master` if the clone records none.
  bool is_default_branch(std::string_view ref) const;
  // Returns the commit or tag id of `ref`, if the clone has it. `ref` is passed to git only if it is an id or `HEAD`.
  std::optional<std::string> resolve_ref(std::string_view ref) const;

 private:
  void add_ref(std::string_view line);

  GitRepository repository_;
  std::string error_;
  std::map<std::string, std::string> ids_;  // By the full name of the ref.
  std::string current_branch_ = "HEAD";
  std::string default_branch_;
};

}  // namespace fleetc
