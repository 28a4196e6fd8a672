// GitHub-flavoured Markdown that escapes user text, so that it produces no markup, HTML, link, mention or emoji.
#pragma once

#include <string>
#include <string_view>

namespace fleetc {

// Prose, on one line.
std::string format_markdown_text(std::string_view text);
// A name, as a code span.
std::string format_markdown_code(std::string_view text);
// Prose in which each pair of backticks marks a name, as in a diagnostic's message.
std::string format_markdown_message(std::string_view text);

}  // namespace fleetc
