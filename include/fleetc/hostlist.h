// Slurm-style hostlists, such as `gpu_[0-3]`, stored as runs of consecutive numbers.
#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/limits.h"

namespace fleetc {

// The names `prefix + number + suffix` for `count` numbers from `first`, each with exactly `digits` digits. The number
// is the last digit sequence of a name, so the form is unique. `digits` is 0 if there is no number.
struct NameRun {
  std::string prefix;
  std::string suffix;
  std::uint64_t first = 0;
  std::uint32_t count = 1;
  std::uint8_t digits = 0;

  static NameRun parse_name(std::string_view name);

  std::string get_name(std::uint32_t offset = 0) const;
  std::size_t get_name_length() const { return prefix.size() + digits + suffix.size(); }
  NameRun get_slice(std::uint32_t offset, std::uint32_t length) const;
  // Whether `first` is written with a leading zero.
  bool is_padded() const;
  bool operator==(const NameRun&) const = default;
};

using Hostlist = std::vector<NameRun>;

// Appends `run`, merging it into the last run of `hostlist` if they are consecutive.
void append_run(Hostlist& hostlist, NameRun run);
std::size_t count_names(std::span<const NameRun> runs);
// Appends all names of `run` to `text`, without separators.
void append_names(std::string& text, const NameRun& run);

// Calls `visit` with each name of the run. The view is valid during the call only.
template <class Visit>
void for_each_name(const NameRun& run, Visit&& visit) {
  std::string names;
  append_names(names, run);
  for (std::size_t i = 0; i < run.count; ++i)
    visit(std::string_view(names).substr(i * run.get_name_length(), run.get_name_length()));
}

// Returns the error message if `text` is no hostlist.
// `\` escapes the next character. Throws LimitExceeded without a span if the expansion would exceed a limit.
std::expected<Hostlist, std::string> parse_hostlist(std::string_view text, Budget& budget);

// Hostlists that expand to exactly these names in this order, such as `gpu_[0-3,7]`.
std::vector<std::string> fold_hostlists(std::span<const NameRun> runs);

}  // namespace fleetc
