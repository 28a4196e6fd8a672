// The formatter for fleet files. Only white space and commas change: every word, string and comment is kept, in order.
// A single-line block or list stays on one line; any other gets one element per line.
#pragma once

#include <optional>
#include <string>

#include "fleetc/context.h"

namespace fleetc {

// Returns the formatted bytes, keeping the byte order mark and the line terminator of the first line. Returns nothing
// after reporting a syntax error or an exceeded limit.
std::optional<std::string> format_file(Context& context, FileId file);
// Like `format_file`, but discards the diagnostics.
std::optional<std::string> format_text(std::string text);

}  // namespace fleetc
