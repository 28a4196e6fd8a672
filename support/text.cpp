#include "support/text.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cstring>

#include "support/algorithms.h"

namespace fleetc {

std::string fold_case(std::string_view text) {
  std::string folded(text);
  for (char& c : folded) c = fold_case(c);
  return folded;
}

std::string_view strip_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<CodePoint> decode_code_point(std::string_view text) {
  constexpr std::size_t max_encoded_bytes = 4;
  const std::string_view head = text.substr(0, max_encoded_bytes);
  if (utf8::find_invalid(head.begin(), head.end()) == head.begin()) return std::nullopt;
  const auto* next = head.begin();
  const char32_t value = utf8::unchecked::next(next);
  return CodePoint{value, static_cast<std::size_t>(next - head.begin())};
}

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return (bits & 0x8080'8080'8080'8080U) == 0;
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  constexpr std::size_t block = 256;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = std::min(begin + block, text.size());
    if (is_ascii(text.substr(begin, block))) continue;
    while (end < text.size() && is_continuation_byte(text[end])) ++end;
    const auto* invalid = utf8::find_invalid(text.data() + begin, text.data() + end);
    if (invalid != text.data() + end) return static_cast<std::size_t>(invalid - text.data());
  }
  return std::nullopt;
}

std::size_t count_code_points(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation_byte));
}

std::size_t get_display_width(std::string_view text) {
  if (is_ascii(text)) return text.size();
  // fmt exposes character widths only through padding.
  const std::size_t field = 2 * text.size() + 1;
  return field - (fmt::formatted_size("{:<{}}", text, field) - text.size());
}

bool is_unprintable(char32_t character) {
  const auto is_in_range = [character](char32_t low, char32_t high) { return character >= low && character <= high; };
  return character < 0x20 || is_in_range(0x7F, 0x9F) || is_in_range(0x2028, 0x202E) || is_in_range(0x2066, 0x2069) ||
         character == 0xFEFF || is_in_range(0xFFFE, 0xFFFF);
}

std::string escape_unprintable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '#'; })) return std::string(text);
  std::string escaped;
  while (!text.empty()) {
    const std::optional<CodePoint> decoded = decode_code_point(text);
    const CodePoint character = decoded.value_or(CodePoint{static_cast<unsigned char>(text.front()), 1});
    const std::uint32_t number = character.value;
    const bool opens_log_command = character.value == '[' && escaped.ends_with("##");
    if (decoded && !is_unprintable(character.value) && !opens_log_command) {
      escaped += text.substr(0, character.bytes);
    } else {
      escaped += number <= 0xFF ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
    }
    text.remove_prefix(character.bytes);
  }
  return escaped;
}

std::string format_count(std::int64_t count, std::string_view noun) {
  return fmt::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string format_list(std::span<const std::string> items, std::string_view conjunction, std::size_t max_items) {
  const std::size_t item_count = std::min(items.size(), max_items);
  std::string text;
  for (std::size_t i = 0; i < item_count; ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", conjunction) : ", ";
    text += items[i];
  }
  if (item_count < items.size()) text += fmt::format(" {} {} more", conjunction, items.size() - item_count);
  return text;
}

std::string format_names(std::span<const std::string_view> names, std::string_view conjunction) {
  return format_list(transform_to_vector(names, quote_code), conjunction, names.size());
}

std::string truncate_text(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && is_continuation_byte(text[max_bytes])) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "...";
}

std::string quote_code(std::string_view text) { return '`' + truncate_text(text, 300) + '`'; }

}  // namespace fleetc
