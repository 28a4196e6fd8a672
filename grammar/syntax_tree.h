// The syntax of one fleet file, stored flat in source order. It points into the source text, which must outlive it.
//
//   File           statements
//   Import         text
//   Let            Word, value
//   Loop           Names, value, Body
//   Names          Word...
//   If             value and Body for the `if` and for each `else if`, then optionally the Body of `else`
//   Module         Word, Parameters, Body
//   Parameters     Parameter...
//   Parameter      Word, optionally the default value
//   Use            text (the module's name), optionally Fields
//   Body           statements
//   Declaration    Word (the kind), text (the name), optionally Fields
//   Fields         Field...
//   Field          text, value
//   List           value...
//   Word, String   Interpolation...
//
// A text is a Word or a String; a value is a text, a List or Fields. The nodes of `${expression}` are:
//
//   Interpolation  expression. Its span includes `${` and `}`
//   Variable       no children
//   Literal        no children: a number, a size, 'text', `true`, `false` or `null`
//   Parentheses    expression
//   Not            expression
//   Call           Identifier, expression...
//   Access         expression, then an Identifier for each `.name` and an Index for each `[expression]`
//   Index          expression
//   Operation      expression, then Operator and expression repeatedly. The operators have equal precedence
//   Conditional    three expressions
//
// Only a node for which `has_error()` is true can lack children.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "fleetc/source.h"

namespace fleetc {

enum class SyntaxKind : std::uint8_t {
  File,
  Import,
  Let,
  Loop,
  Names,
  Body,
  Declaration,
  Fields,
  Field,
  List,
  Word,
  String,
  If,
  Module,
  Parameters,
  Parameter,
  Use,
  Interpolation,  // This and the following kinds occur only inside a Word or a String.
  Variable,
  Literal,
  Parentheses,
  Not,
  Call,
  Access,
  Identifier,
  Index,
  Operation,
  Operator,
  Conditional,
};

struct SyntaxNode {
  SyntaxKind kind = SyntaxKind::File;
  bool has_error = false;
  bool is_append = false;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t size = 1;  // The node count of this subtree.
};

// A handle on a node, valid as long as its tree lives. Iterating it gives the children.
class Syntax {
 public:
  class Iterator;

  Syntax(const SyntaxNode* node, FileId file, const char* source) : node_(node), source_(source), file_(file) {}

  SyntaxKind get_kind() const { return node_->kind; }
  bool is_text() const { return get_kind() == SyntaxKind::Word || get_kind() == SyntaxKind::String; }
  // Whether a syntax error was reported in this node. Errors in a nested Body do not count.
  bool has_error() const { return node_->has_error; }
  // Whether this is a Field that is written with `+=`.
  bool is_append() const { return node_->is_append; }
  Span get_span() const { return {file_, node_->begin, node_->end}; }
  // Includes quotes and escapes.
  std::string_view get_source() const { return {source_ + node_->begin, node_->end - node_->begin}; }

  Iterator begin() const;
  Iterator end() const;
  std::optional<Syntax> get_child(std::size_t index) const;
  std::size_t count_children() const;

 private:
  const SyntaxNode* node_;
  const char* source_;
  FileId file_;
};

class Syntax::Iterator {
 public:
  Iterator(Syntax parent, std::uint32_t offset) : current_(parent) { current_.node_ += offset; }

  Syntax operator*() const { return current_; }
  void operator++() { current_.node_ += current_.node_->size; }
  bool operator==(const Iterator& other) const { return current_.node_ == other.current_.node_; }

 private:
  Syntax current_;
};

inline Syntax::Iterator Syntax::begin() const { return {*this, 1}; }
inline Syntax::Iterator Syntax::end() const { return {*this, node_->size}; }

inline std::optional<Syntax> Syntax::get_child(std::size_t index) const {
  for (const Syntax candidate : *this) {
    if (index-- == 0) return candidate;
  }
  return std::nullopt;
}

inline std::size_t Syntax::count_children() const {
  std::size_t count = 0;
  for (Iterator next = begin(); next != end(); ++next) ++count;
  return count;
}

struct SyntaxTree {
  FileId file;
  std::string_view source;
  std::vector<SyntaxNode> nodes;
  std::vector<Span> comments;  // From `#` to the end of the line, in source order.
  bool has_errors = false;
  bool skipped_statements = false;  // Error recovery skipped text that may contain a declaration.

  Syntax get_root() const { return {nodes.data(), file, source.data()}; }
};

}  // namespace fleetc
