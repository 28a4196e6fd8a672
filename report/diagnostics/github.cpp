// Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request.
#include <fmt/format.h>

#include "report/diagnostics/renderers.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Line ends are escaped as unprintable characters, so `text` cannot start another workflow command.
std::string escape_annotation(std::string_view text, std::string_view reserved = "%") {
  std::string escaped;
  for (const char c : escape_unprintable(text)) {
    if (reserved.find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<int>(c));
    }
  }
  return escaped;
}

std::string format_annotation_location(const Sources& sources, Span span, const Path& base) {
  if (!span.is_known()) return {};
  const SourceFile& source = sources[span.file];
  if (!Path(source.get_path()).is_absolute()) return {};
  const Position start = source.position(span.begin);
  const Position end = source.position(span.end);
  const std::string file = escape_annotation(format_relative_path(source.get_path(), base), "%:,");
  // GitHub accepts columns only within one line, and its end column is inclusive.
  if (start.line != end.line) return fmt::format("file={},line={},endLine={},", file, start.line, end.line);
  return fmt::format("file={0},line={1},endLine={1},col={2},endColumn={3},", file, start.line, start.column,
                     std::max(start.column, end.column - 1));
}

// GitHub truncates a long message, so the help comes before the details and notes.
std::string format_annotation_message(const Sources& sources, const Diagnostic& diagnostic, const Path& base) {
  std::string message = escape_annotation(diagnostic.message);
  const auto add_line = [&message](std::string_view line) { message += "%0A" + escape_annotation(line); };
  if (!diagnostic.repository.empty()) add_line("note: in " + format_repository(diagnostic));
  if (!diagnostic.help.empty()) add_line("help: " + diagnostic.help);
  for (const std::string& detail : diagnostic.details) add_line(detail);
  for (const Note& note : diagnostic.notes) {
    add_line("note: " + note.message);
    if (!note.span.is_known()) continue;
    const SourceFile& source = sources[note.span.file];
    message += escape_annotation(
        fmt::format(" ({}:{})", format_relative_path(source.get_path(), base), source.position(note.span.begin).line));
  }
  return message;
}

}  // namespace

std::string render_github(const Context& context, const Path& base, bool with_notes) {
  std::string commands;
  for (const Diagnostic& diagnostic : context.diagnostics) {
    if (diagnostic.severity == Severity::Note && !with_notes) continue;
    commands += fmt::format("::{} {}title={}::{}\n",
                            diagnostic.severity == Severity::Note ? "notice" : to_string(diagnostic.severity),
                            format_annotation_location(context.sources, diagnostic.span, base),
                            info(diagnostic.code).name, format_annotation_message(context.sources, diagnostic, base));
  }
  return commands;
}

}  // namespace fleetc
