// Finds names by pattern and by edit distance, to suggest kinds, fields, machines, pools and labels.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fleetc/limits.h"
#include "support/patterns.h"

namespace fleetc {

// Returns the most likely correction of `input`. A candidate that differs only in case ranks first. Candidates that are
// too distant or that name different hardware are ignored.
std::optional<std::string> suggest_name(std::string_view input, std::span<const std::string_view> candidates);

// Like `suggest_name`, but the result may name different hardware. Use it for hints, never for fixes.
std::optional<std::string> find_similar_name(std::string_view input, std::span<const std::string_view> candidates);

// A help text that suggests the `suggest_name` among `names`, or `otherwise` if there is none.
std::string format_suggestion(std::string_view input, std::span<const std::string_view> names, std::string otherwise);

// An index for repeated lookups: a pattern is tested only against the names that share its prefix or suffix. The names
// must outlive the index.
class NameIndex {
 public:
  NameIndex() = default;
  explicit NameIndex(std::vector<std::string_view> names) : names_(std::move(names)) {}

  std::string_view operator[](std::uint32_t index) const { return names_[index]; }
  // Returns the sorted indices of the names that match `pattern`.
  const std::vector<std::uint32_t>& find_matches(std::string_view pattern, Budget& budget);
  std::optional<std::string> suggest_correction(std::string_view input);

 private:
  using Indices = std::span<const std::uint32_t>;

  Indices find_by_prefix(std::string_view prefix, bool only_matches);
  Indices find_by_suffix(std::string_view suffix, bool only_matches);

  std::vector<std::string_view> names_;
  std::vector<std::uint32_t> by_prefix_;
  std::vector<std::uint32_t> by_suffix_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> matches_;
  std::size_t names_scanned_ = 0;
};

}  // namespace fleetc
