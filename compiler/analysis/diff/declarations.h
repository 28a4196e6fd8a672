// One canonical line for each requirement, waiver and output of a fleet. Equivalent declarations have equal lines.
#pragma once

#include "compiler/analysis/diff/named_values.h"

namespace fleetc {

// `other` is the other side of the diff.
NamedValues<std::string> describe_declarations(const Compilation& compilation, const Compilation& other);
// Returns the entries that the emits of `format` list in that format's section of a diff.
NamedValues<std::string> describe_entries(const Compilation& compilation, const Format& format);

}  // namespace fleetc
