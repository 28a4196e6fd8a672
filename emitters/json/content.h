// The entries of a fleet's JSON, independent of white space and of the order of keys.
#pragma once

#include <optional>

#include "compiler/plugin/output_content.h"
#include "fleetc/context.h"

namespace fleetc {

// Returns nothing after it reports a syntax error to `context`.
std::optional<OutputContent> read_json_content(FileId file, Context& context);

}  // namespace fleetc
