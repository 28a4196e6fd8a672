#include "platform/git/clone.h"

#include "fleetc/limits.h"
#include "platform/git/objects.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view local_branches = "refs/heads/";
constexpr std::string_view origin_branches = "refs/remotes/origin/";

// Returns `nullopt` if `ref` is not a branch.
std::optional<std::string> parse_branch_name(std::string_view ref) {
  for (const std::string_view prefix : {local_branches, origin_branches}) {
    if (ref.starts_with(prefix)) return std::string(ref.substr(prefix.size()));
  }
  return std::nullopt;
}

}  // namespace

bool is_git_clone(const Path& directory) {
  const auto has_entry = [&directory](const char* name) {
    return DiskFiles().get_kind(directory / name) != FileKind::Missing;
  };
  return has_entry(".git") || (has_entry("HEAD") && has_entry("objects") && has_entry("refs"));
}

bool is_commit_id(std::string_view ref) {
  constexpr std::size_t min_id_length = 7;
  return ref.size() >= min_id_length && ref.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

GitClone::GitClone(const Path& directory) : repository_{directory, true} {
  try {
    const char* format = "--format=%(refname)\t%(objectname)\t%(symref)\t%(HEAD)\t%(upstream:trackshort)%(upstream)";
    const std::string listing = GitProcess(repository_, {"for-each-ref", format}).read_to_end();
    for (std::string_view rest = listing; !rest.empty();) add_ref(take_line(rest));
  } catch (const FileError& error) {
    error_ = error.what();
  }
}

void GitClone::add_ref(std::string_view line) {
  const std::vector<std::string_view> fields = split_text(line, '\t');
  const std::optional<std::string> branch = parse_branch_name(fields.at(0));
  if (branch == "HEAD") {
    default_branch_ = parse_branch_name(fields.at(2)).value_or("");
    return;
  }
  // `git fetch` does not advance a local branch, and GitHub runs the commit that `origin` has.
  const bool is_behind = branch && fields.at(4) == "<" + std::string(origin_branches) + *branch;
  if (!is_behind) ids_.emplace(fields.at(0), fields.at(1));
  if (branch && fields.at(3) == "*") {
    current_branch_ = *branch;
    ids_.emplace("HEAD", fields.at(1));
  }
}

bool GitClone::may_be_sparse() const {
  // In a linked work tree `.git` is a file, and the sparse-checkout settings are stored elsewhere.
  const Path git = repository_.directory / ".git";
  return DiskFiles().get_kind(git) != FileKind::Directory ||
         DiskFiles().get_kind(git / "info/sparse-checkout") != FileKind::Missing;
}

std::vector<std::string> GitClone::list_branches() const {
  std::vector<std::string> names;
  for (const auto& [ref, id] : ids_) {
    if (std::optional<std::string> branch = parse_branch_name(ref)) names.push_back(std::move(*branch));
  }
  sort_unique(names);
  return names;
}

bool GitClone::is_default_branch(std::string_view ref) const {
  const std::string branch = parse_branch_name(ref).value_or(std::string(ref));
  if (!default_branch_.empty()) return branch == default_branch_;
  return branch == "main" || (branch == "master" && !resolve_ref("main"));
}

std::optional<std::string> GitClone::resolve_ref(std::string_view ref) const {
  // As on GitHub, a tag comes before a branch of the same name.
  const std::string name(ref);
  for (const std::string& full_name : {name, "refs/tags/" + name, std::string(local_branches) + name,
                                       std::string(origin_branches) + parse_branch_name(ref).value_or(name)}) {
    if (const auto found = ids_.find(full_name); found != ids_.end()) return found->second;
  }
  if (ref != "HEAD" && !is_commit_id(ref)) return std::nullopt;
  try {
    const std::optional<GitObject> commit =
        GitObjects(repository_).read_object(name + "^{commit}", repository_.directory, limits::file_bytes);
    return commit ? std::optional(commit->id) : std::nullopt;
  } catch (const FileError&) {
    // In a partial clone, git may exit without a response if it is not allowed to fetch the object.
    return std::nullopt;
  }
}

}  // namespace fleetc
