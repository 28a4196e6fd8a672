#include "support/yaml_text.h"

#include <algorithm>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct YamlEscape {
  std::size_t length = 2;
  bool is_space = false;
};

// `text` starts with a backslash.
YamlEscape read_yaml_escape(std::string_view text) {
  const char letter = text.size() > 1 ? text[1] : ' ';
  const std::size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (digits == 0) return {2, is_yaml_space(letter) || letter == 'n' || letter == 'r' || letter == 't'};
  std::string_view number = text.substr(2, digits);
  const unsigned value = take_number<unsigned>(number, 16).value_or(0);
  return {2 + digits, value <= ' ' && is_yaml_space(static_cast<char>(value))};
}

}  // namespace

std::size_t find_line_start(std::string_view source, std::size_t offset) {
  return source.substr(0, offset).rfind('\n') + 1;
}

std::size_t find_line_end(std::string_view source, std::size_t offset) {
  const std::size_t end = std::min(source.find('\n', offset), source.size());
  return end > offset && source[end - 1] == '\r' ? end - 1 : end;
}

std::size_t skip_yaml_space(std::string_view source, std::size_t offset) {
  while (offset < source.size() && (is_yaml_space(source[offset]) || source[offset] == '#')) {
    offset = source[offset] == '#' ? find_line_end(source, offset) : offset + 1;
    // libyaml skips a byte order mark at the start of any line.
    if (source[offset - 1] == '\n' && source.substr(offset).starts_with(byte_order_mark))
      offset += byte_order_mark.size();
  }
  return offset;
}

std::size_t skip_yaml_property(std::string_view source, std::size_t offset) {
  if (source.substr(offset).starts_with('&')) {
    // libyaml ends an anchor at the first other character, even if no space follows.
    const auto is_in_anchor = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
    do ++offset;
    while (offset < source.size() && is_in_anchor(source[offset]));
    return offset;
  }
  const bool verbatim_tag = source.substr(offset).starts_with("!<");
  return std::min(source.find_first_of(verbatim_tag ? " \t\r\n" : " \t\r\n,[]{}", offset), source.size());
}

std::size_t skip_scalar_space(std::string_view source, std::size_t offset, char quote) {
  while (offset < source.size()) {
    const bool escaped = quote == '"' && source[offset] == '\\';
    const YamlEscape next =
        escaped ? read_yaml_escape(source.substr(offset)) : YamlEscape{1, is_yaml_space(source[offset])};
    if (!next.is_space) break;
    offset += next.length;
  }
  return offset;
}

std::size_t skip_yaml_value(std::string_view source, std::size_t offset, std::string_view value, char quote) {
  for (std::size_t index = 0; index < value.size(); ++index) {
    if (is_yaml_space(value[index])) continue;
    offset = skip_scalar_space(source, offset, quote);
    if (offset >= source.size()) break;
    if (quote == '"' && source[offset] == '\\') {
      offset += read_yaml_escape(source.substr(offset)).length;
      while (index + 1 < value.size() && is_continuation_byte(value[index + 1])) ++index;
    } else {
      offset += quote == '\'' && source[offset] == '\'' ? 2U : 1U;
    }
  }
  return std::min(offset, source.size());
}

std::size_t find_next_line(std::string_view text, std::size_t offset) {
  const std::size_t line_feed = text.find('\n', offset);
  return line_feed == std::string_view::npos ? text.size() : line_feed + 1;
}

std::size_t get_column(std::string_view text, std::size_t offset) { return offset - find_line_start(text, offset); }

std::size_t get_line_indent(std::string_view text, std::size_t line_begin) {
  return std::min(text.find_first_not_of(' ', line_begin), text.size()) - line_begin;
}

}  // namespace fleetc
