#include <fmt/format.h>

#include <algorithm>

#include "cli/report.h"
#include "compiler/output/emit.h"
#include "compiler/output/output_comparison.h"
#include "platform/entry.h"
#include "platform/output_guard.h"
#include "platform/terminal.h"
#include "platform/write_files.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct BuildOptions {
  std::string entry;
  std::string out;
  bool force = false;
  ReportOptions report;
};

// Rebases `outputs` onto `destination`, from the closest directory that contains the entry file and all outputs.
void relocate_outputs(std::vector<Output>& outputs, const Path& destination, Compilation& compilation) {
  Path base = compilation.project.get_entry().parent_path();
  for (const Output& output : outputs) {
    while (!is_within_directory(output.path, base)) base = base.parent_path();
  }
  const DiskFiles disk;
  for (Output& output : outputs) {
    output.path = destination / output.path.lexically_relative(base);
    if (disk.get_real_path(output.path) == output.path) continue;
    report_on_output(Code::PathOutside, output, "leads through a link", compilation)
        .set_help("remove the link, or choose another --out");
  }
}

ExitCode run_build(const BuildOptions& options) {
  Compilation compilation = compile_file(find_entry(options.entry), {.today = options.report.get_date()});
  const auto is_passing = [&] { return get_exit_code(compilation.diagnostics, options.report) == ExitCode::Ok; };
  std::vector<Output> outputs = is_passing() ? render_outputs(compilation) : std::vector<Output>();
  if (is_passing() && options.out.empty()) check_orphaned_outputs(outputs, compilation);
  const Path output_root = options.out.empty() ? compilation.project.get_root()
                                               : DiskFiles().get_real_path(std::filesystem::absolute(options.out));
  if (!options.out.empty()) relocate_outputs(outputs, output_root, compilation);
  std::vector<OutputComparison> changes;
  std::string log;
  if (is_passing()) {
    compilation.run_within_limits({compilation.fleet_files.front(), 0, 0}, [&] {
      changes = compare_outputs(outputs, DiskFiles());
      log = review_changes(changes, output_root, options.force, compilation);
    });
  }
  if (!is_passing()) return report_diagnostics(compilation, options.report, "nothing written");

  std::vector<FileToWrite> files;
  files.reserve(changes.size());
  for (const OutputComparison& change : changes) files.push_back({change.get_output().path, change.get_output().bytes});
  {
    const SignalBlocker held_signals;
    replace_files(files);
    cache_outputs(outputs, output_root);
  }
  write_error(log);
  const std::string summary =
      outputs.empty() ? "nothing to write, as the fleet has no `emit`"
                      : fmt::format("{} written, {} unchanged", format_count(static_cast<Count>(files.size()), "file"),
                                    outputs.size() - files.size());
  return report_diagnostics(compilation, options.report, summary);
}

}  // namespace

Command make_build_command() {
  const auto options = std::make_shared<BuildOptions>();
  Command command{"build",
                  "Check the fleet and write every output; with any error, write nothing",
                  "  fleetc build\n  fleetc build infra/main.fleet --out /tmp/preview\n  fleetc build --force",
                  {make_entry_argument(options->entry),
                   {"--force", &options->force, "Replace the outputs even if manual edits are lost"},
                   {"--out", &options->out, "Write the same relative paths under this directory instead", "DIR"}},
                  [options] { return run_build(*options); }};
  options->report.add_arguments(command.arguments);
  return command;
}

}  // namespace fleetc
