// Recorded jobs. A history is independent of any fleet, so it can be replayed on several.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "compiler/model/times.h"
#include "fleetc/id.h"

namespace fleetc {

using LabelSetId = Id<struct LabelSet>;
using OriginId = Id<struct Origin>;

// The labels that some jobs requested, ignoring order, letter case and the run id.
struct LabelSet {
  std::vector<std::string> labels;    // With `*` for the run id.
  std::vector<std::string> recorded;  // The exact labels of one of the jobs, for routing.
  std::string group;                  // If the jobs had no labels, the runner group in which they ran.

  // "self-hosted, h100", or "group gpu".
  std::string get_name() const;
};

// The inputs that determine which runners can take a job.
struct Origin {
  LabelSetId label_set;
  std::string repository;  // `OWNER/NAME`, or empty if it is not recorded.
  bool ran_on_github = false;
};

struct RecordedJob {
  std::int64_t id = 0;
  Time created;
  Time started;
  Time completed;
  std::uint64_t runner = 0;  // See `hash_runner_name`.
  OriginId origin;
  bool wait_is_known = true;  // False for old records without a creation time, where `created` equals `started`.

  Seconds get_run_time() const { return completed - started; }
};

// Ephemeral runners have a new name for each job, so a history stores only this hash of `name`.
std::uint64_t hash_runner_name(std::string_view name);

// The counts of records that do not represent a job that ran to completion.
struct ExcludedCounts {
  Count skipped = 0;
  Count reports = 0;  // Check runs that test reporters created, which GitHub lists as jobs.
  Count never_started = 0;
  Count unfinished = 0;
  Count copied = 0;  // Copied into a later attempt of their run.
  Count repeated = 0;
};

struct History {
  Table<LabelSet> label_sets;  // Some label sets and origins may have no job.
  Table<Origin> origins;
  std::deque<RecordedJob> jobs;  // Oldest first, with ties ordered by id.
  ExcludedCounts excluded;
  Seconds max_cancelled_job_wait{0};  // The longest wait of a job that was cancelled before it started.
};

}  // namespace fleetc
