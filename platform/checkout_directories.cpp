#include "platform/checkout_directories.h"

#include <fmt/format.h>

#include <algorithm>

#include "fleetc/limits.h"
#include "platform/git/fetch_advice.h"
#include "platform/git/revision.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view workflows_directory = ".github/workflows";

// Returns whether `file`, which the work tree lacks, was deleted rather than excluded by a sparse checkout.
bool was_deleted(const GitRepository& repository, const Path& file) try {
  const std::string path = ":(literal)" + file.lexically_relative(repository.directory).string();
  return !GitProcess(repository, {"ls-files", "-t", "--", path.c_str()}).read_to_end().starts_with('S');
} catch (const FileError&) {
  return false;
}

// Reads all workflows eagerly, so that git can exit and missing objects are detected early; it then throws FileError.
// Files in `work_tree`, if it is not null, take precedence over those of `commit`.
std::shared_ptr<const FileSystem> read_revision_workflows(
    const GitRepository& repository, const std::string& commit,
    const std::shared_ptr<const FileSystem>& work_tree = nullptr) {
  const auto revision = std::make_shared<GitRevision>(repository, commit);
  const auto files = std::make_shared<MemoryFiles>(work_tree ? work_tree : revision);
  try {
    std::size_t remaining_bytes = limits::file_bytes;
    const Path directory = revision->get_real_path(repository.directory / workflows_directory);
    for (const std::string& name : revision->list_directory(directory)) {
      if (!name.ends_with(".yml") && !name.ends_with(".yaml")) continue;
      const Path committed = revision->get_real_path(directory / name);
      const Path file = files->get_real_path(directory / name);
      if (revision->get_kind(committed) != FileKind::File) continue;
      if (work_tree && (work_tree->get_kind(file) != FileKind::Missing || was_deleted(repository, committed))) continue;
      std::string bytes = revision->read_file(committed, remaining_bytes);
      remaining_bytes -= bytes.size();
      files->set_file(file, std::move(bytes));
    }
  } catch (const std::runtime_error&) {
    // The audit encounters a symlink loop or an oversized file again, and reports it with its location.
    revision->rethrow_git_failure();
  }
  revision->stop_git();
  return files;
}

}  // namespace

void CheckoutDirectories::add_checkout(const std::string& repository, const Path& directory) {
  CheckoutState& entry = directories_[fold_case(repository)];
  entry.repository = repository;
  entry.path = directory;
}

void CheckoutDirectories::set_own_repository(const std::string& repository, const Path& root) {
  // A separate clone of the repository may have refs that the project lacks, but a plain directory has no refs.
  const auto existing = directories_.find(fold_case(repository));
  add_checkout(repository,
               existing != directories_.end() && is_git_clone(existing->second.path) ? existing->second.path : root);
  directories_.at(fold_case(repository)).is_own = true;
}

std::vector<std::string> CheckoutDirectories::list_repositories() const {
  std::vector<std::string> names;
  names.reserve(directories_.size());
  for (const auto& [key, directory] : directories_) names.push_back(directory.repository);
  return names;
}

void CheckoutDirectories::inspect_checkout(CheckoutState& directory) const {
  if (directory.is_inspected) return;
  progress_.show_text(
      fmt::format("Reading repository {} of {}: {}", ++inspected_count_, directories_.size(), directory.repository));
  if (is_git_clone(directory.path)) directory.clone.emplace(directory.path);
  directory.is_inspected = true;
}

std::optional<std::vector<std::string>> CheckoutDirectories::list_branches(std::string_view repository) const {
  const auto found = directories_.find(fold_case(repository));
  if (found == directories_.end()) return std::nullopt;
  CheckoutState& directory = found->second;
  const std::scoped_lock lock(directory.mutex);
  inspect_checkout(directory);
  if (!directory.clone || !directory.clone->get_error().empty()) return std::nullopt;
  std::vector<std::string> names = directory.clone->list_branches();
  // A pull request is checked out without any branch, but its work tree still represents the default branch.
  if (directory.is_own &&
      std::ranges::none_of(names, [&](const auto& name) { return directory.clone->is_default_branch(name); })) {
    names.insert(std::ranges::lower_bound(names, "main"), "main");
  }
  return names;
}

Checkout CheckoutDirectories::open_checkout(std::string_view repository, std::string_view ref) const {
  const auto found = directories_.find(fold_case(repository));
  if (found == directories_.end()) {
    return {.repository = std::string(repository),
            .ref = std::string(ref),
            .error = "there is no checkout of " + quote_code(repository),
            .help = format_clone_help(repository, ref, parent_)};
  }
  CheckoutState& directory = found->second;
  const std::scoped_lock lock(directory.mutex);
  inspect_checkout(directory);
  if (directory.is_own && (ref.empty() || !directory.clone || directory.clone->is_default_branch(ref))) {
    return {.repository = directory.repository, .is_own_project = true};
  }
  if (directory.clone) return open_clone(directory, ref);
  return {directory.repository, "", std::make_shared<DiskFiles>(), directory.path, directory.path.string()};
}

Checkout CheckoutDirectories::open_clone(CheckoutState& directory, std::string_view ref) const {
  const GitClone& clone = *directory.clone;
  Checkout checkout{directory.repository, ref.empty() ? clone.get_current_branch() : std::string(ref), nullptr,
                    directory.path};
  const std::string name = "the checkout of " + quote_code(directory.repository);
  const auto disk = std::make_shared<DiskFiles>();
  // Uncommitted edits of a workflow must be checked instead of the last commit.
  const bool reads_work_tree = ref.empty() && disk->get_kind(directory.path / workflows_directory) != FileKind::Missing;
  if (reads_work_tree && !clone.may_be_sparse()) {
    checkout.files = disk;
    checkout.version = directory.path.string();
    return checkout;
  }
  if (!clone.get_error().empty()) {
    checkout.error = fmt::format("git cannot read {}", name);
    checkout.help = clone.get_error();
    return checkout;
  }
  const std::optional<std::string> commit = clone.resolve_ref(ref.empty() ? "HEAD" : ref);
  if (!commit) {
    checkout.error =
        ref.empty() ? name + " has no commit checked out" : fmt::format("{} has no ref {}", name, quote_code(ref));
    checkout.help =
        ref.empty() ? "check out a branch there, or list `refs`" : format_fetch_ref_help(directory.path, ref);
    return checkout;
  }
  checkout.version = reads_work_tree ? directory.path.string() : *commit;
  try {
    std::weak_ptr<const FileSystem>& cached = directory.files_by_version[checkout.version];
    checkout.files = cached.lock();
    if (!checkout.files)
      cached = checkout.files =
          read_revision_workflows(clone.get_repository(), *commit, reads_work_tree ? disk : nullptr);
    cache_files(checkout.files);
  } catch (const FileError&) {
    checkout.error = fmt::format("{} lacks the workflows of {}", name, quote_code(checkout.ref));
    checkout.help = format_fetch_files_help(directory.path, *commit);
  }
  return checkout;
}

// An LRU cache, so that workflows which many repositories share are read only once.
void CheckoutDirectories::cache_files(std::shared_ptr<const FileSystem> files) const {
  constexpr std::size_t max_cached_count = 16;
  const std::scoped_lock lock(recent_mutex_);
  std::erase(recent_, files);
  recent_.push_back(std::move(files));
  if (recent_.size() > max_cached_count) recent_.pop_front();
}

}  // namespace fleetc
