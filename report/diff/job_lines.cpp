
#include <map>

#include "report/diff/formatter.h"
#include "report/job_formatting.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// One line for the jobs of each repository and ref, with the fleet's own first.
std::vector<RichText> format_jobs_by_checkout(const std::vector<JobName>& jobs, const DiffFormatter& formatter) {
  std::map<std::string, std::vector<std::string>> names;
  for (const JobName& job : jobs)
    names[format_job_checkout(job, formatter.report.after.options.repository)].push_back(format_job_name(job));
  std::vector<RichText> lines;
  for (const auto& [checkout, job_names] : names) {
    if (lines.size() == formatter.get_max_list_items()) {
      lines.push_back(compose_text("and jobs in {} more repositories or refs",
                                   format_number(std::ssize(names) - std::ssize(lines))));
      break;
    }
    lines.push_back((checkout.empty() ? "" : make_name(checkout) + ": ") + formatter.format_names(job_names));
  }
  return lines;
}

DiffLine make_stranded_line(DiffLine::Sign sign, std::span<const StrandedJobs> sets, const DiffFormatter& formatter) {
  std::vector<std::string> labels;
  std::vector<JobName> jobs;
  for (const StrandedJobs& set : sets) {
    labels.push_back(set.label_set);
    jobs.insert(jobs.end(), set.jobs.begin(), set.jobs.end());
  }
  sort_unique(jobs);
  return {sign,
          compose_text("{}: {} {}", formatter.format_names(labels), format_count(std::ssize(jobs), "job"),
                       sign == DiffLine::Sign::Introduced ? "left without a runner" : "no longer without a runner"),
          format_jobs_by_checkout(jobs, formatter)};
}

RichText format_concurrency_change(const ConcurrencyChange& change, const DiffFormatter& formatter) {
  const Concurrency& before = change.before ? *change.before : *change.after;
  const Concurrency& after = change.after ? *change.after : *change.before;
  const auto format_at_once = [](const std::optional<Concurrency>& side) {
    return side ? format_number(side->at_once) : "0";
  };
  const auto add_clause = [&](RichText& text, std::optional<Count> old_count, std::optional<Count> new_count,
                              const char* noun) {
    if (!change.after || !new_count) return;
    text = text + ", " +
           (old_count == new_count
                ? format_count(*new_count, noun)
                : compose_text("{} {}s", format_difference(format_number(old_count), format_number(new_count)), noun));
  };
  RichText text = compose_text("on {}: {} at once", formatter.format_names(change.label_sets),
                               format_difference(format_at_once(change.before), format_at_once(change.after)));
  add_clause(text, before.runners, after.runners, "runner");
  add_clause(text, before.waves, after.waves, "wave");
  return text;
}

}  // namespace

std::vector<DiffLine> make_stranded_lines(const DiffFormatter& formatter) {
  std::vector<DiffLine> lines;
  const auto add_lines = [&](DiffLine::Sign sign, std::span<const StrandedJobs> sets) {
    const std::size_t sets_per_line =
        formatter.report.verbose || sets.size() <= max_ungrouped_entries ? 1 : sets.size();
    for (std::size_t first = 0; first < sets.size(); first += sets_per_line)
      lines.push_back(make_stranded_line(sign, sets.subspan(first, sets_per_line), formatter));
  };
  add_lines(DiffLine::Sign::Introduced, formatter.report.diff.stranded);
  add_lines(DiffLine::Sign::Fixed, formatter.report.diff.no_longer_stranded);
  return lines;
}

std::vector<DiffLine> make_concurrency_lines(const DiffFormatter& formatter) {
  const auto format_change = [&formatter](const ConcurrencyChange& change) {
    return format_concurrency_change(change, formatter);
  };
  std::vector<DiffLine> lines;
  for (const auto& group : formatter.group_by_key(formatter.report.diff.concurrency_changes, format_change)) {
    std::vector<JobName> jobs;
    jobs.reserve(group.size());
    for (const ConcurrencyChange* change : group) jobs.push_back(change->job);
    std::vector<RichText> names = format_jobs_by_checkout(jobs, formatter);
    if (jobs.size() == 1) {
      lines.push_back({get_change_sign(*group.front()), names.front() + " " + format_change(*group.front())});
    } else {
      lines.push_back(
          {get_change_sign(*group.front()),
           compose_text("each of {} jobs {}", format_number(std::ssize(jobs)), format_change(*group.front())),
           std::move(names)});
    }
  }
  return lines;
}

}  // namespace fleetc
