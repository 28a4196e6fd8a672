#include "compiler/output/merge_conflict.h"

#include "support/text.h"

namespace fleetc {

bool has_merge_conflict(std::string_view text) { return text.starts_with("<<<<<<< ") || text.contains("\n<<<<<<< "); }

std::array<std::string, 2> split_merge_conflict(std::string_view text, bool keeps_line_numbers) {
  std::array<std::string, 2> sides;
  std::array<bool, 2> is_active = {true, true};
  while (!text.empty()) {
    const std::string_view rest = text;
    const std::string_view line = take_line(text);
    const bool is_in_conflict = !is_active[0] || !is_active[1];
    bool is_marker = true;
    if (line.starts_with("<<<<<<< ")) {
      is_active = {true, false};
    } else if (is_in_conflict && line.starts_with("|||||||")) {
      is_active = {false, false};
    } else if (is_in_conflict && line == "=======") {
      is_active = {false, true};
    } else if (is_in_conflict && line.starts_with(">>>>>>> ")) {
      is_active = {true, true};
    } else {
      is_marker = false;
    }
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (is_active[side] && !is_marker) {
        sides[side] += rest.substr(0, rest.size() - text.size());
      } else if (keeps_line_numbers) {
        sides[side] += '\n';
      }
    }
  }
  return sides;
}

}  // namespace fleetc
