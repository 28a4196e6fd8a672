#include <algorithm>

#include "cli/checkout_arguments.h"
#include "cli/report.h"
#include "fleetc/outputs.h"
#include "platform/entry.h"
#include "platform/history_files.h"
#include "report/diagnostics/renderers.h"
#include "report/reports.h"

namespace fleetc {
namespace {

struct CheckOptions {
  std::string entry;
  std::string runners;
  bool skip_outputs = false;
  std::vector<std::string> without;
  CheckoutArguments checkouts;
  std::vector<std::string> history;
  ReportOptions report;
};

ExitCode run_check(const CheckOptions& options) {
  if (!options.without.empty() && !options.runners.empty()) {
    throw UsageError("give `--without` or `--runners`, not both: GitHub's list shows the runners as they really are");
  }
  if (options.runners == "-" && std::ranges::count(options.history, "-") > 0) {
    throw UsageError("only one of `--runners` and `--history` can read standard input");
  }
  CompileOptions compile_options{.today = options.report.get_date(), .run_audits = true, .without = options.without};
  const Path entry = find_entry(options.entry);
  if (!options.runners.empty()) compile_options.runner_list = read_argument(options.runners);
  const std::shared_ptr<const History> history = compile_options.history = read_history_files(options.history);
  Compilation compilation = options.checkouts.compile_fleet(entry, std::move(compile_options));
  // The files on disk were built from the whole fleet, so with `--without` they would always be reported as stale.
  if (!options.skip_outputs && options.without.empty() && compilation.resolved) {
    compilation.run_within_limits({compilation.fleet_files.front(), 0, 0}, [&] { check_outputs(compilation); });
  }
  if (options.report.format == "github" || options.report.format == "sarif") localize_spans(compilation);
  return report_diagnostics(compilation, options.report, format_check_summary(compilation, history.get()));
}

}  // namespace

Command make_check_command() {
  const auto options = std::make_shared<CheckOptions>();
  Command command{"check",
                  "Check the fleet, compare its outputs with the files on disk and run its audits; write nothing",
                  "  fleetc check\n  fleetc check --strict --format github\n"
                  "  fleetc check --checkouts ../checkouts --without site:us-east-1\n"
                  "  gh api --paginate repos/OWNER/REPO/actions/runners | fleetc check --runners -",
                  {make_entry_argument(options->entry),
                   {"--skip-outputs", &options->skip_outputs, "Do not compare outputs with the files on disk"},
                   {"--runners", &options->runners,
                    "Compare with GitHub's list of registered runners (`-` for standard input)", "JSON"},
                   make_history_argument(options->history),
                   make_without_argument(options->without)},
                  [options] { return run_check(*options); }};
  options->checkouts.add_arguments(command.arguments);
  options->report.add_arguments(command.arguments);
  return command;
}

}  // namespace fleetc
