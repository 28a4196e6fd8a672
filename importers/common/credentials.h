// Recognizes literal credentials in configuration that fleetc copies. Diagnostics do not depend on this heuristic;
// see compiler/plugin/redaction.h.
#pragma once

#include <string_view>

namespace fleetc {

// Returns whether `text` is or contains a credential, judging by its format and by `name`, the variable or flag that
// it is the value of. `name` may be empty. `text` may be a shell script.
bool is_literal_credential(std::string_view name, std::string_view text);

}  // namespace fleetc
