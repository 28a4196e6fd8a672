#include <memory>

#include "cli/checkout_arguments.h"
#include "cli/report.h"
#include "platform/entry.h"
#include "platform/history_files.h"
#include "report/reports.h"

namespace fleetc {
namespace {

struct UsesArguments {
  std::string label;
  std::string entry;
  std::string format = "text";
  std::vector<std::string> without;
  CheckoutArguments checkouts;
  std::vector<std::string> history;
  ReportOptions report;
};

// A directory can have the name of a label, so a single argument selects the fleet only if it has path syntax.
bool has_path_syntax(std::string_view argument) {
  return argument.ends_with(".fleet") || argument.ends_with('/') || argument.starts_with('/') || argument == "." ||
         argument == ".." || argument.starts_with("./") || argument.starts_with("../");
}

ExitCode run_uses(UsesArguments arguments) {
  if (arguments.entry.empty() && has_path_syntax(arguments.label)) std::swap(arguments.entry, arguments.label);
  Compilation compilation = arguments.checkouts.compile_fleet(
      find_entry(arguments.entry),
      {.today = arguments.report.get_date(), .run_audits = true, .without = arguments.without});
  if (!compilation.resolved) return report_diagnostics(compilation, arguments.report);
  const std::shared_ptr<const History> history = read_history_files(arguments.history);
  UsesReport uses_report{compilation, {}, history.get(), std::filesystem::current_path()};
  if (arguments.label.empty()) {
    uses_report.uses = find_pool_uses(compilation, uses_report.history);
  } else {
    uses_report.uses = find_label_uses(compilation, arguments.label, uses_report.history);
  }
  write_report(uses_report, arguments.format);
  return ExitCode::Ok;
}

}  // namespace

Command make_uses_command() {
  const auto arguments = std::make_shared<UsesArguments>();
  Command command{"uses",
                  "List the jobs that request a label or can run on a pool",
                  "  fleetc uses                       one row for each pool\n"
                  "  fleetc uses h100 --checkouts ../checkouts\n"
                  "  fleetc uses h100 --without site:us-east-1 --format markdown",
                  {{"LABEL", &arguments->label, "A label, or the name of a pool (default: every pool)"},
                   make_entry_argument(arguments->entry),
                   {"--format", &arguments->format, "How to print the answer", "", {"text", "markdown", "json"}},
                   arguments->report.make_today_argument(),
                   make_history_argument(arguments->history),
                   make_without_argument(arguments->without)},
                  [arguments] { return run_uses(*arguments); }};
  arguments->checkouts.add_arguments(command.arguments);
  return command;
}

}  // namespace fleetc
