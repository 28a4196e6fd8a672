// The demands that the workflow audit finds for each job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fleetc/fleet.h"

namespace fleetc {

// One label set that a job can request. The labels and the group may contain `unknown_placeholder`.
struct RequestedLabels {
  Demand demand;
  // The maximum number of concurrent job instances with this demand. Absent if the matrix is unknown.
  std::optional<Count> concurrency;
};

// What the check of a job relies on, from strongest to weakest. A job has the weakest class of its label sets.
enum class JobCoverage : std::uint8_t {
  FullyChecked,  // Pools, GitHub's standard runners, or a provider whose configuration was read.
  External,      // An `external` declaration.
  Unconfirmed,   // An `external` with `confirmed = false`.
  Unchecked,     // The job has a `not-checked` diagnostic.
};

// A job that has `runs-on`, or that calls a workflow in another repository and inherits its jobs' demands. A local call
// is listed only if it cannot be resolved.
struct AuditedJob {
  std::string repository;  // `OWNER/NAME`. Empty for the fleet's own repository if its name is unknown.
  std::string ref;         // Empty for the current checkout.
  std::string file;        // Relative to the workflow directory, such as `ci.yml`.
  std::string id;
  std::string subject;                      // `FILE/ID`, or `OWNER/NAME/FILE/ID` in another repository.
  Span span;                                // Its `runs-on` or `uses`.
  std::vector<RequestedLabels> label_sets;  // Distinct. Empty if the job can never start.
  std::optional<Count> concurrency;         // Over all its label sets.
  bool may_request_more = false;            // Part of the job was not resolved, so it may request any label.
  JobCoverage coverage = JobCoverage::Unchecked;
};

// Workflows that the fleet references but that could not be read. They may request any label.
struct UnreadWorkflows {
  std::string repository;
  std::string ref;
  std::string file;  // Empty if it is the whole repository at that ref.
};

struct AuditedWorkflows {
  std::vector<AuditedJob> jobs;
  std::vector<UnreadWorkflows> unread;
  // A `repository` pattern matched only selected checkouts, as when one repository checks only itself.
  bool is_selection = false;
};

}  // namespace fleetc
