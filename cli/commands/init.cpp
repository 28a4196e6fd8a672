#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "api/formats.h"
#include "cli/checkout_arguments.h"
#include "cli/command.h"
#include "cli/report.h"
#include "compiler/analysis/init/initial_fleet.h"
#include "platform/entry.h"
#include "platform/git/work_tree.h"
#include "platform/write_files.h"
#include "support/display_path.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct InitOptions {
  std::string entry;
  std::string runners;
  CheckoutArguments checkouts;
  ReportOptions report;
};

std::string format_init_summary(const InitialFleet& fleet) {
  const bool is_starter = fleet.contents.empty();
  std::string text = is_starter ? "as a starter" : fmt::format("with {}", fmt::join(fleet.contents, ", and "));
  if (!fleet.unknowns.empty()) text += fmt::format("; could not tell {}", fmt::join(fleet.unknowns, ", nor "));
  return text + (is_starter ? "; edit it, then run `fleetc check`" : "; next, run `fleetc check`");
}

ExitCode run_init(const InitOptions& options) {
  Path entry = std::filesystem::absolute(options.entry.empty() ? "." : options.entry);
  if (entry.extension() != ".fleet") entry /= default_entry;
  const Project project(std::make_shared<DiskFiles>(), entry);
  const std::string display_path = format_relative_path(project.get_entry());
  if (project.get_files().get_kind(project.get_entry()) != FileKind::Missing) {
    throw UsageError(
        fmt::format("{} already exists; `fleetc import FILE` prints declarations to add to it", display_path));
  }

  Context context;
  ProgressLine progress;
  InitRequest request{.formats = get_builtin_formats(),
                      .files = list_unignored_files(project.get_root()),
                      .options = {.today = options.report.get_date()}};
  options.checkouts.apply_to_options(request.options, entry, progress);
  if (!options.runners.empty()) {
    NamedText text = read_argument(options.runners);
    request.runner_list = context.sources.add_file(std::move(text.name), std::move(text.bytes));
  }
  const std::optional<InitialFleet> fleet = generate_initial_fleet(project, request, context);
  progress.clear();
  if (!fleet || get_exit_code(context.diagnostics, options.report) != ExitCode::Ok) {
    return report_diagnostics(context, options.report, project.get_root(), "nothing written");
  }
  create_file({project.get_entry(), fleet->text});
  return report_diagnostics(context, options.report, project.get_root(),
                            fmt::format("wrote {} {}", display_path, format_init_summary(*fleet)));
}

}  // namespace

Command make_init_command() {
  const auto options = std::make_shared<InitOptions>();
  Command command{
      "init",
      "Write main.fleet from the files that the repository already has, or a starter",
      "  fleetc init\n"
      "  gh api --paginate repos/OWNER/REPO/actions/runners | fleetc init --runners -",
      {{"FILE", &options->entry, "The .fleet file to write, or its directory (default: main.fleet)"},
       {"--runners", &options->runners, "Also import GitHub's list of runners; `-` is standard input", "JSON"}},
      [options] { return run_init(*options); }};
  options->checkouts.add_arguments(command.arguments);
  options->report.add_arguments(command.arguments);
  return command;
}

}  // namespace fleetc
