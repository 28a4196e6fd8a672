#include "fleetc/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

Path find_root(const FileSystem& files, const Path& entry_directory) {
  for (Path directory = entry_directory;; directory = directory.parent_path()) {
    if (files.get_kind(directory / ".git") != FileKind::Missing) return directory;
    if (!directory.has_relative_path()) return entry_directory;
  }
}

}  // namespace

Project::Project(std::shared_ptr<const FileSystem> files, const Path& entry)
    : files_(std::move(files)),
      entry_(files_->get_real_path(entry.parent_path()) / entry.filename()),
      root_(find_root(*files_, entry_.parent_path())) {}

Project::Project(const Checkout& checkout)
    : files_(checkout.files),
      entry_(checkout.root / "main.fleet"),
      root_(checkout.root),
      foreign_({checkout.repository, checkout.ref}) {}

std::string Project::format_path(const Path& path) const {
  std::string relative = path.lexically_relative(entry_.parent_path()).string();
  if (!foreign_) return relative;
  return fmt::format("{}{}{}:{}", foreign_->repository, foreign_->ref.empty() ? "" : "@", foreign_->ref, relative);
}

std::optional<std::string_view> Project::find_path_violation(const Path& real) const {
  const Path relative_path = real.lexically_relative(root_);
  if (relative_path.empty() || *relative_path.begin() == "..") return "leads outside the project";
  const auto is_git_directory = [](const Path& part) { return equals_ignoring_case(part.native(), ".git"); };
  if (std::ranges::any_of(relative_path, is_git_directory)) return "leads into `.git`";
  if (equals_ignoring_case(relative_path.begin()->native(), ".fleetc")) return "leads into `.fleetc`";
  return std::nullopt;
}

std::optional<Path> Project::resolve_path(const UnresolvedPath& path, Context& context) const {
  context.budget.consume_work(cost::file + path.text.size() * cost::value, path.location.span);
  try {
    Path real = files_->get_real_path(path.directory / path.text);
    const auto violation = Path(path.text).is_absolute() ? "is an absolute path" : find_path_violation(real);
    if (!violation) return real;
    const std::string name = foreign_ ? format_path(path.directory / path.text) : path.text;
    context.diagnostics
        .add_diagnostic(Code::PathOutside, path.location, name, fmt::format("{} {}", quote_code(name), *violation))
        .set_help(foreign_ ? "a link in a checkout must stay inside that checkout"
                           : "write a relative path that stays inside the git work tree, or without one, the entry "
                             "file's directory");
  } catch (const FileError& error) {
    context.diagnostics.add_diagnostic(Code::Unreadable, path.location, path.text, error.what());
  }
  return std::nullopt;
}

std::optional<std::vector<Path>> Project::find_files(const UnresolvedPath& pattern, Context& context) const {
  const auto resolve_match = [&](const Path& match) {
    return resolve_path({match.string(), pattern.directory, pattern.location}, context);
  };
  std::vector<Path> matches = {Path()};
  for (const Path& part : Path(pattern.text)) {
    std::vector<Path> next_matches;
    for (const Path& match : matches) {
      if (!has_wildcard(part.native())) {
        next_matches.push_back(match / part);
        continue;
      }
      const std::optional<Path> directory = resolve_match(match);
      if (!directory) return std::nullopt;
      try {
        for (const std::string& name : files_->list_directory(*directory)) {
          context.budget.consume_work(cost::name_run, pattern.location.span);
          // Wildcards skip hidden files as in a shell, such as an editor's `.#main.fleet`.
          const bool hidden = name.starts_with('.') && !part.native().starts_with('.');
          if (!hidden && matches_pattern(part.native(), name)) next_matches.push_back(match / name);
        }
      } catch (const FileError& error) {
        context.diagnostics.add_diagnostic(Code::Unreadable, pattern.location, pattern.text, error.what());
        return std::nullopt;
      }
    }
    matches = std::move(next_matches);
  }
  std::ranges::sort(matches, {}, &Path::native);
  std::vector<Path> files;
  for (const Path& match : matches) {
    std::optional<Path> real = resolve_match(match);
    if (!real) return std::nullopt;
    if (files_->get_kind(*real) == FileKind::File) files.push_back(std::move(*real));
  }
  return files;
}

std::optional<FileId> Project::load_file(const Path& file, const SourceLocation& referenced_at,
                                         Context& context) const {
  try {
    if (files_->get_kind(file) == FileKind::Other) throw FileError("read", file, "not a regular file");
    std::string bytes = files_->read_file(file, limits::file_bytes);
    context.budget.consume_bytes(bytes.size());
    const FileId source = context.sources.add_file(foreign_ ? format_path(file) : file.string(), std::move(bytes));
    if (foreign_) context.foreign_files[source] = {foreign_->repository, foreign_->ref, referenced_at.span};
    return source;
  } catch (const FileError& error) {
    context.diagnostics.add_diagnostic(Code::Unreadable, referenced_at, format_path(file), error.what());
  } catch (const LimitExceeded& limit) {
    context.diagnostics.report_limit(LimitExceeded(referenced_at.span, limit.what()));
  }
  return std::nullopt;
}

}  // namespace fleetc
