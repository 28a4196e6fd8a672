#include "platform/output_guard.h"

#include <fmt/format.h>

#include "compiler/output/emit.h"
#include "platform/git/work_tree.h"
#include "platform/write_files.h"
#include "support/display_path.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view cache_directory_name = ".fleetc";

// A repository can contain a symbolic link under this name, which must not redirect a read or a write.
bool is_free_of_links(const Path& path) { return DiskFiles().get_real_path(path) == path; }

std::optional<std::string> read_cache_file(const Path& path) try {
  if (!is_free_of_links(path) || DiskFiles().get_kind(path) != FileKind::File) return std::nullopt;
  return DiskFiles().read_file(path, limits::bytes);
} catch (const std::runtime_error&) {
  return std::nullopt;
}

// The suffix hides the copies from formatters and other tools that select files by extension.
Path get_copy_path(const Output& output, const Path& root) {
  return root / cache_directory_name / (output.path.lexically_relative(root) += ".copy");
}

// Finds the manual edits by comparing the file with the cached copy or with its committed version.
Replacement evaluate_replacement(const OutputComparison& comparison, const Path& root, const Compilation& compilation) {
  const Output& output = comparison.get_output();
  Replacement cached = comparison.judge_replacement(compilation, read_cache_file(get_copy_path(output, root)));
  const bool equals_copy = cached.has_previous && cached.edit_count == 0;
  if (!cached.has_header || cached.other_fleet || (equals_copy && cached.added.empty())) return cached;

  const GitFileState state = read_git_file_state(output.path);
  if (equals_copy) {
    // Additions are logged only if they may restore something that was deleted.
    if (!state.committed_bytes || state.committed_bytes == comparison.get_old_bytes()) cached.added.clear();
    return cached;
  }
  if (state.is_unmerged) return comparison.judge_replacement(compilation, comparison.get_old_bytes());
  if (!state.committed_bytes) return cached;
  Replacement committed = comparison.judge_replacement(compilation, state.committed_bytes);
  // A checkout makes the cached copy stale, and a build makes the commit stale. The one with fewer edits is the base.
  const bool is_commit_closer = !cached.has_previous || committed.edit_count < cached.edit_count;
  return committed.has_previous && is_commit_closer ? committed : cached;
}

void report_refusal(const Output& output, const Replacement& replacement, Compilation& compilation) {
  if (replacement.other_fleet) {
    const std::string entry = quote_code(format_relative_path(*replacement.other_fleet));
    report_on_output(Code::OutputHandwritten, output, "is an output of another fleet, " + entry, compilation)
        .set_help("give each fleet its own output `path`, or build with --force to take the file over");
    return;
  }
  Diagnostic& diagnostic =
      report_on_output(Code::OutputHandwritten, output,
                       "holds text that the fleet does not give, and replacing it would lose:", compilation);
  diagnostic.details = replacement.lost;
  diagnostic.set_help(replacement.has_header && !replacement.has_previous
                          ? "neither `.fleetc` nor git has a version to compare with, so these may be manual edits; "
                            "put them in the fleet, commit the file, or build with --force"
                          : "put that in the fleet or in a file of your own, or build with --force to delete it");
}

}  // namespace

std::string review_changes(const std::vector<OutputComparison>& changes, const Path& root, bool force,
                           Compilation& compilation) {
  std::string log;
  for (const OutputComparison& change : changes) {
    log += fmt::format("wrote {}\n", escape_unprintable(format_relative_path(change.get_output().path)));
    if (!change.get_old_bytes()) continue;
    const Replacement replacement = evaluate_replacement(change, root, compilation);
    for (const auto* lines : {&replacement.dropped, &replacement.lost}) {
      for (const std::string& line : *lines) log += fmt::format("  dropped {}\n", line);
    }
    for (const std::string& line : replacement.added) log += fmt::format("  added {}\n", line);
    if (!replacement.lost.empty() && !force) report_refusal(change.get_output(), replacement, compilation);
  }
  return log;
}

void cache_outputs(std::span<const Output> outputs, const Path& root) try {
  if (outputs.empty()) return;
  std::vector<FileToWrite> files = {{root / cache_directory_name / ".gitignore", "*\n"}};
  for (const Output& output : outputs) files.push_back({get_copy_path(output, root), output.bytes});
  for (const FileToWrite& file : files) {
    if (!is_free_of_links(file.path)) return;
  }
  std::erase_if(files, [](const FileToWrite& file) { return read_cache_file(file.path) == file.bytes; });
  replace_files(files);
} catch (const FileError&) {
  return;
}

}  // namespace fleetc
