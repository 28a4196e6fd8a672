// Reads the output of `gh api --paginate .../actions/runs/ID/jobs` for any number of runs: concatenated pages, an array
// of pages, or concatenated jobs. The input is streamed in chunks and is not retained.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "importers/job_history/records.h"

namespace fleetc {

// Both methods throw FileError, with line and column, if the input is not a job history. They may throw LimitExceeded.
class JobHistoryReader {
 public:
  // `name` is the file name for error messages. `records` must outlive the reader.
  JobHistoryReader(std::string name, JobRecords& records);
  ~JobHistoryReader();

  // The input may be split at any byte.
  void read_chunk(std::string_view chunk);
  // Call it after the last chunk.
  void finish_input();

 private:
  class Stream;

  std::unique_ptr<Stream> stream_;
};

}  // namespace fleetc
