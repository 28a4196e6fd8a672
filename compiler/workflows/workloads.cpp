#include <fmt/format.h>

#include <algorithm>

#include "compiler/workflows/audit.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Mutually exclusive groups of jobs: only one group runs at a time.
using Branches = std::vector<std::vector<JobId>>;

bool is_partly_unknown(const Demand& demand) {
  const auto has_placeholder = [](const Located<std::string>& label) {
    return label.value.contains(unknown_placeholder);
  };
  return std::ranges::any_of(demand.labels, has_placeholder) || (demand.group && has_placeholder(*demand.group));
}

// A default `parallel` has the location of the job's name.
bool has_explicit_parallel(const Job& job) { return job.parallel.location.span != job.location.span; }

Job make_expanded_job(const Job& declared, const RequestedLabels& requested, const Context& context) {
  Job job = declared;
  job.labels = requested.demand.labels;
  job.group = requested.demand.group;
  job.force_name_labels = requested.demand.force_name_labels;
  if (!requested.demand.repository.empty()) job.repository = requested.demand.repository;
  // A diagnostic located in another repository must name that repository, which those of a declared job do not.
  for (Located<std::string>& label : job.labels) {
    if (context.foreign_files.contains(label.location.span.file)) label.location = declared.workflow->location;
  }
  if (job.group && context.foreign_files.contains(job.group->location.span.file))
    job.group->location = declared.workflow->location;
  if (!job.requirements.gpus && requested.demand.requirements.gpus)
    job.requirements.gpus = {requested.demand.requirements.gpus->value, declared.workflow->location};
  if (!has_explicit_parallel(declared)) job.parallel = {requested.concurrency.value_or(1), declared.workflow->location};
  return job;
}

void report_unchecked_job(const Job& declared, std::string_view reason, std::string help, Context& context) {
  context.diagnostics
      .add_diagnostic(Code::NotChecked, declared.workflow->location, declared.name,
                      fmt::format("job {} is not fully checked: {}", quote_code(declared.name), reason))
      .set_help(std::move(help));
}

// The rows of one matrix run concurrently and may compete for runners. The branches of a condition do not; they are
// detected by their copies adding up to more than the concurrency of `stage`.
void add_stage(const Job& declared, const AuditedJob& stage, Branches& branches, Workloads& workloads,
               const Context& context) {
  Count remaining = 0;
  for (const RequestedLabels& requested : stage.label_sets) {
    if (is_partly_unknown(requested.demand)) continue;
    if (requested.concurrency.value_or(1) > remaining) {
      branches.emplace_back();
      remaining = has_explicit_parallel(declared) ? 0 : stage.concurrency.value_or(0);
    }
    remaining -= requested.concurrency.value_or(1);
    branches.back().push_back(workloads.jobs.add_row(make_expanded_job(declared, requested, context)));
  }
}

Branches add_label_sets(const Job& declared, const LinkedJob& linked, Workloads& workloads, Context& context) {
  const AuditedJob& audited = linked.whole;
  Branches branches;
  if (linked.stages.empty() || has_explicit_parallel(declared)) {
    add_stage(declared, audited, branches, workloads, context);
  } else {
    for (const AuditedJob& stage : linked.stages) add_stage(declared, stage, branches, workloads, context);
  }
  std::size_t added = 0;
  for (const RequestedLabels& requested : audited.label_sets) {
    if (is_partly_unknown(requested.demand)) continue;
    if (requested.demand.force_name_labels) {
      report_unchecked_job(declared, "it names a node, whose runners are not counted apart",
                           "set `name-labels = true` in that node's pool", context);
    }
    ++added;
  }
  if (audited.may_request_more || added < audited.label_sets.size()) {
    report_unchecked_job(declared, "not all that its workflow job asks for is known",
                         "see the note on " + quote_code(audited.subject), context);
  } else if (added == 0) {
    report_unchecked_job(declared, "no run of its own repository starts its workflow job", "", context);
  } else if (!audited.concurrency && !has_explicit_parallel(declared)) {
    report_unchecked_job(declared, "it is unknown how many copies its matrix makes", "state `parallel`", context);
  } else if (linked.is_truncated && !has_explicit_parallel(declared)) {
    report_unchecked_job(declared, "its `max-parallel` admits too many mixes of labels to try each", "", context);
  }
  for (const std::vector<JobId>& jobs : branches) {
    if (jobs.size() > 1) workloads.peaks.push_back({static_cast<const Declared&>(declared), jobs, declared.survive});
  }
  return branches;
}

// Adds one peak for each combination of the branches of the jobs of `declared`.
void add_peaks(const Peak& declared, const Fleet& fleet, const Table<Branches, Job>& branches, Workloads& workloads,
               Context& context) {
  constexpr std::size_t max_combinations = 256;
  Branches combinations(1);
  for (const JobId id : declared.jobs) {
    std::span<const std::vector<JobId>> choices = branches[id];
    if (choices.size() > 1 && combinations.size() * choices.size() > max_combinations) {
      report_unchecked_job(fleet.jobs[id],
                           fmt::format("peak {} has too many combinations of labels to try", quote_code(declared.name)),
                           "", context);
      choices = choices.first(1);
    }
    const std::size_t previous_count = combinations.size();
    for (std::size_t index = previous_count; index < previous_count * choices.size(); ++index)
      combinations.push_back(combinations[index % previous_count]);
    for (std::size_t index = 0; index < previous_count * choices.size(); ++index) {
      combinations[index].append_range(choices[index / previous_count]);
    }
  }
  for (std::vector<JobId>& jobs : combinations) {
    workloads.peaks.push_back({static_cast<const Declared&>(declared), std::move(jobs), declared.survive});
  }
}

}  // namespace

std::optional<Workloads> expand_linked_jobs(const Fleet& fleet, const LinkedJobs& linked, Context& context) {
  if (std::ranges::none_of(fleet.jobs, [](const Job& job) { return job.workflow.has_value(); })) return std::nullopt;
  Workloads workloads;
  Table<Branches, Job> branches(fleet.jobs.size());
  for (const JobId id : fleet.jobs.get_ids()) {
    if (!fleet.jobs[id].workflow) branches[id] = {{workloads.jobs.add_row(fleet.jobs[id])}};
    if (linked.contains(id)) branches[id] = add_label_sets(fleet.jobs[id], linked.at(id), workloads, context);
  }
  for (const Peak& peak : fleet.peaks) add_peaks(peak, fleet, branches, workloads, context);
  return workloads;
}

}  // namespace fleetc
