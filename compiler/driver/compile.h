#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compiler/frontend/loader.h"
#include "fleetc/compilation.h"

namespace fleetc {

// Runs the front end and then the checks. If `entry_text` is set, it replaces the content of the file `entry`.
Compilation compile_entry(const Path& entry, std::optional<std::string> entry_text, CompileOptions options,
                          std::shared_ptr<const FormatRegistry> formats, const TreeFactory& make_entry_tree = {});

}  // namespace fleetc
