// Converts between a text value and its source form in a fleet file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/diagnostics.h"
#include "grammar/syntax_tree.h"

namespace fleetc {

struct TextSegment {
  std::string_view text;  // Literal characters, or the source inside `${}`.
  bool is_reference = false;
  Span span;
  std::optional<Syntax> expression = {};
};

// Returns the value of a Word or String, or nothing if it contains an escape or a `${...}`.
std::optional<std::string_view> get_plain_text(Syntax text);
std::vector<TextSegment> split_segments(Syntax text);

// Returns source that parses as `text`, quoted only if needed. `text` must not contain a newline or NUL.
std::string write_text(std::string_view text);
// Like `write_text`, but range groups do not cause quoting.
std::string write_hostlist(std::string_view text);
// Like `write_text`, but always quoted.
std::string write_string(std::string_view text);

// Adds a fix to `diagnostic` if the source under its span is exactly `source_text`.
Diagnostic& set_fix(Diagnostic& diagnostic, const Sources& sources, std::string_view source_text,
                    const std::optional<std::string>& suggestion);
// Calls `set_fix`, and prepends "did you mean" to `help`.
Diagnostic& add_suggestion(Diagnostic& diagnostic, const Sources& sources, std::string_view source_text,
                           const std::optional<std::string>& suggestion);

}  // namespace fleetc
