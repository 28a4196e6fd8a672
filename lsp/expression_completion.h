// Completion inside `${...}`: variables, functions and record fields.
#pragma once

#include <optional>

#include "lsp/completion.h"

namespace fleetc::lsp {

// Returns nothing if `offset` is not inside a `${`.
std::optional<Completions> complete_expression(const Compilation& compilation, FileId file, std::uint32_t offset,
                                               const Recompiler& recompile);

}  // namespace fleetc::lsp
