#include "compiler/output/quoting.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace fleetc {

bool is_plain_yaml(std::string_view text) {
  // These words are booleans or null in YAML 1.1 or 1.2. No other plain non-string scalar starts with a letter.
  constexpr std::array<std::string_view, 9> keywords = {"y", "n", "on", "no", "off", "yes", "null", "true", "false"};
  const auto is_safe = [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.' || c == '/' || c == ':';
  };
  return !text.empty() && is_letter(text.front()) && text.back() != ':' && std::ranges::all_of(text, is_safe) &&
         std::ranges::none_of(keywords, [text](std::string_view word) { return equals_ignoring_case(word, text); });
}

std::string format_yaml_scalar(std::string_view text) {
  return is_plain_yaml(text) ? std::string(text) : quote_string(text);
}

std::string quote_string(std::string_view text) { return '"' + escape_string(text) + '"'; }

std::string escape_string(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }))
    return std::string(text);
  std::string literal;
  while (!text.empty()) {
    const CodePoint character = decode_code_point(text).value_or(CodePoint{0xFFFF, 1});
    if (is_unprintable(character.value)) {
      literal += fmt::format("\\u{:04x}", std::uint32_t{character.value});
    } else {
      if (character.value == '"' || character.value == '\\') literal += '\\';
      literal += text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
  return literal;
}

}  // namespace fleetc
