// The formatting conventions of a YAML file, and new text that follows them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/output/yaml/data.h"

namespace fleetc {

struct YamlStyle {
  std::string_view line_end = "\n";
  std::size_t mapping_indent = 2;  // Both are relative to the parent key.
  std::size_t list_indent = 2;
  char key_quote = 0;  // These three are 0 if scalars are plain where possible.
  char item_quote = 0;
  char value_quote = 0;
  char required_quote = '"';           // For a scalar that cannot be plain.
  bool groups_digits = false;          // As in `2_063_837`.
  std::string_view comment_gap = " ";  // Between a value and its comment.
};

// Overwrites each member of `style` for which `node` has an example. The earliest example wins.
void detect_style(const YamlNode& node, std::string_view text, YamlStyle& style);
// Sets `quote`, a member of `style`, from the quotes of `scalar`.
void detect_quote(const YamlNode& scalar, char& quote, YamlStyle& style);

// Appends whole lines for `data`, a child of a block collection whose elements start at column `indent`.
void append_block_element(std::string& output, const YamlData& data, std::size_t indent, const YamlStyle& style);
// Appends the children of `collection`, whose key is at column `key_indent`.
void append_block_children(std::string& output, const YamlData& collection, std::size_t key_indent,
                           const YamlStyle& style);
// The same for a whole document.
std::string format_document(const YamlData& root, const YamlStyle& style);

// One element of a flow collection. It is only a comment if `text` is empty.
struct FlowElement {
  std::string text;
  std::string comment;  // With its `#`.
  bool starts_line = false;
};

struct FlowLayout {
  std::size_t element_indent = 0;
  std::size_t closing_indent = 0;
  std::string_view padding;  // Inside the brackets, as in `{ a: 1 }`.
  bool is_multiline = false;
  bool closes_on_own_line = false;
  bool has_trailing_comma = false;
};

// A single-line `layout` becomes one element per line if an element has a comment or a line end.
std::string join_flow_elements(std::span<const FlowElement> elements, bool is_list, FlowLayout layout,
                               const YamlStyle& style);
FlowElement format_flow_element(const YamlElement& element, std::size_t indent, const YamlStyle& style);
// Formats a scalar, or a collection in brackets, whose key is on a line with `indent` spaces.
std::string format_flow_value(const YamlData& data, std::size_t indent, const YamlStyle& style);

}  // namespace fleetc
