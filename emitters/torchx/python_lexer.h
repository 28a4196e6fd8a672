// Splits Python source into statements, without the differences that a code formatter introduces.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fleetc {

struct PythonComment {
  std::string_view text;  // Without the `#` and the surrounding white space.
  std::uint32_t line = 0;
};

// One logical line. Strings have double quotes, and trailing commas and redundant parentheses are omitted.
struct PythonStatement {
  std::vector<std::string> tokens;      // Empty for a line that holds only a comment.
  std::vector<PythonComment> comments;  // On its physical lines.
  std::size_t indent_width = 0;
  std::uint32_t line = 0;
};

// Accepts any text. Invalid Python produces tokens that differ from those of the valid source.
std::vector<PythonStatement> split_python_statements(std::string_view source);

// 1 for an opening bracket, -1 for a closing bracket, otherwise 0.
int get_nesting_change(std::string_view token);

}  // namespace fleetc
