// The checkouts that the command line names: git clones and plain directories.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "fleetc/checkouts.h"
#include "platform/git/clone.h"
#include "platform/progress.h"

namespace fleetc {

class CheckoutDirectories final : public Checkouts {
 public:
  // `parent` is the `--checkouts` directory, or empty. Help messages suggest cloning into it.
  CheckoutDirectories(Path parent, ProgressLine& progress) : parent_(std::move(parent)), progress_(progress) {}

  // `directory` is a real path. A later call for the same repository wins.
  void add_checkout(const std::string& repository, const Path& directory);
  // The project at `root` represents the default branch of `repository`. Call it after the last `add_checkout`.
  void set_own_repository(const std::string& repository, const Path& root);

  std::vector<std::string> list_repositories() const override;
  bool is_selection() const override { return parent_.empty(); }
  std::optional<std::vector<std::string>> list_branches(std::string_view repository) const override;
  Checkout open_checkout(std::string_view repository, std::string_view ref) const override;

 private:
  struct CheckoutState {
    std::string repository;
    Path path;
    bool is_own = false;

    // The remaining members are initialized on first use.
    std::mutex mutex;
    bool is_inspected = false;
    std::optional<GitClone> clone;  // Absent for a plain directory.
    std::map<std::string, std::weak_ptr<const FileSystem>> files_by_version;
  };

  void inspect_checkout(CheckoutState& directory) const;
  Checkout open_clone(CheckoutState& directory, std::string_view ref) const;
  void cache_files(std::shared_ptr<const FileSystem> files) const;

  Path parent_;
  ProgressLine& progress_;
  mutable std::map<std::string, CheckoutState> directories_;  // By the repository's name in lower case.
  mutable std::atomic<std::size_t> inspected_count_ = 0;
  mutable std::mutex recent_mutex_;
  mutable std::deque<std::shared_ptr<const FileSystem>> recent_;
};

}  // namespace fleetc
