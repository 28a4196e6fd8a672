// The two versions of a text that holds git's conflict markers.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace fleetc {

bool has_merge_conflict(std::string_view text);

// Returns "ours" and "theirs". With `keeps_line_numbers`, each omitted line becomes an empty line.
std::array<std::string, 2> split_merge_conflict(std::string_view text, bool keeps_line_numbers = false);

}  // namespace fleetc
