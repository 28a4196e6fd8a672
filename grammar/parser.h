// Parses fleet source with error recovery: each error is reported once, and the tree is always usable.
#pragma once

#include <string_view>

#include "fleetc/diagnostics.h"
#include "fleetc/limits.h"
#include "grammar/syntax_tree.h"

namespace fleetc {

// Throws LimitExceeded. For invalid UTF-8 or conflict markers, reports an error and returns an empty tree.
SyntaxTree parse_file(const Sources& sources, FileId file, Diagnostics& diagnostics, Budget& budget);
// Parses whole statements within a file that is known to be UTF-8.
SyntaxTree parse_span(const Sources& sources, Span span, Diagnostics& diagnostics, Budget& budget);

// Returns the length of the word at the start of `text`, or 0 if there is none.
std::size_t get_word_length(std::string_view text);
// Returns the length of the `${...}` at the start of `text`, or 0 if there is none.
std::size_t get_interpolation_length(std::string_view text);

}  // namespace fleetc
