#include "compiler/output/yaml/data.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

#include "support/text.h"

namespace fleetc {
namespace {

using DataKind = YamlData::Kind;

bool is_element(const YamlData& data) { return data.kind != DataKind::CommentLine; }

bool has_same_data(const YamlData& left, const YamlData& right) {
  const auto is_same_child = [](const YamlData& x, const YamlData& y) {
    return x.names == y.names && has_same_data(x, y);
  };
  return left.kind == right.kind && left.value == right.value &&
         std::ranges::equal(left.children | std::views::filter(is_element),
                            right.children | std::views::filter(is_element), is_same_child);
}

std::unordered_map<std::string_view, const YamlNode*> index_values(const YamlNode& mapping) {
  std::unordered_map<std::string_view, const YamlNode*> values;
  for (const YamlEntry& entry : mapping.get_entries()) values.emplace(entry.key.get_text(), &entry.value);
  return values;
}

bool matches_list(const YamlNode& list, const YamlData& data) {
  std::string name_buffer;
  std::vector<YamlElement> expected = expand_children(data, name_buffer);
  std::erase_if(expected, [](const YamlElement& element) { return !is_element(*element.data); });
  if (!data.is_lenient && !std::ranges::all_of(list.get_items(), is_yaml_string)) return false;
  if (std::ranges::equal(list.get_items(), expected, {}, &YamlNode::get_text, &YamlElement::name)) return true;
  std::unordered_set<std::string_view> actual(list.get_items().size());
  for (const YamlNode& item : list.get_items()) {
    if (!actual.insert(item.get_text()).second && !data.is_lenient) return false;
  }
  return actual.size() == expected.size() &&
         std::ranges::all_of(expected, [&](const YamlElement& element) { return actual.contains(element.name); });
}

bool matches_mapping(const YamlNode& mapping, const YamlData& data, const EditedNodes& edited_nodes) {
  if (!data.is_partial && std::ssize(mapping.get_entries()) != std::ranges::count_if(data.children, is_element))
    return false;
  auto values = index_values(mapping);
  return std::ranges::all_of(data.children, [&](const YamlData& child) {
    if (child.kind == DataKind::CommentLine) return true;
    const YamlNode* value = values[child.get_key()];
    return value != nullptr && matches_data(*value, child, edited_nodes);
  });
}

bool is_same_node(const YamlNode& left, const YamlNode& right) {
  const auto is_same_entry = [](const YamlEntry& x, const YamlEntry& y) {
    return x.key.get_text() == y.key.get_text() && is_same_node(x.value, y.value);
  };
  return left.get_kind() == right.get_kind() && left.get_text() == right.get_text() &&
         std::ranges::equal(left.get_items(), right.get_items(), is_same_node) &&
         std::ranges::equal(left.get_entries(), right.get_entries(), is_same_entry);
}

}  // namespace

bool YamlData::has_elements() const { return std::ranges::any_of(children, is_element); }

YamlData make_yaml_data(YamlData::Kind kind, std::string_view name, std::string_view comment) {
  return {.kind = kind, .names = {std::string(name), ""}, .comment = escape_unprintable(trim_whitespace(comment))};
}

YamlData make_yaml_items(NameRun names, std::string_view comment) {
  YamlData items = make_yaml_data(DataKind::Items, "", comment);
  items.names = std::move(names);
  return items;
}

YamlData make_partial_mapping(std::string_view key) { return {.names = {std::string(key), ""}, .is_partial = true}; }

YamlData make_yaml_scalar(std::string_view key, std::string_view text) {
  return {.kind = DataKind::Text, .names = {std::string(key), ""}, .value = std::string(text)};
}

YamlData make_yaml_scalar(std::string_view key, std::int64_t number) {
  return {.kind = DataKind::Integer, .names = {std::string(key), ""}, .value = std::to_string(number)};
}

std::vector<YamlElement> expand_children(const YamlData& collection, std::string& name_buffer) {
  for (const YamlData& child : collection.children) append_names(name_buffer, child.names);
  std::vector<YamlElement> elements;
  std::string_view names = name_buffer;
  for (const YamlData& child : collection.children) {
    for (std::size_t index = 0; index < child.names.count; ++index) {
      elements.push_back({names.substr(0, child.names.get_name_length()), &child});
      names.remove_prefix(child.names.get_name_length());
    }
  }
  return elements;
}

bool is_yaml_string(const YamlNode& node) {
  if (!node.is_bare()) return node.is_scalar();
  constexpr auto keywords =
      std::to_array<std::string_view>({"on", "no", "off", "yes", "true", "false", ".inf", ".nan", "=", "<<"});
  const auto equals_text = [&](std::string_view word) { return equals_ignoring_case(word, node.get_text()); };
  // These characters cover the usual spellings of floats and dates.
  const bool is_numeric = node.get_text().find_first_not_of("0123456789._:+-") == std::string_view::npos;
  return !is_numeric && !node.to_integer() && std::ranges::none_of(keywords, equals_text);
}

bool matches_data(const YamlNode& node, const YamlData& data, const EditedNodes& edited_nodes) {
  if (const auto edited = edited_nodes.find(node.get_span().begin); edited != edited_nodes.end()) {
    if (edited->second == nullptr) return false;
    if (!data.is_partial) return has_same_data(*edited->second, data);
  }
  switch (data.kind) {
    case DataKind::Text: return is_yaml_string(node) && node.get_text() == data.value;
    case DataKind::Integer: return node.to_integer() && std::to_string(*node.to_integer()) == data.value;
    case DataKind::List: return node.is_list() && matches_list(node, data);
    case DataKind::Map: return node.is_map() && matches_mapping(node, data, edited_nodes);
    default: return false;
  }
}

bool has_same_user_data(const YamlNode& left, const YamlNode& right, const YamlData& data) {
  if (!data.is_partial) return true;
  if ((!left.is_map() && !left.is_null()) || (!right.is_map() && !right.is_null())) return false;
  const YamlNode null_node;
  auto left_values = index_values(left);
  auto right_values = index_values(right);
  const auto extract_value = [&](auto& values, std::string_view key) {
    const auto entry = values.extract(key);
    return entry ? *entry.mapped() : null_node;
  };
  for (const YamlData& child : data.children) {
    const std::string_view key = child.get_key();
    if (!has_same_user_data(extract_value(left_values, key), extract_value(right_values, key), child)) return false;
  }
  return left_values.size() == right_values.size() && std::ranges::all_of(left_values, [&](const auto& entry) {
           return right_values.contains(entry.first) && is_same_node(*entry.second, *right_values.at(entry.first));
         });
}

}  // namespace fleetc
