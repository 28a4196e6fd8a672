// Filters and deduplicates GitHub's job records. Memory use is proportional to their number, not to their size.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/model/history.h"

namespace fleetc {

// A history is streamed, so its limits are much higher than those of other files.
namespace history_limits {
inline constexpr std::uint64_t file_bytes = std::uint64_t{256} << 30U;
inline constexpr std::size_t records = 20'000'000;
inline constexpr std::size_t origins = 1'000'000;
inline constexpr std::size_t label_bytes = std::size_t{128} << 20U;
}  // namespace history_limits

// The fields that are read. A null or absent string is empty, and a null or absent number is 0.
struct JobRecord {
  std::optional<std::int64_t> id;
  std::int64_t run_id = 0;
  std::int64_t runner_id = 0;
  std::string name;
  std::string conclusion;
  std::string runner_name;
  std::string runner_group_name;
  std::string url;
  std::optional<Time> created_at;
  std::optional<Time> started_at;
  std::optional<Time> completed_at;
  std::optional<std::vector<std::string>> labels;
};

class JobRecords {
 public:
  // `record` must have an `id` and `labels`. Throws LimitExceeded.
  void add_record(const JobRecord& record);
  std::size_t size() const { return entries_.size(); }
  History build_history() &&;

 private:
  // Of two records with the same id, the one with the earlier enumerator is kept, because it is more recent.
  enum class State : std::uint8_t { Ran, Copied, Skipped, Report, Unfinished, NeverStarted };

  struct Entry {
    RecordedJob job;
    std::uint64_t identity = 0;  // A hash of its run, its name and its runner.
    State state = State::Ran;
  };

  static State classify_record(const JobRecord& record);
  OriginId intern_origin(const JobRecord& record);
  LabelSetId intern_label_set(LabelSet requested);
  void count_excluded_entry(const Entry& entry);

  History history_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string, OriginId> origins_;
  std::unordered_map<std::string, LabelSetId> label_sets_;
  std::size_t label_bytes_ = 0;
};

}  // namespace fleetc
