// The hardware and capacity of a fleet's declarations and nodes, as Markdown.
#pragma once

#include <string>
#include <string_view>

#include "fleetc/compile.h"

namespace fleetc::lsp {

// Both return an empty string if nothing in the fleet matches.
std::string describe_named_entity(const Compilation& compilation, Kind kind, std::string_view name);
std::string describe_hostlist(const Compilation& compilation, std::string_view hostlist);

}  // namespace fleetc::lsp
