#include "api/builder_source.h"

#include <algorithm>
#include <span>
#include <utility>

#include "grammar/parser.h"
#include "grammar/syntax_text.h"

namespace fleetc {

void BuilderSource::write_node(SyntaxKind kind, const auto& write_content) {
  const std::size_t index = nodes_.size();
  nodes_.push_back({.kind = kind, .begin = static_cast<std::uint32_t>(text_.size())});
  write_content();
  nodes_[index].end = static_cast<std::uint32_t>(text_.size());
  nodes_[index].size = static_cast<std::uint32_t>(nodes_.size() - index);
}

BuilderSource::BuilderSource(const std::deque<detail::BuiltDeclaration>& declarations) {
  constexpr std::size_t max_line_width = 120;
  for (const detail::BuiltDeclaration& declaration : declarations) {
    const std::size_t text_size = text_.size();
    const std::size_t call_count = calls_.size();
    const std::size_t node_count = nodes_.size();
    write_declaration(declaration, false);
    if (text_.size() - text_size > max_line_width) {
      text_.resize(text_size);
      calls_.resize(call_count);
      nodes_.resize(node_count);
      write_declaration(declaration, true);
    }
    nodes_[node_count].has_error = std::exchange(needs_parser_, false);
    text_ += '\n';
  }
}

void BuilderSource::write_declaration(const detail::BuiltDeclaration& declaration, bool is_multiline) {
  calls_.push_back({text_.size(), declaration.location});
  write_node(SyntaxKind::Declaration, [&] {
    write_literal(declaration.keyword);
    text_ += ' ';
    write_literal(declaration.name);
    if (declaration.fields.empty()) return;
    text_ += ' ';
    write_node(SyntaxKind::Fields, [&] {
      for (const detail::BuiltField& field : declaration.fields) {
        const bool is_first = &field == declaration.fields.data();
        text_.append(is_first ? "{" : is_multiline ? "" : ",").append(is_multiline ? "\n  " : " ");
        calls_.push_back({text_.size(), field.location});
        write_node(SyntaxKind::Field, [&] {
          nodes_.back().is_append = field.is_addition;
          write_literal(field.name);
          text_ += field.is_addition ? " += " : " = ";
          write_argument(field.value);
        });
      }
      text_ += is_multiline ? "\n}" : " }";
    });
  });
}

void BuilderSource::write_argument(const detail::Argument& value) {
  using Shape = detail::Argument::Shape;
  if (value.shape == Shape::Scalar) return write_literal(value.items.front());
  if (value.shape == Shape::Expression) {
    needs_parser_ = true;
    return write_line_fragment("${" + value.items.front() + "}");
  }
  const bool is_list = value.shape == Shape::List;
  write_node(is_list ? SyntaxKind::List : SyntaxKind::Fields, [&] {
    const std::string_view padding = is_list || value.items.empty() ? "" : " ";
    text_.append(is_list ? "[" : "{").append(padding);
    for (std::size_t i = 0; i < value.items.size(); i += is_list ? 1 : 2) {
      if (i > 0) text_ += ", ";
      if (is_list) {
        write_literal(value.items[i]);
        continue;
      }
      write_node(SyntaxKind::Field, [&] {
        write_literal(value.items[i]);
        text_ += " = ";
        write_literal(value.items[i + 1]);
      });
    }
    text_.append(padding).append(is_list ? "]" : "}");
  });
}

// The node has no Interpolation children, so nothing in `literal` is evaluated.
void BuilderSource::write_literal(std::string_view literal) {
  const std::string source = write_text(literal);
  write_node(source.starts_with('"') ? SyntaxKind::String : SyntaxKind::Word, [&] { write_line_fragment(source); });
}

// The language has no text with a line terminator. It is written as an escape, which the parser rejects.
void BuilderSource::write_line_fragment(std::string_view source) {
  for (const char c : source) {
    needs_parser_ |= c == '\n' || c == '\r';
    text_ += c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string_view(&c, 1);
  }
}

SyntaxTree BuilderSource::make_tree(FileId file, Context& context) const {
  SyntaxTree tree{file, context.sources[file].get_text(), {SyntaxNode()}, {}};
  if (!check_encoding(context.sources[file], file, context.diagnostics)) {
    tree.has_errors = tree.skipped_statements = true;
    return tree;
  }
  context.budget.consume_work(nodes_.size() * cost::syntax_node);
  for (auto root = nodes_.begin(); root != nodes_.end(); root += root->size) {
    if (!root->has_error) {
      tree.nodes.append_range(std::span(root, root->size));
      continue;
    }
    const SyntaxTree parsed =
        parse_span(context.sources, {file, root->begin, root->end}, context.diagnostics, context.budget);
    tree.nodes.append_range(std::span(parsed.nodes).subspan(1));
    tree.has_errors |= parsed.has_errors;
    tree.skipped_statements |= parsed.skipped_statements;
  }
  tree.nodes.front().end = static_cast<std::uint32_t>(text_.size());
  tree.nodes.front().size = static_cast<std::uint32_t>(tree.nodes.size());
  return tree;
}

const std::source_location& BuilderSource::find_call(std::size_t offset) const {
  return std::prev(std::ranges::upper_bound(calls_, offset, {}, &Call::offset))->location;
}

}  // namespace fleetc
