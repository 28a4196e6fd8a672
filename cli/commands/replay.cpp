#include <fmt/format.h>

#include "cli/report.h"
#include "platform/entry.h"
#include "platform/history_files.h"
#include "platform/progress.h"
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct ReplayOptions {
  std::string entry;
  std::vector<std::string> history;
  std::string wait;
  std::vector<std::string> without;
  ReportOptions report;
};

void write_replay(const ReplayOptions& options, std::optional<Seconds> target, const Fleet& fleet) {
  const std::shared_ptr<const History> history = read_history_files(options.history);
  Budget budget;
  Router router(fleet, budget, options.report.get_date());
  ReplayReport report{*history, fleet, replay_history(*history, router, budget), std::nullopt};
  if (target && !history->jobs.empty()) {
    ProgressLine progress;
    report.sizing = suggest_sizes(*history, router, *target, budget,
                                  [&progress](const Pool& pool) { progress.show_text("sizing pool " + pool.name); });
  }
  write_report(report, options.report.format);
}

// A fleet that fails its checks is still replayed, because `--without` often causes such failures.
ExitCode run_replay(const ReplayOptions& options) {
  const std::optional<Seconds> target = parse_duration(options.wait);
  if (!options.wait.empty() && !target)
    throw UsageError(fmt::format("--wait takes a time such as 90s, 10m or 1h30m, not {}", quote_code(options.wait)));
  Compilation compilation =
      compile_file(find_entry(options.entry), {.today = options.report.get_date(), .without = options.without});
  if (!compilation.resolved) return report_diagnostics(compilation, {});
  write_replay(options, target, compilation.fleet);
  return ExitCode::Ok;
}

}  // namespace

Command make_replay_command() {
  const auto options = std::make_shared<ReplayOptions>();
  Argument history = make_history_argument(options->history);
  history.required = true;
  return {"replay",
          "Run real jobs through the fleet, and show their waits and each pool's load and cost",
          "  fleetc replay --history week.json\n  fleetc replay --history week.json --wait 10m\n"
          "  fleetc replay --history week.json --without site:east --format markdown",
          {make_entry_argument(options->entry),
           std::move(history),
           {"--wait", &options->wait, "Suggest the smallest sizes that keep 95% of the waits within this time", "TIME"},
           options->report.make_today_argument(),
           make_without_argument(options->without),
           {"--format", &options->report.format, "How to print the result", "", {"text", "markdown", "json"}}},
          [options] { return run_replay(*options); }};
}

}  // namespace fleetc
