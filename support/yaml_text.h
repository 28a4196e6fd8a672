// Finds offsets in YAML text that the parser has already accepted.
#pragma once

#include <string_view>

namespace fleetc {

constexpr bool is_yaml_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
// True for line terminators, but not for a tab.
constexpr bool is_yaml_control(char c) { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }

// Returns the start of the line that contains `offset`.
std::size_t find_line_start(std::string_view source, std::size_t offset);
// Returns the offset of that line's LF or CRLF, or the size of `source`.
std::size_t find_line_end(std::string_view source, std::size_t offset);
// The offset after the line end of the line that holds `offset`, or the size of `text`.
std::size_t find_next_line(std::string_view text, std::size_t offset);
// The number of bytes between the start of the line and `offset`.
std::size_t get_column(std::string_view text, std::size_t offset);
std::size_t get_line_indent(std::string_view text, std::size_t line_begin);
// Returns the offset after any white space and comments.
std::size_t skip_yaml_space(std::string_view source, std::size_t offset);
// Returns the offset after the `&anchor` or `!tag` at `offset`.
std::size_t skip_yaml_property(std::string_view source, std::size_t offset);
// Returns the offset after literal or escaped white space in a scalar. `quote` is the scalar's quote, or 0.
std::size_t skip_scalar_space(std::string_view source, std::size_t offset, char quote);
// Returns the offset after the source of `value`, which starts at `offset`. Folding and indentation change only white
// space, so the two are aligned on their other characters.
std::size_t skip_yaml_value(std::string_view source, std::size_t offset, std::string_view value, char quote);

}  // namespace fleetc
