#include <algorithm>
#include <string>

#include "support/numbers.h"
#include "support/text.h"
#include "support/yaml.h"
#include "support/yaml_text.h"

namespace fleetc {

std::string_view YamlNode::describe_kind() const {
  switch (kind_) {
    case Kind::Null: return "nothing";
    case Kind::Scalar: return "text";
    case Kind::List: return "a list";
    case Kind::Map: break;
  }
  return "a mapping";
}

std::string_view YamlNode::get_text() const {
  if (!is_scalar() && !is_null()) return {};
  return {static_cast<const char*>(content_), size_};
}

std::span<const YamlNode> YamlNode::get_items() const {
  if (!is_list()) return {};
  return {static_cast<const YamlNode*>(content_), size_};
}

std::span<const YamlEntry> YamlNode::get_entries() const {
  if (!is_map()) return {};
  return {static_cast<const YamlEntry*>(content_), size_};
}

const YamlEntry* YamlNode::find_entry(std::string_view key) const {
  for (const YamlEntry& candidate : get_entries()) {
    if (candidate.key.get_text() == key) return &candidate;
  }
  return nullptr;
}

const YamlNode* YamlNode::find(std::string_view key) const {
  const YamlEntry* found = find_entry(key);
  return found != nullptr ? &found->value : nullptr;
}

std::span<const YamlEntry> YamlNode::find_entries(std::string_view key) const {
  const YamlNode* value = find(key);
  return value != nullptr ? value->get_entries() : std::span<const YamlEntry>();
}

std::optional<std::int64_t> parse_yaml_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text.starts_with('0') ? 8 : 10;
  std::string digits(text.substr(base == 16 || base == 2 ? 2 : 0));
  std::erase(digits, '_');
  const std::int64_t value = parse_number<std::int64_t>(digits, base).value_or(-1);
  if (value < 0) return std::nullopt;
  return negative ? -value : value;
}

std::vector<YamlComment> YamlDocument::scan_comments() const {
  constexpr std::string_view may_precede = " \t\n\"',[]{}";
  std::vector<YamlComment> found;
  auto scalar = scalars_with_hash_.begin();
  for (std::size_t hash = source_.find('#'); hash != std::string_view::npos; hash = source_.find('#', hash + 1)) {
    while (scalar != scalars_with_hash_.end() && scalar->end <= hash) ++scalar;
    if (scalar != scalars_with_hash_.end() && scalar->begin <= hash) continue;
    if (hash > 0 && may_precede.find(source_[hash - 1]) == std::string_view::npos) continue;
    const std::size_t end = find_line_end(source_, hash);
    found.push_back({Span::from_offsets(get_root().get_span().file, hash, end),
                     trim_whitespace(source_.substr(hash + 1, end - hash - 1))});
    hash = end;
  }
  return found;
}

Span YamlDocument::locate_substring(const YamlNode& scalar, std::size_t begin, std::size_t end) const {
  const Span scalar_span = scalar.get_span();
  const std::string_view source = source_.substr(0, scalar_span.end);
  const std::string_view value = scalar.get_text();
  const bool quoted =
      scalar.get_style() == YamlNode::Style::SingleQuoted || scalar.get_style() == YamlNode::Style::DoubleQuoted;
  const char quote = quoted ? source[scalar_span.begin] : '\0';
  const std::size_t content = scalar.get_style() == YamlNode::Style::Block ? find_line_end(source, scalar_span.begin)
                                                                           : scalar_span.begin + (quoted ? 1U : 0U);

  const std::size_t last = skip_yaml_value(source, content, value.substr(0, end), quote);
  const std::size_t before = skip_yaml_value(source, content, value.substr(0, begin), quote);
  return Span::from_offsets(scalar_span.file, std::min(skip_scalar_space(source, before, quote), last), last);
}

}  // namespace fleetc
