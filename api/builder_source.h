// Converts the declarations of a FleetBuilder to formatted fleet source and to the syntax tree of that source.
#pragma once

#include <deque>
#include <source_location>
#include <string>
#include <vector>

#include "fleetc/builder.h"
#include "grammar/syntax_tree.h"

namespace fleetc {

class BuilderSource {
 public:
  explicit BuilderSource(const std::deque<detail::BuiltDeclaration>& declarations);

  const std::string& get_text() const { return text_; }
  // `file` must contain `get_text()`.
  SyntaxTree make_tree(FileId file, Context& context) const;
  // Returns the C++ call that produced the text at `offset`. There must be at least one declaration.
  const std::source_location& find_call(std::size_t offset) const;

 private:
  struct Call {
    std::size_t offset;
    std::source_location location;
  };

  void write_declaration(const detail::BuiltDeclaration& declaration, bool is_multiline);
  void write_argument(const detail::Argument& value);
  void write_literal(std::string_view literal);
  void write_line_fragment(std::string_view source);
  void write_node(SyntaxKind kind, const auto& write_content);

  std::string text_;
  std::vector<Call> calls_;
  // The subtrees of the declarations. One whose root has `has_error` is incomplete, and is left to the parser.
  std::vector<SyntaxNode> nodes_;
  bool needs_parser_ = false;  // For the current declaration.
};

}  // namespace fleetc
