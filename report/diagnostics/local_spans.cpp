#include <fmt/format.h>

#include "report/diagnostics/renderers.h"

namespace fleetc {
namespace {

std::string format_foreign_location(const Context& context, Span span) {
  const SourceFile& source = context.sources[span.file];
  return fmt::format("{}:{}", source.get_path(), source.position(span.begin).line);
}

// A file is always loaded after the one that references it, so the loop terminates.
Span find_local_span(const Context& context, Span span) {
  while (context.foreign_files.contains(span.file)) span = context.foreign_files.at(span.file).referenced_at;
  return span;
}

}  // namespace

void localize_spans(Context& context) {
  for (Diagnostic& diagnostic : context.diagnostics) {
    if (context.foreign_files.contains(diagnostic.span.file)) {
      diagnostic.message = fmt::format("{}: {}", format_foreign_location(context, diagnostic.span), diagnostic.message);
      diagnostic.span =
          find_local_span(context, diagnostic.fleet_span.is_known() ? diagnostic.fleet_span : diagnostic.span);
    }
    if (diagnostic.fix && context.foreign_files.contains(diagnostic.fix->span.file)) diagnostic.fix.reset();
    for (Note& note : diagnostic.notes) {
      if (!context.foreign_files.contains(note.span.file)) continue;
      note.message += fmt::format(" ({})", format_foreign_location(context, note.span));
      note.span = {};
    }
  }
}

}  // namespace fleetc
