#include "compiler/analysis/uses/jobs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fleetc/routing.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {

JobName get_job_name(const AuditedJob& job) {
  return {JobName::Kind::WorkflowJob, job.repository, job.ref, job.file, job.id};
}

JobList::JobList(const Compilation& compilation) {
  if (compilation.workflows) {
    for (const AuditedJob& job : compilation.workflows->jobs) jobs_.push_back({get_job_name(job), &job});
  }
  for (const Job& job : compilation.fleet.jobs) {
    // A job without labels refers to a workflow job, which is already listed.
    if (!job.labels.empty() || job.group) add_demand(JobName::Kind::DeclaredJob, job, job.parallel.value);
  }
  for (const Demand& config : compilation.audited_configs) add_demand(JobName::Kind::Config, config, std::nullopt);
  std::ranges::stable_sort(jobs_, {}, &NamedJob::name);
}

void JobList::add_demand(JobName::Kind kind, const Demand& demand, std::optional<Count> at_once) {
  converted_.push_back({.id = demand.name,
                        .span = demand.location.span,
                        .label_sets = {{demand, at_once}},
                        .concurrency = at_once,
                        .coverage = JobCoverage::FullyChecked});
  jobs_.push_back({{.kind = kind, .id = demand.name}, &converted_.back()});
}

std::string format_runs_on(const Demand& demand) {
  const auto labels = transform_to_vector(demand.labels, [](const auto& label) { return format_label(label.value); });
  std::string group = demand.group ? "group " + format_label(demand.group->value) : "";
  if (labels.empty()) return group;
  const std::string text = labels.size() == 1 ? labels.front() : fmt::format("[{}]", fmt::join(labels, ", "));
  return group.empty() ? text : text + " in " + group;
}

std::string make_runs_on_key(const Demand& demand) {
  auto labels = transform_to_vector(demand.labels, [](const auto& label) { return fold_case(label.value); });
  sort_unique(labels);
  std::string key;
  for (const std::string& label : labels) key.append(std::to_string(label.size())).append(":").append(label);
  return demand.group ? key + "@" + fold_case(demand.group->value) : key;
}

}  // namespace fleetc
