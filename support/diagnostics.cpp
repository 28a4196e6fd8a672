#include "fleetc/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace fleetc {
namespace {

std::string describe_step(const TraceStep& step) {
  switch (step.kind) {
    case TraceStep::Kind::LoopIteration:
      return fmt::format("in the loop iteration where {} is {}", quote_code(step.name), quote_code(step.value));
    case TraceStep::Kind::ModuleUse:
      return fmt::format("in this use of {}{}", quote_code(step.name),
                         step.value.empty() ? "" : ", with " + quote_code(step.value));
    case TraceStep::Kind::Like: return fmt::format("inherited from {} here", quote_code(step.name));
    case TraceStep::Kind::Use: break;
  }
  return fmt::format("used as {} here", quote_code(step.name));
}

}  // namespace

Diagnostic& Diagnostic::add_note(std::string text, Span note_span) {
  notes.push_back({std::move(text), note_span});
  return *this;
}

Diagnostic& Diagnostic::set_help(std::string text) {
  help = std::move(text);
  return *this;
}

bool Diagnostics::is_new(const Diagnostic& diagnostic) {
  return seen_
      .insert(fmt::format("{} {} {} {} {} {}", std::to_underlying(diagnostic.code), diagnostic.span.file.index,
                          diagnostic.span.begin, diagnostic.repository, diagnostic.ref, diagnostic.message))
      .second;
}

// Whether `diagnostic` was already reported through the same uses, but in another loop iteration. Its message may
// differ.
bool Diagnostics::repeats_iteration(const Diagnostic& diagnostic, Trace trace) {
  if (!trace || !diagnostic.is_fatal()) return false;
  std::string key =
      fmt::format("{} {} {}", std::to_underlying(diagnostic.code), diagnostic.span.file.index, diagnostic.span.begin);
  Trace iteration;
  for (; trace; trace = steps_[*trace].outer) {
    const TraceStep& step = steps_[*trace];
    if (step.kind != TraceStep::Kind::LoopIteration) {
      key += fmt::format(" {} {}", step.span.file.index, step.span.begin);
    } else if (!iteration) {
      iteration = trace;
    }
  }
  return iteration && first_iterations_.try_emplace(std::move(key), *iteration).first->second != *iteration;
}

void Diagnostics::set_repository(std::string repository, std::string ref, Span fleet_span) {
  repository_ = std::move(repository);
  ref_ = std::move(ref);
  fleet_span_ = fleet_span;
}

void Diagnostics::assign_repository(Diagnostic& diagnostic) const {
  if (!diagnostic.repository.empty()) return;
  diagnostic.repository = repository_;
  diagnostic.ref = ref_;
  diagnostic.fleet_span = fleet_span_;
}

Diagnostic& Diagnostics::add_diagnostic(Code code, const SourceLocation& location, std::string_view subject,
                                        std::string message) {
  Diagnostic reported{code, info(code).severity, std::string(subject), std::move(message), location.span};
  assign_repository(reported);
  if (repeats_iteration(reported, location.trace) || !is_new(reported)) return dropped_ = Diagnostic();
  if (reported.severity == Severity::Error && code != Code::Limit && ++error_count_ > limits::errors) {
    throw LimitExceeded(location.span, fmt::format("there are more than {} errors", limits::errors));
  }
  Diagnostic& diagnostic = diagnostics_.emplace_back(std::move(reported));
  for (Trace step = location.trace; step && diagnostic.notes.size() <= limits::depth; step = steps_[*step].outer) {
    if (steps_[*step].span != location.span) diagnostic.add_note(describe_step(steps_[*step]), steps_[*step].span);
  }
  return diagnostic;
}

void Diagnostics::report_limit(const LimitExceeded& limit) {
  add_diagnostic(Code::Limit, limit.get_span(), "", limit.what())
      .set_help("make the input smaller; `fleetc explain limit` lists the limits");
}

void Diagnostics::merge_from(Diagnostics other) {
  for (Diagnostic& diagnostic : other) {
    assign_repository(diagnostic);
    if (is_new(diagnostic)) diagnostics_.push_back(std::move(diagnostic));
  }
}

void Diagnostics::sort_by_position() {
  const auto get_position = [](const Diagnostic& diagnostic) {
    return std::pair(diagnostic.span.file, diagnostic.span.begin);
  };
  if (!std::ranges::is_sorted(diagnostics_, {}, get_position)) std::ranges::stable_sort(diagnostics_, {}, get_position);
}

void Diagnostics::remove_if(const std::function<bool(const Diagnostic&)>& predicate) {
  std::erase_if(diagnostics_, predicate);
}

std::size_t Diagnostics::count_severity(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(diagnostics_, severity, &Diagnostic::severity));
}

std::size_t Diagnostics::count_fatal_errors() const {
  return static_cast<std::size_t>(std::ranges::count_if(diagnostics_, &Diagnostic::is_fatal));
}

bool check_encoding(const SourceFile& source, FileId file, Diagnostics& diagnostics) {
  const std::string_view text = source.get_text();
  const std::size_t offset = std::min(find_invalid_utf8(text).value_or(text.size()), text.find('\0'));
  if (offset == text.size()) return true;
  std::string message = fmt::format("byte 0x{:02X} is not UTF-8 text", static_cast<unsigned char>(text[offset]));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) message = "the file is UTF-16, not UTF-8";
  diagnostics.add_diagnostic(Code::Syntax, Span::from_offsets(file, offset, offset + 1), "", message)
      .set_help("save the file as UTF-8");
  return false;
}

bool check_conflict_markers(std::string_view text, FileId file, Code code, Diagnostics& diagnostics) {
  for (const std::string_view marker : {"<<<<<<<", ">>>>>>>", "======="}) {
    for (std::size_t offset = text.find(marker); offset != std::string_view::npos;
         offset = text.find(marker, offset + marker.size())) {
      if ((offset > 0 && text[offset - 1] != '\n') || !trim_whitespace(text.substr(offset + marker.size(), 1)).empty())
        continue;
      std::string_view rest = text.substr(offset);
      diagnostics
          .add_diagnostic(code, Span::from_offsets(file, offset, offset + take_line(rest).size()), "",
                          "the file contains git conflict markers")
          .set_help("finish the merge: keep one side and remove the `<<<<<<<`, `=======` and `>>>>>>>` lines");
      return false;
    }
  }
  return true;
}

}  // namespace fleetc
