// Finds variables, modules and parameters from the syntax alone, so it also covers code that is never evaluated, such
// as an unused module or a statement with a syntax error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleetc/compile.h"
#include "lsp/cursor.h"

namespace fleetc::lsp {

struct Definition {
  std::string name;
  Span span;  // Of the name.
  std::string preview;
};

// Returns the variables that are visible at `cursor`, with those of the enclosing blocks first.
std::vector<Definition> list_variables(const Compilation& compilation, const Cursor& cursor);
std::vector<Definition> list_modules(const Compilation& compilation);
// Returns the parameters of the module that the statement `use` names.
std::vector<Definition> list_parameters(const Compilation& compilation, Syntax use);

// Resolves the variable, module or parameter name at `cursor`.
std::optional<Reference> resolve_in_scope(const Compilation& compilation, const Cursor& cursor);

}  // namespace fleetc::lsp
