#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/command.h"
#include "grammar/formatter.h"
#include "platform/entry.h"
#include "platform/fleet_files.h"
#include "platform/terminal.h"
#include "platform/write_files.h"
#include "report/diagnostics/renderers.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct FmtOptions {
  std::vector<std::string> paths;
  bool check = false;
};

// An error in one file does not stop the formatting of the others.
class FmtRun {
 public:
  explicit FmtRun(bool check) : check_(check) {}

  ExitCode get_exit_code() const { return exit_code_; }

  void format_stdin() {
    const auto [name, before] = read_argument("-");
    const std::optional<std::string> after = format_bytes(name, before);
    if (!after) return;
    if (!check_) return write_output(*after);
    if (*after != before) report_changed_file(name);
  }

  void format_path(const Path& argument) {
    run_guarded([&] {
      const Path path = disk_.get_real_path(std::filesystem::absolute(argument));
      if (disk_.get_kind(path) != FileKind::Directory) return format_in_place(path);
      const FleetFiles files = find_fleet_files(disk_, path);
      for (const FileError& failure : files.failures) report_error(failure, ExitCode::UsageOrIoError);
      for (const Path& file : files.paths) run_guarded([&] { format_in_place(file); });
    });
  }

  template <class Step>
  void run_guarded(Step&& step) {
    try {
      step();
    } catch (const FileError& error) {
      report_error(error, ExitCode::UsageOrIoError);
    } catch (const LimitExceeded& limit) {
      report_error(limit, ExitCode::Diagnostics);
    }
  }

 private:
  void format_in_place(const Path& file) {
    if (!seen_.insert(file).second) return;
    if (disk_.get_kind(file) == FileKind::Other) throw FileError("format", file, "not a regular file");
    const std::string before = disk_.read_file(file, limits::file_bytes);
    const std::optional<std::string> after = format_bytes(file, before);
    if (!after || *after == before) return;
    const FileToWrite write{file, *after};
    if (!check_) replace_files({&write, 1});
    report_changed_file(file);
  }

  std::optional<std::string> format_bytes(const Path& file, const std::string& bytes) {
    Context context;
    std::optional<std::string> text = format_file(context, context.sources.add_file(file.string(), bytes));
    if (!text) {
      write_error(render_text(context, std::filesystem::current_path(), {should_use_color(stderr)}, false));
      exit_code_ = std::max(exit_code_, ExitCode::Diagnostics);
    }
    return text;
  }

  void report_changed_file(const Path& file) {
    write_output(
        fmt::format("{} {}\n", check_ ? "would format" : "formatted", escape_unprintable(format_relative_path(file))));
    if (check_) exit_code_ = std::max(exit_code_, ExitCode::Diagnostics);
  }

  void report_error(const std::exception& error, ExitCode exit_code) {
    write_error(fmt::format("error: {}\n", escape_unprintable(error.what())));
    exit_code_ = std::max(exit_code_, exit_code);
  }

  DiskFiles disk_;
  std::set<Path> seen_;
  bool check_;
  ExitCode exit_code_ = ExitCode::Ok;
};

ExitCode run_fmt(const FmtOptions& options) {
  FmtRun run(options.check);
  if (std::ranges::find(options.paths, "-") != options.paths.end()) {
    if (options.paths.size() > 1) throw UsageError("`-` (standard input) must be the only `PATH` argument");
    run.run_guarded([&run] { run.format_stdin(); });
  } else if (options.paths.empty()) {
    run.format_path(".");
  } else {
    for (const std::string& path : options.paths) run.format_path(path);
  }
  return run.get_exit_code();
}

}  // namespace

Command make_fmt_command() {
  const auto options = std::make_shared<FmtOptions>();
  return {"fmt",
          "Format fleet files in the one canonical style",
          "  fleetc fmt                  Every .fleet file below this directory\n"
          "  fleetc fmt --check          The same in CI: change nothing, and fail if something would change\n"
          "  fleetc fmt - < main.fleet   As a filter",
          {{"PATH", &options->paths, "Files and directories, or - for standard input (default: this directory)"},
           {"--check", &options->check, "Only list the files that would change"}},
          [options] { return run_fmt(*options); }};
}

}  // namespace fleetc
