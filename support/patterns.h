// Matches names against patterns. Patterns in fleet files support only `*` and `?`. The globs of an `external` follow
// Go's `path.Match`: `*` and `?` do not match `/`, `[^0-9]` is a class, and `\` escapes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fleetc {

bool has_wildcard(std::string_view pattern);
// `*` matches any sequence of characters, and `?` matches one character.
bool matches_pattern(std::string_view pattern, std::string_view name);

// Returns the additional work units of a match, which are significant only for long strings.
inline std::size_t estimate_match_cost(std::string_view pattern, std::string_view name) {
  constexpr std::size_t comparisons_per_unit = 64;
  return pattern.size() * name.size() / comparisons_per_unit;
}

bool is_valid_glob(std::string_view glob);
bool matches_glob(std::string_view glob, std::string_view label);
// Returns a glob that matches only `label`.
std::string escape_glob(std::string_view label);
// Returns the unescaped text before the first wildcard of `glob`.
std::string get_literal_prefix(std::string_view glob);
// Returns the only label that `glob` matches, or nothing if it has a wildcard.
std::optional<std::string> get_glob_literal(std::string_view glob);

// Whether `glob` matches `label` for every replacement of its invalid bytes. Here `*` also matches `/`.
bool matches_all_expansions(std::string_view glob, std::string_view label);
// Returns false if `glob` can match no label that starts with `prefix` and ends with `suffix`.
bool can_match_affixes(std::string_view glob, std::string_view prefix, std::string_view suffix);

}  // namespace fleetc
