// Hover text: the schema's help for a kind or field, and the hardware and capacity for a name.
#pragma once

#include <optional>
#include <string>

#include "fleetc/compile.h"

namespace fleetc::lsp {

struct Hover {
  Span span;
  std::string markdown;
};

std::optional<Hover> compute_hover(const Compilation& compilation, FileId file, std::uint32_t offset);

}  // namespace fleetc::lsp
