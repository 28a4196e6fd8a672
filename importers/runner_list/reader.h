// GitHub's list of registered runners, as `gh api .../actions/runners` prints it: one page, concatenated pages
// (`--paginate`), or an array of pages (`--slurp`).
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/context.h"
#include "fleetc/quantities.h"

namespace fleetc {

struct RegisteredLabel {
  std::string name;
  Span span;
};

struct RegisteredRunner {
  std::string name;
  Span span;  // Of the name.
  std::string os;
  bool offline = false;
  bool ephemeral = false;
  std::vector<RegisteredLabel> labels;
};

struct RunnerList {
  std::vector<RegisteredRunner> runners;  // In the file's order, each name once.
  Count omitted_count = 0;                // `total_count` minus the number of runners in the pages.
  Span total_count;
};

// Returns nothing after it reports the first error or an exceeded limit.
std::optional<RunnerList> read_runner_list(FileId file, Context& context);

// Warns that `list` has fewer runners than `total_count`. `consequence` completes the message "leaves out 9 runners, ".
Diagnostic& report_truncated_list(const RunnerList& list, std::string_view consequence, Context& context);

// Returns `SET` if `runner` has an ARC scale set name of the form `SET-runner-9bq4d`, or before ARC 0.15.0
// `SET-x7k2p-runner-9bq4d`.
std::optional<std::string_view> find_scale_set_name(const RegisteredRunner& runner);
// Returns `scale_set` as it appears in runner names: in lower case, and with `-` for `_`.
std::string normalize_scale_set_name(std::string_view scale_set);

}  // namespace fleetc
