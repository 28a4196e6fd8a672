// The compiler's entry points, which turn fleet source into diagnostics and a checked fleet. They write no files and
// have no global state, so compilations may run concurrently.
#pragma once

#include <string>

#include "fleetc/compilation.h"

namespace fleetc {

// Throws FileError if `entry` cannot be read, and std::invalid_argument if an item of `options.without` matches
// nothing. Every other error is a diagnostic.
Compilation compile_file(const Path& entry, CompileOptions options = {});
// Compiles `text` as the content of `entry`. Other files are read only through `options.files`.
Compilation compile_text(std::string text, CompileOptions options = {}, const Path& entry = "/main.fleet");

}  // namespace fleetc
