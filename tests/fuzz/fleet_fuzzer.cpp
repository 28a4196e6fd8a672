// Treats the input as a fleet file, which is parsed, formatted twice, compiled and rendered.
#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>

#include "tests/support/formatting.h"

namespace fleetc {
namespace {

void check_spans(const std::string& text) {
  const Compilation compilation = compile_text(text, {.today = Date{2026, 1, 15}, .record_references = true});
  const auto check_span = [&compilation](Span span) {
    if (span.is_known() && (span.begin > span.end || span.end > compilation.sources[span.file].get_text().size())) {
      throw std::logic_error(fmt::format("the span {}-{} is outside its file", span.begin, span.end));
    }
  };
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    check_span(diagnostic.span);
    for (const Note& note : diagnostic.notes) check_span(note.span);
    if (diagnostic.fix) check_span(diagnostic.fix->span);
  }
  for (const Reference& reference : compilation.references.all) {
    check_span(reference.use);
    check_span(reference.target);
  }
  if (!compilation.resolved && compilation.ok()) throw std::logic_error("the fleet fails without an error");
}

}  // namespace
}  // namespace fleetc

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  fleetc::check_spans(text);
  if (const std::string violation = fleetc::find_formatting_violation(text); !violation.empty())
    throw std::logic_error(violation);
  return 0;
}
