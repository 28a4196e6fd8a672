#include "platform/git/revision.h"

#include <fmt/format.h>

#include "fleetc/limits.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view submodule_mode = "160000";

FileKind parse_git_mode(std::string_view mode) {
  if (mode.starts_with("100")) return FileKind::File;
  return mode == "120000" ? FileKind::Link : FileKind::Directory;
}

}  // namespace

GitRevision::GitRevision(const GitRepository& repository, std::string_view revision)
    : work_tree_(repository.directory), is_untrusted_(repository.is_untrusted) {
  GitObjects& objects = repositories_.try_emplace(work_tree_, repository).first->second;
  load_tree(work_tree_, {FileKind::Directory, std::string(revision), &objects});
}

void GitRevision::rethrow_git_failure() const {
  const std::scoped_lock lock(mutex_);
  if (git_failure_) std::rethrow_exception(git_failure_);
}

void GitRevision::stop_git() const {
  const std::scoped_lock lock(mutex_);
  for (auto& [directory, objects] : repositories_) objects.stop_process();
}

GitObject GitRevision::read_object(GitObjects& repository, const std::string& name, const Path& path,
                                   std::size_t max_bytes, std::string_view missing_message) const try {
  std::optional<GitObject> object = repository.read_object(name, path, max_bytes);
  if (!object) throw FileError("read the git history of", path, missing_message);
  return std::move(*object);
} catch (const FileError&) {
  if (!git_failure_) git_failure_ = std::current_exception();
  throw;
}

const GitRevision::Tree& GitRevision::load_tree(const Path& directory, Entry entry) const {
  if (const auto cached = trees_.find(directory); cached != trees_.end()) return cached->second;
  if (entry.repository == nullptr) {
    // A submodule that is not checked out is an empty directory on disk too. An untrusted one may point anywhere.
    if (is_untrusted_ || DiskFiles().get_kind(directory / ".git") == FileKind::Missing) return trees_[directory];
    entry.repository = &repositories_.try_emplace(directory, GitRepository{directory}).first->second;
  }
  const GitObject object =
      read_object(*entry.repository, entry.id + "^{tree}", directory, limits::file_bytes,
                  fmt::format("there is no revision {}; a shallow clone may need `git fetch`", quote_code(entry.id)));
  // Each record is "MODE NAME", a zero byte and a binary id.
  Tree entries;
  const std::size_t id_bytes = object.id.size() / 2;
  for (std::string_view rest = object.bytes; !rest.empty();) {
    const std::size_t space = rest.find(' ');
    const std::size_t terminator = rest.find('\0');
    if (space >= terminator || terminator >= rest.size() || rest.size() - terminator - 1 < id_bytes) {
      throw FileError("list", directory, "its git tree is damaged");
    }
    const std::string_view mode = rest.substr(0, space);
    Entry child{parse_git_mode(mode), {}, mode == submodule_mode ? nullptr : entry.repository};
    for (const char byte : rest.substr(terminator + 1, id_bytes)) {
      child.id += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    entries.emplace(rest.substr(space + 1, terminator - space - 1), std::move(child));
    rest.remove_prefix(terminator + 1 + id_bytes);
  }
  return trees_.emplace(directory, std::move(entries)).first->second;
}

GitRevision::Entry GitRevision::find_tree_entry(const Path& path) const {
  if (path == work_tree_) return {FileKind::Directory};
  if (!path.has_relative_path()) return {};
  const Entry parent = find_tree_entry(path.parent_path());
  if (parent.kind != FileKind::Directory) return {};
  const Tree& entries = load_tree(path.parent_path(), parent);
  const auto entry = entries.find(path.filename().string());
  return entry == entries.end() ? Entry() : entry->second;
}

FileKind GitRevision::get_kind(const Path& path) const {
  // The directories above the work tree exist, and so does `.git`, by which a project finds its root.
  const bool is_ancestor = (work_tree_ / ".git" / "").native().starts_with((path / "").native());
  const std::scoped_lock lock(mutex_);
  return is_ancestor ? FileKind::Directory : find_tree_entry(path).kind;
}

Path GitRevision::read_link(const Path& link) const { return read_file(link, limits::text_bytes); }

std::vector<std::string> GitRevision::list_directory(const Path& directory) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  if (const Entry entry = find_tree_entry(directory); entry.kind == FileKind::Directory) {
    for (const auto& [name, child] : load_tree(directory, entry)) names.push_back(name);
  }
  return names;
}

std::string GitRevision::read_file(const Path& file, std::size_t max_bytes) const {
  const std::scoped_lock lock(mutex_);
  const Entry entry = find_tree_entry(file);
  if (entry.kind != FileKind::File && entry.kind != FileKind::Link) {
    throw FileError("read", file, "no such file at that revision");
  }
  return read_object(*entry.repository, entry.id, file, max_bytes, "this clone lacks its contents").bytes;
}

}  // namespace fleetc
