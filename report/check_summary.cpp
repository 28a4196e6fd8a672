#include <fmt/format.h>

#include "report/coverage.h"
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string format_coverage_summary(const AuditedWorkflows& workflows) {
  std::string summary;
  for (const CoverageClass& each : coverage_classes) {
    const Count job_count = each.count_jobs(workflows);
    if (each.coverage == JobCoverage::FullyChecked) {
      summary = fmt::format("; {} of {} {}", job_count, format_count(std::ssize(workflows.jobs), "workflow job"),
                            each.description);
    } else if (job_count > 0) {
      summary += fmt::format(", {} {}", job_count, each.description);
    }
  }
  const Count checkouts = count_unread_checkouts(workflows);
  const Count files = std::ssize(workflows.unread) - checkouts;
  std::vector<std::string> unread;
  if (checkouts > 0)
    unread.push_back(checkouts == 1 ? "1 repository or ref" : fmt::format("{} repositories or refs", checkouts));
  if (files > 0) unread.push_back(format_count(files, "workflow file"));
  return unread.empty() ? summary : fmt::format("{}; {} not checked", summary, format_list(unread));
}

}  // namespace

std::string format_check_summary(const Compilation& compilation, const History* history) {
  if (!compilation.resolved) return "";
  const Fleet& fleet = compilation.fleet;
  std::string summary = fmt::format("{}, {}, {}", format_count(fleet.pools.size(), "pool"),
                                    format_count(fleet.labels.size(), "label"), format_count(fleet.jobs.size(), "job"));
  if (compilation.workflows) summary += format_coverage_summary(*compilation.workflows);
  return history == nullptr ? summary : summary + "; " + format_history_summary(*history);
}

}  // namespace fleetc
