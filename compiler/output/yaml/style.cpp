#include "compiler/output/yaml/style.h"

#include <algorithm>
#include <ranges>

#include "compiler/output/quoting.h"
#include "compiler/output/run_text.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {
namespace {

// YAML parsers look no further than 1,024 characters for the colon of a key.
constexpr std::size_t max_implicit_key_length = 1000;

// Returns `quote` if it can enclose `text`, or else the quote that `text` needs. 0 means plain.
char select_quote(std::string_view text, char quote, const YamlStyle& style) {
  if (quote == 0 && !is_plain_yaml(text)) quote = style.required_quote;
  return quote == '\'' && (text.contains('\'') || escape_string(text) != text) ? '"' : quote;
}

std::string format_string(std::string_view text, char preferred_quote, const YamlStyle& style) {
  const char quote = select_quote(text, preferred_quote, style);
  return quote == 0 ? std::string(text) : quote + escape_string(text) + quote;
}

std::string format_integer(std::string digits, const YamlStyle& style) {
  for (std::size_t end = digits.size(); style.groups_digits && end > 3; end -= 3) digits.insert(end - 3, "_");
  return digits;
}

std::string format_line_tail(std::string_view comment, const YamlStyle& style) {
  std::string tail;
  if (!comment.empty()) tail.append(style.comment_gap).append("# ").append(comment);
  return tail.append(style.line_end);
}

void append_block_items(std::string& output, const YamlData& items, std::size_t indent, const YamlStyle& style) {
  // The names of a run differ only in digits, so they all need the same quote.
  const char quote = select_quote(items.names.get_name(), style.item_quote, style);
  const std::string delimiter(quote == 0 ? 0 : 1, quote);
  append_names(output, wrap_names(std::string(indent, ' ') + "- " + delimiter, items.names, false,
                                  delimiter + format_line_tail(items.comment, style)));
}

}  // namespace

void detect_quote(const YamlNode& scalar, char& quote, YamlStyle& style) {
  if (!scalar.is_scalar()) return;
  const char actual = scalar.get_style() == YamlNode::Style::SingleQuoted   ? '\''
                      : scalar.get_style() == YamlNode::Style::DoubleQuoted ? '"'
                                                                            : '\0';
  if (actual != 0) style.required_quote = actual;
  // Quotes that the text requires do not show a preference.
  if (is_plain_yaml(scalar.get_text())) quote = actual;
}

void detect_style(const YamlNode& node, std::string_view text, YamlStyle& style) {
  for (const YamlNode& item : node.get_items() | std::views::reverse) detect_quote(item, style.item_quote, style);
  for (const auto& [key, value] : node.get_entries() | std::views::reverse) {
    if (value.is_alias()) continue;
    detect_style(value, text, style);
    detect_quote(key, style.key_quote, style);
    detect_quote(value, style.value_quote, style);
    if (value.to_integer() && value.get_text().size() > 3) style.groups_digits = value.get_text().contains('_');
    if (value.is_scalar() || value.get_style() != YamlNode::Style::Block) continue;
    const std::size_t value_column = get_column(text, value.get_span().begin);
    const std::size_t key_column = get_column(text, key.get_use_span().begin);
    if (value.is_list() && value_column >= key_column) style.list_indent = value_column - key_column;
    if (value.is_map() && value_column > key_column) style.mapping_indent = value_column - key_column;
  }
}

void append_block_element(std::string& output, const YamlData& data, std::size_t indent, const YamlStyle& style) {
  if (data.kind == YamlData::Kind::Items) return append_block_items(output, data, indent, style);
  output.append(indent, ' ');
  if (data.kind == YamlData::Kind::CommentLine) {
    output.append("# ").append(data.comment).append(style.line_end);
    return;
  }
  const std::string key = format_string(data.get_key(), style.key_quote, style);
  if (key.size() > max_implicit_key_length) {
    output.append("? ").append(key).append(style.line_end).append(indent, ' ').append(":");
  } else {
    output.append(key).append(":");
  }
  if (!data.has_elements()) output.append(" ").append(format_flow_value(data, indent, style));
  output += format_line_tail(data.comment, style);
  if (data.has_elements()) append_block_children(output, data, indent, style);
}

void append_block_children(std::string& output, const YamlData& collection, std::size_t key_indent,
                           const YamlStyle& style) {
  const std::size_t step = collection.kind == YamlData::Kind::List ? style.list_indent : style.mapping_indent;
  for (const YamlData& child : collection.children) append_block_element(output, child, key_indent + step, style);
}

std::string format_document(const YamlData& root, const YamlStyle& style) {
  if (!root.has_elements()) return format_flow_value(root, 0, style).append(style.line_end);
  std::string output;
  for (const YamlData& child : root.children) append_block_element(output, child, 0, style);
  return output;
}

std::string join_flow_elements(std::span<const FlowElement> elements, bool is_list, FlowLayout layout,
                               const YamlStyle& style) {
  const auto needs_lines = [](const FlowElement& each) { return !each.comment.empty() || each.text.contains('\n'); };
  const bool is_expanded = !layout.is_multiline && std::ranges::any_of(elements, needs_lines);
  auto remaining_count = std::ranges::count_if(elements, [](const FlowElement& each) { return !each.text.empty(); });
  std::string output = is_list ? "[" : "{";
  bool ends_in_comment = false;
  for (const FlowElement& element : elements) {
    if (element.starts_line || is_expanded || ends_in_comment) {
      output.append(style.line_end).append(layout.element_indent, ' ');
    } else {
      output += output.size() > 1 || element.text.empty() ? " " : layout.padding;
    }
    if (!element.text.empty()) {
      output += element.text;
      if (--remaining_count > 0 || layout.has_trailing_comma) output += ',';
      if (!element.comment.empty()) output += style.comment_gap;
    }
    output += element.comment;
    ends_in_comment = !element.comment.empty();
  }
  if (is_expanded || ends_in_comment || (layout.closes_on_own_line && !elements.empty())) {
    output.append(style.line_end).append(layout.closing_indent, ' ');
  } else if (!elements.empty()) {
    output += layout.padding;
  }
  return output + (is_list ? ']' : '}');
}

FlowElement format_flow_element(const YamlElement& element, std::size_t indent, const YamlStyle& style) {
  const YamlData& data = *element.data;
  FlowElement result{.comment = data.comment.empty() ? "" : "# " + data.comment};
  if (data.kind == YamlData::Kind::Items) {
    result.text = format_string(element.name, style.item_quote, style);
  } else if (data.kind != YamlData::Kind::CommentLine) {
    result.text = format_string(element.name, style.key_quote, style);
    if (result.text.size() > max_implicit_key_length) result.text.insert(0, "? ");
    result.text.append(": ").append(format_flow_value(data, indent, style));
  }
  return result;
}

std::string format_flow_value(const YamlData& data, std::size_t indent, const YamlStyle& style) {
  if (data.kind == YamlData::Kind::Text) return format_string(data.value, style.value_quote, style);
  if (data.kind == YamlData::Kind::Integer) return format_integer(data.value, style);
  const FlowLayout layout{.element_indent = indent + style.mapping_indent, .closing_indent = indent};
  std::string name_buffer;
  std::vector<FlowElement> elements;
  for (const YamlElement& element : expand_children(data, name_buffer)) {
    elements.push_back(format_flow_element(element, layout.element_indent, style));
  }
  return join_flow_elements(elements, data.kind == YamlData::Kind::List, layout, style);
}

}  // namespace fleetc
