// The counts of workflow jobs by coverage class, which the summary line and the JSON of `check` share.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "fleetc/workflows.h"

namespace fleetc {

struct CoverageClass {
  JobCoverage coverage;
  std::string_view json_key;
  std::string_view description;  // Follows a number of jobs.

  Count count_jobs(const AuditedWorkflows& workflows) const {
    return std::ranges::count(workflows.jobs, coverage, &AuditedJob::coverage);
  }
};

inline constexpr auto coverage_classes = std::to_array<CoverageClass>({
    {JobCoverage::FullyChecked, "fully_checked", "fully checked"},
    {JobCoverage::External, "external", "on a declared external"},
    {JobCoverage::Unconfirmed, "unconfirmed", "on an unconfirmed external"},
    {JobCoverage::Unchecked, "unchecked", "unchecked"},
});

// The number of repositories or refs that were not read at all. The rest of `workflows.unread` are single files.
inline Count count_unread_checkouts(const AuditedWorkflows& workflows) {
  return std::ranges::count_if(workflows.unread, [](const UnreadWorkflows& unread) { return unread.file.empty(); });
}

}  // namespace fleetc
