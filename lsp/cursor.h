// The syntactic context of an offset in a file, from the syntax tree and the schema. The tree may have errors.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/plugin/schema.h"
#include "grammar/syntax_tree.h"

namespace fleetc::lsp {

// The syntax tree must outlive this object.
struct Cursor {
  enum class Role : std::uint8_t { Other, Keyword, Name, FieldName, Value };

  Role role = Role::Other;
  std::optional<Syntax> text;        // The word or string at the offset. Absent only for `Role::Other`.
  std::optional<Syntax> list;        // The innermost list around a value.
  std::optional<Syntax> statement;   // The innermost one, unless the offset is between the statements of a block.
  std::vector<Syntax> path;          // The nodes that contain the offset, outermost first, without the root.
  const KindSpec* kind = nullptr;    // Null unless the offset is in a declaration of a known kind.
  const FieldSpec* field = nullptr;  // Null unless it is in a known field.

  // Returns the innermost node of `syntax_kind` in `path`.
  std::optional<Syntax> find_enclosing(SyntaxKind syntax_kind) const;
};

// Describes the character that starts at `offset`.
Cursor find_cursor(const SyntaxTree& tree, std::uint32_t offset);

// A file parsed with the bytes from `begin` to `end` replaced by `typed`, so that incomplete input has a word whose
// syntactic role can be found.
struct Probe {
  Probe(std::string_view text, std::size_t begin, std::size_t end, std::string_view typed);

  Sources sources;
  SyntaxTree tree;
  Cursor cursor;  // At `begin`.
};

bool is_statement(Syntax node);

// The word that starts a statement.
std::string_view get_keyword(Syntax statement);

// Parses a file whose errors are reported elsewhere. Throws LimitExceeded.
SyntaxTree parse_ignoring_errors(const Sources& sources, FileId file);

}  // namespace fleetc::lsp
