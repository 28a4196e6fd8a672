// Standard output and standard error.
#pragma once

#include <cstdio>
#include <string_view>

namespace fleetc {

// Flushes, and throws FileError if the text cannot be written.
void write_output(std::string_view text);
void write_error(std::string_view text);
// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(std::FILE* stream);
// Whether `stream` is a terminal and NO_COLOR is not set.
bool should_use_color(std::FILE* stream);

}  // namespace fleetc
