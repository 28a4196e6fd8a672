#include "importers/common/config_value.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

using Kind = ConfigValue::Kind;

// Converts `value` to a map or a list and keeps its key. If it was unknown, its other children remain unknown.
void convert_to_container(Kind kind, ConfigValue& value, Span value_span) {
  if (value.kind == kind) return;
  value.unknown_entry = value.is_unknown() ? std::make_shared<ConfigValue>(value) : nullptr;
  value.kind = kind;
  value.text = {};
  value.span = value_span;
  value.children.clear();
}

ConfigValue& add_entry(ConfigValue& map, std::string_view key, Span key_span) {
  ConfigValue& entry = map.children.emplace_back(map.unknown_entry ? *map.unknown_entry : ConfigValue());
  entry.key = key;
  entry.key_span = key_span;
  return entry;
}

std::string take_path_key(std::string_view& path) {
  std::string key;
  for (; !path.empty() && path.front() != '.' && path.front() != '['; path.remove_prefix(1)) {
    if (path.front() == '\\' && path.size() > 1) path.remove_prefix(1);
    key += path.front();
  }
  return key;
}

}  // namespace

std::optional<double> parse_yaml_number(std::string_view source_text) {
  if (const auto integer = parse_yaml_integer(source_text)) return static_cast<double>(*integer);
  if (source_text.starts_with('+')) source_text.remove_prefix(1);
  // Requiring a digit excludes `inf` and `nan`, which YAML parses as strings.
  return std::ranges::any_of(source_text, is_digit) && !source_text.ends_with(')') ? parse_number<double>(source_text)
                                                                                   : std::nullopt;
}

std::optional<bool> parse_yaml_bool(std::string_view source_text) {
  const auto is_one_of = [source_text](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [source_text](std::string_view word) { return equals_ignoring_case(word, source_text); });
  };
  if (is_one_of({"true", "yes", "on", "y"})) return true;
  if (is_one_of({"false", "no", "off", "n"})) return false;
  return std::nullopt;
}

bool is_templated(std::string_view text) {
  const auto can_start_placeholder = [](char c) {
    return c == '$' || c == '{' || c == '[' || c == '+' || c == '<' || c == '_';
  };
  if (std::ranges::none_of(text, can_start_placeholder)) return false;
  constexpr std::array<std::string_view, 6> openers = {"$", "{{", "%{", "#{", "ENC[", "ref+"};
  const auto has_delimited_text = [text](std::string_view open, std::string_view close) {
    const std::size_t start = text.find(open);
    return start != std::string_view::npos && text.find(close, start + open.size() + 1) != std::string_view::npos;
  };
  return std::ranges::any_of(openers, [text](std::string_view opener) { return text.contains(opener); }) ||
         has_delimited_text("<", ">") || (has_delimited_text("__", "__") && fold_case(text) != text);
}

ConfigValue ConfigValue::convert_yaml(const YamlNode& node, Budget& budget, const Relocation& relocate) {
  const auto get_span = [&](const YamlNode& part) {
    return relocate ? relocate(part.get_use_span()) : part.get_use_span();
  };
  ConfigValue value;
  value.span = get_span(node);
  value.is_unquoted = node.is_bare();
  value.has_anchor = node.has_anchor() && !node.is_alias();
  value.kind = node.is_map() ? Kind::Map : node.is_list() ? Kind::List : Kind::Null;
  if (node.is_scalar()) {
    value.text = node.get_text();
    value.kind = is_templated(value.text) ? Kind::Unknown : Kind::Scalar;
  }
  const std::size_t parts = node.get_items().size() + node.get_entries().size();
  budget.consume_work(parts * cost::value, value.span);
  value.children.reserve(parts);
  for (const YamlNode& item : node.get_items()) value.children.push_back(convert_yaml(item, budget, relocate));
  for (const YamlEntry& entry : node.get_entries()) {
    ConfigValue& child = value.children.emplace_back(convert_yaml(entry.value, budget, relocate));
    child.key = entry.key.get_text();
    child.key_span = get_span(entry.key);
    // A key such as `$schema` or `$patch` is not a template placeholder.
    if (child.key.contains('{') && is_templated(child.key)) {
      value.unknown_entry = std::make_shared<ConfigValue>(make_unknown(child.key_span, "a template fills in this key"));
    }
  }
  return value;
}

ConfigValue ConfigValue::make_unknown(Span value_span, std::string_view cause) {
  return {.kind = Kind::Unknown, .reason = cause, .span = value_span};
}

const ConfigValue& ConfigValue::get_absent() {
  static const ConfigValue absent_value;
  return absent_value;
}

const ConfigValue& ConfigValue::operator[](std::string_view name) const {
  if (is_unknown()) return *this;
  if (!is_map()) return get_absent();
  const auto found = std::ranges::find(children, name, &ConfigValue::key);
  return found != children.end() ? *found : unknown_entry ? *unknown_entry : get_absent();
}

const ConfigValue& ConfigValue::get_at_path(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const ConfigValue& first = (*this)[path.substr(0, dot)];
  return dot == std::string_view::npos ? first : first.get_at_path(path.substr(dot + 1));
}

const ConfigValue& ConfigValue::find_named_item(std::string_view name) const {
  if (is_unknown()) return *this;
  if (!is_list()) return get_absent();
  const ConfigValue* fallback = unknown_entry ? unknown_entry.get() : &get_absent();
  for (const ConfigValue& item : children) {
    if (item["name"].text == name) return item;
    if (item["name"].is_unknown()) fallback = &item["name"];
  }
  return *fallback;
}

std::size_t ConfigValue::compute_copy_cost() const {
  std::size_t work = cost::value + key.size() / cost::bytes_per_unit;
  for (const ConfigValue& child : children) work += child.compute_copy_cost();
  return work;
}

void ConfigValue::merge_overrides(ConfigValue overrides) {
  if (overrides.is_absent()) return;
  if (!overrides.is_map() || is_absent()) {
    *this = std::move(overrides);
    return;
  }
  convert_to_container(Kind::Map, *this, overrides.span);
  span = overrides.span;
  has_anchor = has_anchor || overrides.has_anchor;
  if (overrides.unknown_entry) {
    children.clear();
    unknown_entry = overrides.unknown_entry;
  }
  std::unordered_map<std::string, std::size_t> index_by_key;
  for (const ConfigValue& child : children) index_by_key.emplace(child.key, index_by_key.size());
  for (ConfigValue& child : overrides.children) {
    const auto existing = index_by_key.find(child.key);
    ConfigValue& target =
        existing != index_by_key.end() ? children[existing->second] : add_entry(*this, child.key, child.key_span);
    target.merge_overrides(std::move(child));
  }
}

ConfigValue& ConfigValue::get_or_create_path(std::string_view path, Span value_span, Budget& budget) {
  constexpr std::uint32_t max_index = 65536;
  ConfigValue* value = this;
  for (std::size_t depth = 1; !path.empty(); ++depth) {
    check_depth(depth, value_span, "the parts of a path");
    std::vector<ConfigValue>& parts = value->children;
    budget.consume_work(parts.size() * cost::match + cost::value, value_span);
    if (path.starts_with('[')) {
      std::string_view subscript = path.substr(1);
      const std::uint32_t index = take_number<std::uint32_t>(subscript).value_or(0);
      path.remove_prefix(std::min(path.find(']'), path.size() - 1) + 1);
      if (index > max_index) throw LimitExceeded(value_span, "Helm allows no list index above 65536");
      convert_to_container(Kind::List, *value, value_span);
      if (index >= parts.size()) {
        budget.consume_bytes((index - parts.size() + 1) * sizeof(ConfigValue), value_span);
        parts.resize(std::size_t{index} + 1, value->unknown_entry
                                                 ? *value->unknown_entry
                                                 : ConfigValue{.kind = Kind::Null, .span = value_span});
      }
      value = &parts[index];
    } else {
      const std::string name = take_path_key(path);
      convert_to_container(Kind::Map, *value, value_span);
      const auto found = std::ranges::find(parts, name, &ConfigValue::key);
      value = found != parts.end() ? &*found : &add_entry(*value, name, value_span);
    }
    if (path.starts_with('.')) path.remove_prefix(1);
  }
  return *value;
}

}  // namespace fleetc
