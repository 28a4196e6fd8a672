#include <algorithm>
#include <future>
#include <memory>

#include "cli/checkout_arguments.h"
#include "cli/report.h"
#include "platform/entry.h"
#include "platform/git/revision.h"
#include "platform/history_files.h"
#include "report/reports.h"
#include "support/display_path.h"

namespace fleetc {
namespace {

// An unset variable in a script yields an empty `--base`, which must not default to HEAD and report "no change".
constexpr std::string_view unset_base = "\n";

struct DiffArguments {
  std::string file;
  std::string new_file;
  std::string base{unset_base};
  bool skip_audits = false;
  std::vector<std::string> without;
  CheckoutArguments checkouts;
  std::vector<std::string> history;
  ReportOptions report;
};

// Returns `nullopt` if `entry` does not exist at `revision`.
std::optional<Compilation> compile_at_revision(const std::string& revision, const Path& entry, CompileOptions options) {
  const Project project(std::make_shared<DiskFiles>(), entry);
  if (project.get_files().get_kind(project.get_root() / ".git") == FileKind::Missing) {
    throw UsageError(format_relative_path(entry) + " is in no git work tree; to compare two files, name both");
  }
  const auto files = std::make_shared<GitRevision>(GitRepository{project.get_root()}, revision);
  if (files->get_kind(files->get_real_path(project.get_entry())) != FileKind::File) return std::nullopt;
  options.files = files;
  Compilation compilation = compile_file(project.get_entry(), std::move(options));
  files->rethrow_git_failure();
  return compilation;
}

struct DiffSides {
  std::optional<Compilation> before;  // Absent if the fleet does not exist at the revision.
  Compilation after;
};

DiffSides compile_sides(const DiffArguments& arguments, const std::shared_ptr<const History>& history) {
  const bool has_base = arguments.base != unset_base;
  if (has_base && !arguments.new_file.empty()) throw UsageError("give two files or `--base`, not both");
  const Path old_entry = find_entry(arguments.file);
  const Path new_entry = arguments.new_file.empty() ? old_entry : find_entry(arguments.new_file);

  ProgressLine progress;
  CompileOptions options{
      .today = arguments.report.get_date(), .run_audits = !arguments.skip_audits, .history = history};
  arguments.checkouts.apply_to_options(options, new_entry, progress);
  std::future<std::optional<Compilation>> before = std::async(std::launch::async, [&, options] {
    if (has_base) return compile_at_revision(arguments.base, old_entry, options);
    if (arguments.new_file.empty() && arguments.without.empty()) return compile_at_revision("HEAD", old_entry, options);
    return std::optional(compile_file(old_entry, options));
  });
  options.without = arguments.without;
  Compilation after = compile_file(new_entry, std::move(options));
  return {before.get(), std::move(after)};
}

ExitCode run_diff(const DiffArguments& arguments) {
  const std::shared_ptr<const History> history = read_history_files(arguments.history);
  auto [before, after] = compile_sides(arguments, history);
  const bool is_new = !before;
  if (is_new) before = compile_text("");

  const std::string& format = arguments.report.format;
  DiffReport report{*before,
                    after,
                    diff_fleets(*before, after),
                    is_new,
                    arguments.report.verbose,
                    format == "markdown" ? after.project.get_root() : std::filesystem::current_path()};
  if (before->resolved && after.resolved) {
    report.costs.emplace(FleetCost(before->fleet), FleetCost(after.fleet));
    if (history)
      report.waits = {format_history_summary(*history), compute_wait_changes(*history, before->fleet, after.fleet)};
  }
  write_report(report, format);

  const Severity failure_severity = arguments.report.strict ? Severity::Warning : Severity::Error;
  const auto is_failure = [failure_severity](const Diagnostic* diagnostic) {
    return diagnostic->severity <= failure_severity;
  };
  return std::ranges::any_of(report.diff.introduced, is_failure) ? ExitCode::Diagnostics : ExitCode::Ok;
}

}  // namespace

Command make_diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  ReportOptions& report = arguments->report;
  Command command{"diff",
                  "Show what a change does to labels, capacity and diagnostics",
                  "  fleetc diff                       uncommitted changes\n"
                  "  fleetc diff --base origin/main --format markdown\n"
                  "  fleetc diff --without site:us-east-1 --checkouts ../checkouts\n"
                  "  fleetc diff old.fleet new.fleet",
                  {make_entry_argument(arguments->file),
                   {"NEW", &arguments->new_file, "Compare FILE with this fleet, instead of with its own history"},
                   {"--base", &arguments->base, "The git revision to compare with (default: HEAD)", "REV"},
                   {"--format", &report.format, "How to print the changes", "", {"text", "markdown", "json"}},
                   {"--skip-audits", &arguments->skip_audits, "Omit diagnostics in workflows and master configs"},
                   {"--strict", &report.strict, "Exit with 1 if a warning is introduced, not only an error"},
                   {"--verbose", &report.verbose, "List notes too, and do not group similar entries"},
                   report.make_today_argument(),
                   make_history_argument(arguments->history),
                   make_without_argument(arguments->without)},
                  [arguments] { return run_diff(*arguments); }};
  arguments->checkouts.add_arguments(command.arguments);
  return command;
}

}  // namespace fleetc
