#include "fleetc/builder.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "api/builder_source.h"
#include "api/formats.h"
#include "compiler/driver/compile.h"

namespace fleetc {
namespace {

// Returns the shortest decimal that parses as `value`. The language has no exponents.
std::string format_decimal_number(auto value) {
  std::array<char, 400> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed).ptr};
}

// Moves each of `spans` from the builder's source to its C++ call. The library reads no C++ file, so it adds a source
// with that path which holds only the white space that gives each call its line and column.
void relocate_spans(const std::vector<Span*>& spans, const BuilderSource& source, Compilation& compilation) {
  std::map<std::string_view, std::multimap<std::pair<std::uint32_t, std::uint32_t>, Span*>> by_file;
  for (Span* span : spans) {
    const std::source_location& call = source.find_call(span->begin);
    by_file[call.file_name()].emplace(std::pair(call.line(), call.column()), span);
  }
  for (const auto& [path, by_position] : by_file) {
    std::string text;
    Position end;
    for (const auto& [position, span] : by_position) {
      for (; end.line < position.first; end = {end.line + 1, 1}) text += '\n';
      for (; end.column < position.second; ++end.column) text += ' ';
      *span = Span::from_offsets(Span::no_file, text.size(), text.size());
    }
    const FileId file = compilation.sources.add_file(std::string(path), std::move(text));
    compilation.fleet_files.push_back(file);
    for (Span* span : by_position | std::views::values) span->file = file;
  }
}

}  // namespace

std::string detail::Scalar::format_number(float value) { return format_decimal_number(value); }
std::string detail::Scalar::format_number(double value) { return format_decimal_number(value); }

std::string FleetBuilder::to_text() const { return BuilderSource(declarations_).get_text(); }

Compilation FleetBuilder::compile(CompileOptions options, const Path& entry) const {
  const BuilderSource source(declarations_);
  auto formats = make_registry(options);
  Compilation compilation =
      compile_entry(entry, source.get_text(), std::move(options), std::move(formats),
                    [&](FileId file, Context& context) { return source.make_tree(file, context); });
  if (declarations_.empty() || compilation.fleet_files.empty()) return compilation;
  std::vector<Span*> spans;
  const auto collect_span = [&](Span& span) {
    if (span.file == compilation.fleet_files.front()) spans.push_back(&span);
  };
  for (Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.fix && diagnostic.fix->span.file == compilation.fleet_files.front()) diagnostic.fix.reset();
    collect_span(diagnostic.span);
    collect_span(diagnostic.fleet_span);
    for (Note& note : diagnostic.notes) collect_span(note.span);
  }
  // `render_outputs` and `check_outputs` report at these locations.
  for (Emit& emit : compilation.build_config.emits) {
    collect_span(emit.location.span);
    collect_span(emit.path.location.span);
  }
  relocate_spans(spans, source, compilation);
  return compilation;
}

}  // namespace fleetc
