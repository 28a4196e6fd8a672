// Replays the jobs of a history on a fleet, to compute their waits and each pool's load and cost.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/routing/history_routes.h"
#include "fleetc/fleet.h"

namespace fleetc {

// Percentiles are by nearest rank, so each is a wait that some job had.
struct WaitStats {
  Seconds p50;
  Seconds p95;
  Seconds max;

  bool operator==(const WaitStats&) const = default;
};

// Returns the 1-based rank of the percentile `percent` among `values` sorted values.
inline Count compute_nearest_rank(Count percent, Count values) { return Fraction(percent * values, 100).ceil(); }
// Returns `nullopt` if `waits` is empty.
std::optional<WaitStats> summarize_waits(std::vector<Seconds> waits);

// The jobs that have the same label set and runner source.
struct RequestStats {
  LabelSetId label_set;
  RunnerSource runner_source = RunnerSource::Fleet;
  Count jobs = 0;
  std::optional<WaitStats> waits = {};  // Only the fleet's jobs are replayed.
  std::optional<WaitStats> observed_waits = {};
};

struct PoolLoad {
  static constexpr std::size_t bucket_count = 28;

  std::optional<Count> size;  // Its runners in service. Absent if it has no known maximum.
  Count jobs = 0;
  Seconds busy{0};  // Of all its runners together.
  Count peak = 0;
  std::array<double, bucket_count> mean_busy{};  // The mean number of busy runners in equal time intervals.
  std::optional<Fraction> cost = {};
  std::string_view assumed_field = {};  // A property that the fleet leaves unknown, assumed to match some jobs.
};

struct Replay {
  Time begin;                          // When the first job arrives.
  Time end;                            // When the last one ends. A job that is not replayed ends at its recorded time.
  std::vector<RequestStats> requests;  // Sorted by runner source, and then by name.
  Table<PoolLoad, Pool> pools;

  Count count_jobs(RunnerSource runner_source) const;
  // Returns the fraction of the runner time of `pool` that jobs use, from 0 to 1.
  std::optional<double> compute_utilization(PoolId pool) const;
  // Returns `nullopt` if the cost of any pool is unknown.
  std::optional<Fraction> compute_total_cost() const;
};

// Throws LimitExceeded.
Replay replay_history(const History& history, Router& router, Budget& budget);

}  // namespace fleetc
