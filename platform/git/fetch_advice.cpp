#include "platform/git/fetch_advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "platform/git/clone.h"
#include "support/display_path.h"
#include "support/text.h"

namespace fleetc {
namespace {

bool is_shell_safe(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("-_./:@+").find(c) != std::string_view::npos;
  });
}

// Refs and names come from untrusted workflows, and users paste these commands into a shell.
std::string quote_shell_word(std::string_view text) {
  if (is_shell_safe(text)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string format_git_prefix(const Path& clone) { return "git -C " + quote_shell_word(format_relative_path(clone)); }

Path find_git_directory(const Path& clone) {
  return DiskFiles().get_kind(clone / ".git") == FileKind::Missing ? clone : clone / ".git";
}

bool is_partial_clone(const Path& clone) {
  return std::ranges::any_of(DiskFiles().list_directory(find_git_directory(clone) / "objects/pack"),
                             [](const std::string& name) { return name.ends_with(".promisor"); });
}

// Reading the files makes git fetch them.
std::string format_fetch_command(const Path& clone, std::string_view commit) {
  return fmt::format("{} archive {} >/dev/null", format_git_prefix(clone),
                     quote_shell_word(fmt::format("{}:.github/workflows", commit)));
}

}  // namespace

std::string format_clone_help(std::string_view repository, std::string_view ref, const Path& checkouts) {
  const Path clone = std::filesystem::absolute(checkouts.empty() ? "checkouts" : checkouts) / repository;
  const bool is_branch = !ref.empty() && !is_commit_id(ref) && ref.find_first_of("*?") == std::string_view::npos;
  std::string command =
      fmt::format("git clone --depth=1 --filter=blob:none --sparse {}{} {} && {} sparse-checkout set .github/workflows",
                  is_branch ? "--branch=" + quote_shell_word(ref) + " " : "",
                  quote_shell_word(fmt::format("https://github.com/{}", repository)),
                  quote_shell_word(format_relative_path(clone)), format_git_prefix(clone));
  if (is_commit_id(ref))
    command += fmt::format(" && {0} fetch --depth=1 origin {1} && {0} checkout {1}", format_git_prefix(clone), ref);
  return fmt::format("run `{}`{}", command, checkouts.empty() ? " and pass `--checkouts checkouts`" : "");
}

std::string format_fetch_ref_help(const Path& clone, std::string_view ref) {
  const bool is_pattern = ref.find('*') != std::string_view::npos;
  const std::string local_ref = is_commit_id(ref) ? std::string(ref) : fmt::format("refs/remotes/origin/{}", ref);
  // The `+` prevents git from parsing a ref that starts with a dash as an option.
  const std::string refspec =
      is_commit_id(ref) ? local_ref : fmt::format("+{}{}:{}", is_pattern ? "refs/heads/" : "", ref, local_ref);
  // `--depth` would truncate the history of a clone that is not shallow.
  const bool is_shallow = DiskFiles().get_kind(find_git_directory(clone) / "shallow") != FileKind::Missing;
  return fmt::format("run `{} fetch {}origin {}{}`", format_git_prefix(clone), is_shallow ? "--depth=1 " : "",
                     quote_shell_word(refspec),
                     !is_pattern && is_partial_clone(clone) ? " && " + format_fetch_command(clone, local_ref) : "");
}

std::string format_fetch_files_help(const Path& clone, std::string_view commit) {
  if (!is_partial_clone(clone)) return fmt::format("run `{} fsck` to see what is damaged", format_git_prefix(clone));
  return fmt::format("run `{}`, which makes git fetch them", format_fetch_command(clone, commit));
}

}  // namespace fleetc
