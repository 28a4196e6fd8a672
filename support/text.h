// Locale-independent operations on UTF-8 text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fleetc {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char fold_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return fold_case(c) >= 'a' && fold_case(c) <= 'z'; }
constexpr bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

// Converts only ASCII letters to lower case.
std::string fold_case(std::string_view text);
constexpr bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         std::equal(a.begin(), a.end(), b.begin(), [](char x, char y) { return fold_case(x) == fold_case(y); });
}

std::string_view strip_byte_order_mark(std::string_view text);
// Removes leading and trailing spaces, tabs and line terminators.
std::string_view trim_whitespace(std::string_view text);
// Removes the first line from `text` and returns it without its LF or CRLF.
std::string_view take_line(std::string_view& text);
std::vector<std::string_view> split_text(std::string_view text, char separator);

struct CodePoint {
  char32_t value = 0;
  std::size_t bytes = 0;
};
// Returns the first code point, or nothing if `text` is empty or does not start with valid UTF-8.
std::optional<CodePoint> decode_code_point(std::string_view text);
bool is_ascii(std::string_view text);
std::optional<std::size_t> find_invalid_utf8(std::string_view text);
std::size_t count_code_points(std::string_view text);
// Returns the width in terminal cells. East Asian characters and emoji occupy two.
std::size_t get_display_width(std::string_view text);

// Whether `character` is a control character, a line separator or a bidirectional override.
bool is_unprintable(char32_t character);
// Replaces unprintable characters and invalid bytes with escapes such as `\x1b`, for a terminal or a comment. Also
// escapes the bracket of `##[`, which GitHub's runner parses as a command anywhere in a line.
std::string escape_unprintable(std::string_view text);

// Returns text such as "1 runner" or "2 runners".
std::string format_count(std::int64_t count, std::string_view noun);
// Returns "a, b and c", or "a, b and 3 more" if there are more than `max_items`.
std::string format_list(std::span<const std::string> items, std::string_view conjunction = "and",
                        std::size_t max_items = 8);
// Formats a list of all `names`, each in backticks.
std::string format_names(std::span<const std::string_view> names, std::string_view conjunction = "and");
// Truncates `text` at a character boundary to at most `max_bytes`, and then appends `...`.
std::string truncate_text(std::string_view text, std::size_t max_bytes);
// Wraps `text` in backticks, truncated to 300 bytes.
std::string quote_code(std::string_view text);

}  // namespace fleetc
