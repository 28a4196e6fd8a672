#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "compiler/plugin/generated_header.h"
#include "emitters/torchx/python_lexer.h"
#include "emitters/torchx/writer.h"
#include "support/text.h"

namespace fleetc {
namespace {

using PythonTokens = std::span<const std::string>;

std::string join_python_tokens(PythonTokens tokens) {
  std::string text;
  std::string_view previous = "(";
  for (const std::string& token : tokens) {
    const bool is_call = (token == "(" || token == "[") && previous != "=" && previous != ":";
    const bool is_attached = get_nesting_change(previous) > 0 || previous == "." || get_nesting_change(token) < 0 ||
                             token == "." || token == "," || token == ":" || is_call;
    text.append(is_attached ? "" : " ").append(token);
    previous = token;
  }
  return text;
}

// The index of the bracket that opens the elements of `resource = Resource(...)` or `NAMED_RESOURCES = {...}`.
std::optional<std::size_t> find_element_list(PythonTokens tokens) {
  if (tokens.size() < 4 || tokens[1] != "=") return std::nullopt;
  if (tokens[0] == "resource" && tokens[2] == "Resource" && tokens[3] == "(" && tokens.back() == ")") return 3;
  if (tokens[0] == "NAMED_RESOURCES" && tokens[2] == "{" && tokens.back() == "}") return 2;
  return std::nullopt;
}

class ModuleReader {
 public:
  OutputContent read_module(std::string_view source) {
    for (const PythonStatement& statement : split_python_statements(source)) {
      if (statement.indent_width == 0) block_scope_.clear();
      if (!statement.tokens.empty()) add_statement(statement);
      for (const PythonComment& comment : statement.comments) add_comment(comment);
    }
    return std::move(content_);
  }

 private:
  void add_comment(const PythonComment& comment) {
    const std::optional<std::string_view> source = parse_header_source(comment.text);
    if (source && !content_.header_source) {
      content_.header_source = *source;
      return;
    }
    content_.items.push_back({.kind = ContentItem::Kind::Comment,
                              .scope = block_scope_,
                              .name = std::string(comment.text),
                              .line = comment.line});
  }

  void add_statement(const PythonStatement& statement) {
    const PythonTokens tokens = statement.tokens;
    while (!indent_widths_.empty() && indent_widths_.back() >= statement.indent_width) indent_widths_.pop_back();
    // A generated block has at most two levels.
    const std::string scope = indent_widths_.size() > 1 ? "a nested block of " + block_scope_ : block_scope_;
    indent_widths_.push_back(statement.indent_width);

    const std::optional<std::size_t> list_start = find_element_list(tokens);
    const std::string text = list_start ? join_python_tokens(tokens.first(*list_start + 1)) + "..." + tokens.back()
                                        : join_python_tokens(tokens);
    content_.items.push_back({.scope = scope, .name = '`' + text + '`', .line = statement.line});
    if (statement.indent_width == 0) {
      block_scope_ = tokens.size() > 1 && tokens[0] == "def" ? "function " + quote_code(tokens[1]) : quote_code(text);
    }
    if (list_start) add_elements(tokens.subspan(*list_start + 1, tokens.size() - *list_start - 2), statement.line);
  }

  // Adds each `key=value` or `key: value` as an entry, so that a message can name one value.
  void add_elements(PythonTokens tokens, std::uint32_t line) {
    while (!tokens.empty()) {
      std::size_t length = 0;
      for (int depth = 0; length < tokens.size() && (depth != 0 || tokens[length] != ","); ++length)
        depth += get_nesting_change(tokens[length]);
      const PythonTokens element = tokens.first(length);
      const bool has_key = length > 2 && element[1] == (element[0].starts_with('"') ? ":" : "=");
      content_.items.push_back({.scope = block_scope_,
                                .name = has_key ? element[0] : join_python_tokens(element),
                                .value = has_key ? join_python_tokens(element.subspan(2)) : "",
                                .line = line});
      tokens = tokens.subspan(std::min(length + 1, tokens.size()));
    }
  }

  OutputContent content_;
  std::string block_scope_;                 // Names the current top-level statement.
  std::vector<std::size_t> indent_widths_;  // Of the last statement and of those that enclose it.
};

}  // namespace

OutputContent read_module_content(std::string_view source) {
  return ModuleReader().read_module(strip_byte_order_mark(source));
}

OutputContent read_dist_info_content(std::string_view text) {
  OutputContent content;
  text = strip_byte_order_mark(text);
  for (std::uint32_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = trim_whitespace(take_line(text));
    if (!line.empty()) content.items.push_back({.scope = "", .name = fmt::format("`{}`", line), .line = line_number});
  }
  return content;
}

}  // namespace fleetc
