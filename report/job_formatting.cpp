#include "report/job_formatting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.h"

namespace fleetc {

std::string format_job_name(const JobName& job) {
  if (job.kind == JobName::Kind::WorkflowJob) return job.file + "/" + job.id;
  return (job.kind == JobName::Kind::Config ? "config " : "job ") + job.id;
}

std::string format_job_checkout(const JobName& job, std::string_view own_repository) {
  if (!job.ref.empty()) return job.repository + "@" + job.ref;
  return equals_ignoring_case(job.repository, own_repository) ? "" : job.repository;
}

std::string format_concurrency(const Concurrency& concurrency) {
  std::vector<std::string> parts;
  if (concurrency.at_once) parts.push_back(fmt::format("{} at once", *concurrency.at_once));
  if (concurrency.runners) parts.push_back(format_count(*concurrency.runners, "runner"));
  if (concurrency.waves) parts.push_back(format_count(*concurrency.waves, "wave"));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace fleetc
