#include "lsp/scope.h"

#include <algorithm>

#include "grammar/syntax_text.h"
#include "lsp/descriptions.h"

namespace fleetc::lsp {
namespace {

Definition make_definition(Syntax name, Syntax definition) {
  return {std::string(name.get_source()), name.get_span(), format_preview(definition)};
}

// Calls `visit` with the name and the node of each top-level statement of `kind` in the fleet.
void for_each_top_level(const Compilation& compilation, SyntaxKind kind, auto visit) {
  for (const FileId file : compilation.fleet_files) {
    const SyntaxTree tree = parse_ignoring_errors(compilation.sources, file);
    for (const Syntax statement : tree.get_root()) {
      const std::optional<Syntax> name = statement.get_child(0);
      if (statement.get_kind() == kind && name) visit(*name, statement);
    }
  }
}

// Adds the names that `statement` binds in its body: the variables of a loop, or the parameters of a module.
void add_bound_names(Syntax statement, std::vector<Definition>& definitions) {
  for (const Syntax part : statement) {
    for (const Syntax item : part) {
      if (part.get_kind() == SyntaxKind::Names) definitions.push_back(make_definition(item, statement));
      if (part.get_kind() == SyntaxKind::Parameters) definitions.push_back(make_definition(*item.get_child(0), item));
    }
  }
}

}  // namespace

std::vector<Definition> list_variables(const Compilation& compilation, const Cursor& cursor) {
  std::vector<Definition> variables;
  for (std::size_t depth = 1; depth < cursor.path.size(); ++depth) {
    if (cursor.path[depth].get_kind() != SyntaxKind::Body) continue;
    add_bound_names(cursor.path[depth - 1], variables);
    for (const Syntax statement : cursor.path[depth]) {
      const std::optional<Syntax> name = statement.get_child(0);
      if (statement.get_kind() == SyntaxKind::Let && name) variables.push_back(make_definition(*name, statement));
    }
  }
  for_each_top_level(compilation, SyntaxKind::Let,
                     [&](Syntax name, Syntax let) { variables.push_back(make_definition(name, let)); });
  return variables;
}

std::vector<Definition> list_modules(const Compilation& compilation) {
  std::vector<Definition> modules;
  for_each_top_level(compilation, SyntaxKind::Module,
                     [&](Syntax name, Syntax definition) { modules.push_back(make_definition(name, definition)); });
  return modules;
}

std::vector<Definition> list_parameters(const Compilation& compilation, Syntax use) {
  std::vector<Definition> parameters;
  for_each_top_level(compilation, SyntaxKind::Module, [&](Syntax name, Syntax definition) {
    if (name.get_source() == get_plain_text(*use.get_child(0))) add_bound_names(definition, parameters);
  });
  return parameters;
}

std::optional<Reference> resolve_in_scope(const Compilation& compilation, const Cursor& cursor) {
  if (!cursor.statement) return std::nullopt;
  const Syntax name = cursor.path.back();
  std::vector<Definition> definitions;
  if (name.get_kind() == SyntaxKind::Variable) {
    definitions = list_variables(compilation, cursor);
  } else if (cursor.statement->get_kind() == SyntaxKind::Use) {
    if (cursor.role == Cursor::Role::Name) definitions = list_modules(compilation);
    if (cursor.role == Cursor::Role::FieldName) definitions = list_parameters(compilation, *cursor.statement);
  }
  const auto found = std::ranges::find(definitions, name.get_source(), &Definition::name);
  if (found == definitions.end()) return std::nullopt;
  return Reference{name.get_span(), found->span, std::nullopt, found->name};
}

}  // namespace fleetc::lsp
