#pragma once

#include <memory>

#include "compiler/plugin/format.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// The registry is immutable, and all compilations share it.
const std::shared_ptr<const FormatRegistry>& get_builtin_formats();
// Returns the built-in formats and `options.more_formats`.
std::shared_ptr<const FormatRegistry> make_registry(const CompileOptions& options);

}  // namespace fleetc
