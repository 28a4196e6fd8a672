#include "importers/job_history/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "fleetc/limits.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view hosted_group = "GitHub Actions";

// Replaces `run_id` with `*`. A short id may equal a number in a static label such as `rtx-4090`, so it is replaced
// only after one of `id_prefixes`.
std::string mask_run_id(std::string label, std::string_view run_id) {
  constexpr std::size_t min_unambiguous_digits = 5;
  constexpr std::array<std::string_view, 5> id_prefixes = {"runs-on=", "run-id=", "run_id=", "run=", "run-"};
  for (std::size_t offset = label.find(run_id); offset != std::string::npos; offset = label.find(run_id, offset + 1)) {
    const std::string_view before = std::string_view(label).substr(0, offset);
    const bool is_whole_number =
        (before.empty() || !is_digit(before.back())) && !is_digit(label[offset + run_id.size()]);
    const auto is_preceded_by = [before](std::string_view word) { return before.ends_with(word); };
    if (is_whole_number &&
        (run_id.size() >= min_unambiguous_digits || std::ranges::any_of(id_prefixes, is_preceded_by)))
      label.replace(offset, run_id.size(), "*");
  }
  return label;
}

// Every URL in a record contains `/OWNER/NAME/actions/runs/` or `/OWNER/NAME/actions/jobs/`.
std::string_view parse_repository(std::string_view url) {
  const std::size_t end = url.rfind("/actions/");
  if (end == std::string_view::npos) return {};
  url = url.substr(0, end);
  const std::size_t before_owner = url.substr(0, url.rfind('/')).rfind('/');
  return before_owner == std::string_view::npos ? std::string_view() : url.substr(before_owner + 1);
}

// The terminator 0xFF never occurs in UTF-8 text.
void append_key_part(std::string& key, std::string_view part) { key.append(part).push_back('\xFF'); }

std::string make_label_key(const std::vector<std::string>& labels, std::string_view group) {
  std::string key;
  append_key_part(key, group);
  for (const std::string& label : labels) append_key_part(key, label);
  return key;
}

void check_history_limit(std::size_t count, std::size_t maximum, std::string_view unit) {
  if (count > maximum) throw LimitExceeded({}, fmt::format("the history has more than {} {}", maximum, unit));
}

}  // namespace

JobRecords::State JobRecords::classify_record(const JobRecord& record) {
  if (record.conclusion == "skipped") return State::Skipped;
  // `started_at` is set even for a job that never started, so the runner fields are tested too.
  if ((record.runner_id == 0 && record.runner_name.empty()) || !record.started_at) {
    const bool is_report = record.labels->empty() && !record.conclusion.empty() && record.conclusion != "cancelled";
    return is_report ? State::Report : State::NeverStarted;
  }
  if (record.created_at > record.started_at) return State::Copied;
  return record.completed_at >= record.started_at ? State::Ran : State::Unfinished;
}

void JobRecords::add_record(const JobRecord& record) {
  check_history_limit(entries_.size() + 1, history_limits::records, "records");
  Entry& entry = entries_.emplace_back(Entry{.job = {.id = *record.id}, .state = classify_record(record)});
  RecordedJob& job = entry.job;
  job.started = record.started_at.value_or(Time());
  job.created = record.created_at.value_or(job.started);
  job.completed = record.completed_at.value_or(job.created);
  job.wait_is_known = record.created_at.has_value();
  if (entry.state != State::Ran) return;
  job.runner = hash_runner_name(record.runner_name.empty() ? std::to_string(record.runner_id) : record.runner_name);
  job.origin = intern_origin(record);
  entry.identity = std::hash<std::string>()(fmt::format("{} {} {}", record.run_id, job.runner, record.name));
}

OriginId JobRecords::intern_origin(const JobRecord& record) {
  const std::string run_id = std::to_string(record.run_id);
  LabelSet requested;
  for (const std::string& label : *record.labels) requested.labels.push_back(mask_run_id(label, run_id));
  if (requested.labels.empty()) requested.group = record.runner_group_name;
  const std::string_view repository = parse_repository(record.url);
  const bool ran_on_github = record.runner_group_name == hosted_group;

  std::string key = make_label_key(requested.labels, requested.group);
  append_key_part(key, repository);
  key += ran_on_github ? 'y' : 'n';
  const auto [entry, is_new] = origins_.try_emplace(std::move(key));
  if (!is_new) return entry->second;
  label_bytes_ += entry->first.size() + requested.labels.size() * sizeof(std::string);
  check_history_limit(label_bytes_, history_limits::label_bytes, "bytes of different labels");
  check_history_limit(origins_.size(), history_limits::origins, "pairs of a label set and a repository");
  requested.recorded = *record.labels;
  return entry->second =
             history_.origins.add_row({intern_label_set(std::move(requested)), std::string(repository), ran_on_github});
}

LabelSetId JobRecords::intern_label_set(LabelSet requested) {
  auto folded = transform_to_vector(requested.labels, [](const std::string& label) { return fold_case(label); });
  sort_unique(folded);
  const auto [entry, is_new] = label_sets_.try_emplace(make_label_key(folded, fold_case(requested.group)));
  if (is_new) return entry->second = history_.label_sets.add_row(std::move(requested));
  // The stored spelling must not depend on the record order. Keeping the greatest one prefers lower case.
  LabelSet& stored = history_.label_sets[entry->second];
  if (std::tie(requested.labels, requested.group) > std::tie(stored.labels, stored.group))
    stored = std::move(requested);
  return entry->second;
}

void JobRecords::count_excluded_entry(const Entry& entry) {
  ExcludedCounts& left_out = history_.excluded;
  left_out.copied += entry.state == State::Copied ? 1 : 0;
  left_out.skipped += entry.state == State::Skipped ? 1 : 0;
  left_out.reports += entry.state == State::Report ? 1 : 0;
  left_out.unfinished += entry.state == State::Unfinished ? 1 : 0;
  if (entry.state != State::NeverStarted) return;
  ++left_out.never_started;
  if (entry.job.wait_is_known)
    history_.max_cancelled_job_wait =
        std::max(history_.max_cancelled_job_wait, entry.job.completed - entry.job.created);
}

History JobRecords::build_history() && {
  const auto remove_duplicates = [this](auto key) {
    const auto duplicates = std::unique(entries_.begin(), entries_.end(),
                                        [key](const Entry& a, const Entry& b) { return key(a) == key(b); });
    const Count count = entries_.end() - duplicates;
    entries_.erase(duplicates, entries_.end());
    return count;
  };
  // A job that waited and was then cancelled has two records in one state, so the later end comes first.
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.job.id, entry.state, -entry.job.completed.time_since_epoch(), entry.job.origin);
  });
  history_.excluded.repeated = remove_duplicates([](const Entry& entry) { return entry.job.id; });
  for (const Entry& entry : entries_) count_excluded_entry(entry);
  std::erase_if(entries_, [](const Entry& entry) { return entry.state != State::Ran; });

  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.job.started, entry.identity, entry.job.created, entry.job.id);
  });
  history_.excluded.copied +=
      remove_duplicates([](const Entry& entry) { return std::pair(entry.job.started, entry.identity); });

  // Popping each entry frees its memory for reuse by `jobs`.
  for (; !entries_.empty(); entries_.pop_front()) history_.jobs.push_back(entries_.front().job);
  std::ranges::sort(history_.jobs, {}, [](const RecordedJob& job) { return std::pair(job.created, job.id); });
  return std::move(history_);
}

}  // namespace fleetc
