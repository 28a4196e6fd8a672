#include "support/patterns.h"

#include <vector>

#include "support/text.h"

namespace fleetc {
namespace {

struct PatternSyntax {
  bool has_classes_and_escapes;
  bool wildcards_stop_at_slash;
};

// Not a valid code point, so only `*` matches a byte that is not UTF-8.
constexpr char32_t invalid_byte = 0x110000;

char32_t take_character(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text.front());
  const CodePoint character =
      first < 0x80 ? CodePoint{first, 1} : decode_code_point(text).value_or(CodePoint{invalid_byte, 1});
  text.remove_prefix(character.bytes);
  return character.value;
}

bool take_prefix(std::string_view& text, char expected) {
  const bool found = text.starts_with(expected);
  if (found) text.remove_prefix(1);
  return found;
}

std::optional<char32_t> take_class_bound(std::string_view& glob) {
  if (glob.starts_with('-') || glob.starts_with(']')) return std::nullopt;
  take_prefix(glob, '\\');
  return glob.empty() ? std::nullopt : std::optional(take_character(glob));
}

// Removes one element other than `*` from `pattern`. Returns whether it matches `character`, or nothing if malformed.
std::optional<bool> take_element(std::string_view& pattern, char32_t character, PatternSyntax syntax = {true, false}) {
  if (take_prefix(pattern, '?'))
    return character != invalid_byte && !(syntax.wildcards_stop_at_slash && character == '/');
  if (!syntax.has_classes_and_escapes || !take_prefix(pattern, '[')) {
    if (syntax.has_classes_and_escapes) take_prefix(pattern, '\\');
    return pattern.empty() ? std::nullopt : std::optional(take_character(pattern) == character);
  }
  const bool negated = take_prefix(pattern, '^');
  bool inside = false;
  do {
    const std::optional<char32_t> low = take_class_bound(pattern);
    const std::optional<char32_t> high = take_prefix(pattern, '-') ? take_class_bound(pattern) : low;
    if (!low || !high) return std::nullopt;
    inside |= *low <= character && character <= *high;
  } while (!take_prefix(pattern, ']'));
  return inside != negated && character != invalid_byte;
}

// Backtracks on a mismatch: the last `*` consumes one more character and the rest of `pattern` is retried.
bool matches_with_syntax(PatternSyntax syntax, std::string_view pattern, std::string_view name) {
  std::optional<std::string_view> after_star;
  std::string_view star_end;
  while (!name.empty()) {
    if (take_prefix(pattern, '*')) {
      after_star = pattern;
      star_end = name;
    } else if (pattern.empty() || !take_element(pattern, take_character(name), syntax).value_or(false)) {
      if (!after_star || (take_character(star_end) == '/' && syntax.wildcards_stop_at_slash)) return false;
      pattern = *after_star;
      name = star_end;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

std::string take_literal_prefix(std::string_view& glob) {
  std::string prefix;
  for (; !glob.empty() && glob.front() != '*' && glob.front() != '?' && glob.front() != '['; glob.remove_prefix(1)) {
    if (glob.size() > 1) take_prefix(glob, '\\');
    prefix += glob.front();
  }
  return prefix;
}

// Whether the elements match the characters pairwise, up to the first `*`.
template <class Elements, class Characters>
bool matches_until_star(Elements element, const Elements& elements_end, Characters character,
                        const Characters& characters_end) {
  for (; character != characters_end; ++element, ++character) {
    if (element == elements_end) return false;
    std::string_view rest = *element;
    if (rest.starts_with('*')) break;
    if (!take_element(rest, *character).value_or(false)) return false;
  }
  return true;
}

std::u32string decode_characters(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  return characters;
}

}  // namespace

bool has_wildcard(std::string_view pattern) { return pattern.find_first_of("*?") != std::string_view::npos; }

bool matches_pattern(std::string_view pattern, std::string_view name) {
  return matches_with_syntax({false, false}, pattern, name);
}

bool matches_glob(std::string_view glob, std::string_view label) {
  return matches_with_syntax({true, true}, glob, label);
}

bool matches_all_expansions(std::string_view glob, std::string_view label) {
  return matches_with_syntax({true, false}, glob, label);
}

bool is_valid_glob(std::string_view glob) {
  while (!glob.empty()) {
    if (!take_prefix(glob, '*') && !take_element(glob, 0).has_value()) return false;
  }
  return true;
}

std::string escape_glob(std::string_view label) {
  std::string glob;
  for (const char c : label) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') glob += '\\';
    glob += c;
  }
  return glob;
}

std::string get_literal_prefix(std::string_view glob) { return take_literal_prefix(glob); }

std::optional<std::string> get_glob_literal(std::string_view glob) {
  std::string prefix = take_literal_prefix(glob);
  return glob.empty() ? std::optional(std::move(prefix)) : std::nullopt;
}

bool can_match_affixes(std::string_view glob, std::string_view prefix, std::string_view suffix) {
  std::vector<std::string_view> elements;  // Each is the rest of the glob from that element on.
  while (!glob.empty()) {
    elements.push_back(glob);
    take_element(glob, 0);
  }
  const std::u32string first = decode_characters(prefix);
  const std::u32string last = decode_characters(suffix);
  return matches_until_star(elements.begin(), elements.end(), first.begin(), first.end()) &&
         matches_until_star(elements.rbegin(), elements.rend(), last.rbegin(), last.rend());
}

}  // namespace fleetc
