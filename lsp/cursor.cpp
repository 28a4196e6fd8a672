#include "lsp/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "api/formats.h"
#include "grammar/parser.h"
#include "grammar/syntax_text.h"

namespace fleetc::lsp {
namespace {

std::optional<Syntax> find_child_at(Syntax parent, std::uint32_t offset) {
  for (const Syntax child : parent) {
    if (child.get_span().begin <= offset && offset < child.get_span().end) return child;
  }
  return std::nullopt;
}

std::string_view get_child_text(Syntax parent, std::size_t index) {
  const std::optional<Syntax> child = parent.get_child(index);
  return child && child->is_text() ? get_plain_text(*child).value_or("") : "";
}

bool is_first_child(Syntax child, Syntax parent) { return child.get_span().begin == parent.get_span().begin; }

// `declaration` may also be a `use`, which has no keyword node and no kind.
void enter_declaration(Cursor& cursor, Syntax declaration, std::uint32_t offset) {
  if (declaration.get_kind() == SyntaxKind::Declaration) {
    cursor.kind =
        find_kind(get_child_text(declaration, 0), get_child_text(declaration, 1), get_builtin_formats()->get_schema());
  }
  const std::optional<Syntax> part = find_child_at(declaration, offset);
  if (!part) return;
  if (part->is_text()) {
    cursor.role = is_first_child(*part, declaration) ? Cursor::Role::Keyword : Cursor::Role::Name;
    cursor.text = part;
    return;
  }
  const std::optional<Syntax> field = find_child_at(*part, offset);
  if (!field) return;
  if (cursor.kind != nullptr) cursor.field = cursor.kind->find_field(get_child_text(*field, 0));
  std::optional<Syntax> text = find_child_at(*field, offset);
  for (; text && text->get_kind() == SyntaxKind::List; text = find_child_at(*text, offset)) cursor.list = text;
  if (!text || !text->is_text()) return;
  cursor.role = is_first_child(*text, *field) ? Cursor::Role::FieldName : Cursor::Role::Value;
  cursor.text = text;
}

}  // namespace

std::optional<Syntax> Cursor::find_enclosing(SyntaxKind syntax_kind) const {
  for (const Syntax node : path | std::views::reverse) {
    if (node.get_kind() == syntax_kind) return node;
  }
  return std::nullopt;
}

Cursor find_cursor(const SyntaxTree& tree, std::uint32_t offset) {
  Cursor cursor;
  for (auto node = find_child_at(tree.get_root(), offset); node; node = find_child_at(*node, offset)) {
    cursor.path.push_back(*node);
    if (is_statement(*node)) cursor.statement = node;
    if (node->get_kind() == SyntaxKind::Body) cursor.statement.reset();
  }
  if (cursor.statement &&
      (cursor.statement->get_kind() == SyntaxKind::Declaration || cursor.statement->get_kind() == SyntaxKind::Use)) {
    enter_declaration(cursor, *cursor.statement, offset);
  }
  return cursor;
}

Probe::Probe(std::string_view text, std::size_t begin, std::size_t end, std::string_view typed)
    : tree(parse_ignoring_errors(
          sources, sources.add_file("", fmt::format("{}{}{}", text.substr(0, begin), typed, text.substr(end))))),
      cursor(find_cursor(tree, static_cast<std::uint32_t>(begin))) {}

bool is_statement(Syntax node) {
  using enum SyntaxKind;
  return std::ranges::contains(std::array{Import, Let, Loop, If, Module, Use, Declaration}, node.get_kind());
}

std::string_view get_keyword(Syntax statement) {
  return statement.get_source().substr(0, get_word_length(statement.get_source()));
}

SyntaxTree parse_ignoring_errors(const Sources& sources, FileId file) {
  Diagnostics unused;
  Budget budget;
  return parse_file(sources, file, unused, budget);
}

}  // namespace fleetc::lsp
