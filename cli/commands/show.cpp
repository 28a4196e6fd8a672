#include "cli/report.h"
#include "platform/entry.h"
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct ShowOptions {
  std::string entry;
  std::string format = "text";
  std::string runs_on;
  std::string group;
  std::string repository;
  std::vector<std::string> without;
  ReportOptions report;
};

Demand parse_demand(const ShowOptions& options) {
  Demand demand;
  for (const std::string_view label : split_text(options.runs_on, ',')) {
    if (!trim_whitespace(label).empty()) demand.labels.push_back({std::string(trim_whitespace(label)), {}});
  }
  if (!options.group.empty()) demand.group = {options.group, {}};
  demand.repository = options.repository;
  if (demand.labels.empty() && !demand.group) throw UsageError("--runs-on takes labels with commas between them");
  return demand;
}

Document build_show_document(const ShowOptions& options, Compilation& compilation) {
  Router router(compilation.fleet, compilation.budget, options.report.get_date());
  if (options.runs_on.empty() && options.group.empty() && options.repository.empty())
    return build_inventory_document(router.get_capacity());
  return build_route_document(router, parse_demand(options));
}

ExitCode run_show(const ShowOptions& options) {
  Compilation compilation =
      compile_file(find_entry(options.entry), {.today = options.report.get_date(), .without = options.without});
  if (compilation.resolved) {
    compilation.run_within_limits({compilation.fleet_files.front(), 0, 0},
                                  [&] { write_document(build_show_document(options, compilation), options.format); });
  }
  return compilation.ok() ? ExitCode::Ok : report_diagnostics(compilation, options.report);
}

}  // namespace

Command make_show_command() {
  const auto options = std::make_shared<ShowOptions>();
  return {"show",
          "List pools, labels, drains, quota use and cost; or show which runners match a job",
          "  fleetc show\n  fleetc show --format markdown > docs/runners.md\n  fleetc show --runs-on self-hosted,h100",
          {make_entry_argument(options->entry),
           {"--format", &options->format, "For a terminal, or as a page", "", {"text", "markdown"}},
           {"--runs-on", &options->runs_on,
            "Show which runners match a job with these labels, and why similar ones do not", "A,B"},
           {"--group", &options->group, "The runner group that such a job asks for", "NAME"},
           {"--repository", &options->repository, "The repository that such a job belongs to", "OWNER/NAME"},
           options->report.make_today_argument(),
           make_without_argument(options->without)},
          [options] { return run_show(*options); }};
}

}  // namespace fleetc
