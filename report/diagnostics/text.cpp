#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/diagnostics/renderers.h"

namespace fleetc {
namespace {

Style get_severity_style(Severity severity) {
  return severity == Severity::Error ? Style::Red : severity == Severity::Warning ? Style::Yellow : Style::Cyan;
}

// Expands tabs to spaces, so that carets align regardless of the terminal's tab stops.
std::string escape_source(std::string_view text) {
  std::string result;
  for (const std::string_view part : split_text(text, '\t')) result.append(escape_unprintable(part)).append("    ");
  result.resize(result.size() - 4);
  return result;
}

// The part of a span's first line that is shown, in three pieces.
struct Excerpt {
  std::string before;
  std::string highlighted;
  std::string after;
};

Excerpt make_excerpt(const SourceFile& source, std::uint32_t line_number, Span span) {
  constexpr std::size_t context_bytes = 100;
  const std::string_view line = source.get_line(line_number);
  const auto align_to_character = [line](std::size_t offset) {
    offset = std::min(offset, line.size());
    for (int back = 0; back < 3 && offset > 0 && offset < line.size() && is_continuation_byte(line[offset]); ++back)
      --offset;
    return offset;
  };
  const std::size_t begin = std::min<std::size_t>(span.begin - source.get_line_start(line_number), line.size());
  const std::size_t end =
      std::max(begin, align_to_character(begin + std::min<std::size_t>(span.end - span.begin, 2 * context_bytes)));
  const std::size_t first = begin > 3 * context_bytes / 2 ? align_to_character(begin - context_bytes) : 0;
  const std::size_t last = std::max(end, align_to_character(end + context_bytes));
  return {(first > 0 ? "..." : "") + escape_source(line.substr(first, begin - first)),
          escape_source(line.substr(begin, end - begin)),
          escape_source(line.substr(end, last - end)) + (last < line.size() ? "..." : "")};
}

class TextRenderer {
 public:
  TextRenderer(const Sources& sources, const Path& base, const Painter& paint)
      : sources_(sources), paths_(sources, base), paint_(paint) {}

  void add_diagnostic(const Diagnostic& diagnostic, std::span<const Diagnostic* const> repeats) {
    const Style style = get_severity_style(diagnostic.severity);
    text_ += paint_(style, fmt::format("{}[{}]", to_string(diagnostic.severity), info(diagnostic.code).name));
    text_ += paint_(Style::Bold, ": " + escape_unprintable(diagnostic.message)) + '\n';
    add_excerpt(diagnostic.span, style);
    for (const std::string& detail : diagnostic.details) add_detail(detail);
    if (!diagnostic.repository.empty())
      text_ +=
          fmt::format("{}: in {}\n", paint_(Style::Cyan, "note"), escape_unprintable(format_repository(diagnostic)));
    for (const Note& note : diagnostic.notes) {
      text_ += fmt::format("{}: {}\n", paint_(Style::Cyan, "note"), escape_unprintable(note.message));
      if (note.span.is_known())
        text_ += fmt::format("  {} {}\n", paint_(Style::Blue, "-->"), format_location(note.span));
    }
    if (!repeats.empty())
      text_ += fmt::format("{}: also in {}\n", paint_(Style::Cyan, "note"),
                           format_count(static_cast<std::int64_t>(repeats.size()), "other location"));
    for (const Diagnostic* repeat : repeats) {
      text_ += fmt::format("  {} {}{}\n", paint_(Style::Blue, "-->"), format_location(repeat->span),
                           repeat->repository.empty() ? "" : ", in " + escape_unprintable(format_repository(*repeat)));
    }
    if (!diagnostic.help.empty())
      text_ += fmt::format("{}: {}\n", paint_(Style::Green, "help"), escape_unprintable(diagnostic.help));
    text_ += '\n';
  }

  std::string take_text() { return std::move(text_); }

 private:
  std::string format_location(Span span) {
    const Position position = sources_[span.file].position(span.begin);
    return fmt::format("{}:{}:{}", escape_unprintable(paths_[span.file]), position.line, position.column);
  }

  void add_excerpt(Span span, Style style) {
    if (!span.is_known()) return;
    const std::uint32_t line = sources_[span.file].position(span.begin).line;
    const Excerpt excerpt = make_excerpt(sources_[span.file], line, span);
    const std::string number = fmt::format("{:>2}", line);
    gutter_ = paint_(Style::Blue, std::string(number.size() + 1, ' ') + '|');
    text_ += fmt::format("{:{}}{} {}\n", "", number.size(), paint_(Style::Blue, "-->"), format_location(span));
    if (sources_[span.file].get_text().empty()) return;
    text_ += fmt::format("{}\n{} {}{}{}\n", gutter_, paint_(Style::Blue, number + " |"), excerpt.before,
                         excerpt.highlighted, excerpt.after);
    const std::string carets(std::max<std::size_t>(get_display_width(excerpt.highlighted), 1), '^');
    text_ +=
        fmt::format("{} {}{}\n", gutter_, std::string(get_display_width(excerpt.before), ' '), paint_(style, carets));
  }

  void add_detail(const std::string& detail) {
    const std::string result = escape_source(detail);
    const bool is_change = detail.starts_with("- ") || detail.starts_with("+ ");
    text_ += fmt::format("{} {}\n", gutter_,
                         is_change ? paint_(detail.front() == '-' ? Style::Red : Style::Green, result) : result);
  }

  const Sources& sources_;
  DisplayPaths paths_;
  const Painter& paint_;
  std::string gutter_;
  std::string text_;
};

// One missing label may occur in dozens of workflows, and still needs only one fix.
bool is_foldable_code(Code code) {
  return code == Code::LabelUnknown || code == Code::LabelCase || code == Code::LabelReplaced ||
         code == Code::LabelRetiring || code == Code::GroupUnknown;
}

}  // namespace

std::string format_repository(const Diagnostic& diagnostic) {
  return diagnostic.ref.empty() ? diagnostic.repository
                                : fmt::format("{} at {}", diagnostic.repository, diagnostic.ref);
}

std::string encode_uri(std::string_view text, std::string_view unreserved) {
  std::string encoded;
  for (const char c : text) {
    const bool is_plain = is_letter(c) || is_digit(c) || unreserved.contains(c);
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string render_plain_message(const Diagnostic& diagnostic, const std::function<bool(Span)>& is_linked) {
  std::string text = escape_unprintable(diagnostic.message);
  for (const std::string& detail : diagnostic.details) text += "\n" + escape_unprintable(detail);
  if (!diagnostic.repository.empty()) text += "\nnote: in " + escape_unprintable(format_repository(diagnostic));
  for (const Note& note : diagnostic.notes) {
    if (!is_linked(note.span)) text += "\nnote: " + escape_unprintable(note.message);
  }
  return diagnostic.help.empty() ? text : text + "\nhelp: " + escape_unprintable(diagnostic.help);
}

std::vector<FoldedDiagnostic> fold_repeats(const Diagnostics& diagnostics) {
  std::vector<FoldedDiagnostic> result;
  std::map<std::pair<Severity, std::string_view>, std::size_t> by_message;
  for (const Diagnostic& diagnostic : diagnostics) {
    const std::size_t first =
        is_foldable_code(diagnostic.code)
            ? by_message.try_emplace({diagnostic.severity, diagnostic.message}, result.size()).first->second
            : result.size();
    if (first < result.size()) {
      result[first].repeats.push_back(&diagnostic);
    } else {
      result.push_back({&diagnostic, {}});
    }
  }
  return result;
}

std::string render_text(const Context& context, const Path& base, const Painter& paint, bool with_notes) {
  TextRenderer renderer(context.sources, base, paint);
  for (const auto& [diagnostic, repeats] : fold_repeats(context.diagnostics)) {
    if (diagnostic->severity != Severity::Note || with_notes) renderer.add_diagnostic(*diagnostic, repeats);
  }
  return renderer.take_text();
}

}  // namespace fleetc
