#include "grammar/syntax_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "grammar/parser.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string_view strip_quotes(Syntax text) {
  const std::string_view raw = text.get_source();
  return text.get_kind() == SyntaxKind::String ? raw.substr(1, raw.size() - 2) : raw;
}

}  // namespace

std::optional<std::string_view> get_plain_text(Syntax text) {
  const std::string_view inner = strip_quotes(text);
  if (std::ranges::any_of(inner, [](char c) { return c == '$' || c == '\\'; })) return std::nullopt;
  return inner;
}

std::vector<TextSegment> split_segments(Syntax text) {
  std::vector<TextSegment> segments;
  segments.reserve(4);
  Syntax::Iterator interpolation = text.begin();
  for (std::string_view rest = strip_quotes(text); !rest.empty();) {
    const bool is_reference = interpolation != text.end() && (*interpolation).get_source().data() == rest.data();
    const std::size_t escape = rest.front() == '\\' ? 1 : 0;
    const std::size_t length = is_reference ? (*interpolation).get_source().size()
                                            : std::min(rest.find_first_of("$\\", escape + 1), rest.size());
    const std::size_t begin = text.get_span().begin + static_cast<std::size_t>(rest.data() - text.get_source().data());
    segments.push_back({is_reference ? rest.substr(2, length - 3) : rest.substr(escape, length - escape), is_reference,
                        Span::from_offsets(text.get_span().file, begin, begin + length)});
    if (is_reference) {
      segments.back().expression = (*interpolation).get_child(0);
      ++interpolation;
    }
    rest.remove_prefix(length);
  }
  return segments;
}

std::string write_text(std::string_view text) {
  return !text.contains('[') ? write_hostlist(text) : write_string(text);
}

std::string write_hostlist(std::string_view text) {
  const bool bare = !text.empty() && !text.contains('$') && get_word_length(text) == text.size();
  return bare ? std::string(text) : write_string(text);
}

std::string write_string(std::string_view text) {
  std::string source = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' || text[i] == '\\' || text.substr(i, 2) == "${") source += '\\';
    source += text[i];
  }
  return source + '"';
}

Diagnostic& set_fix(Diagnostic& diagnostic, const Sources& sources, std::string_view source_text,
                    const std::optional<std::string>& suggestion) {
  if (!suggestion || !diagnostic.span.is_known()) return diagnostic;
  const std::string_view source = sources.get_text(diagnostic.span);
  if (source == source_text) diagnostic.fix = Fix{diagnostic.span, write_hostlist(*suggestion)};
  if (source == write_string(source_text)) diagnostic.fix = Fix{diagnostic.span, write_string(*suggestion)};
  return diagnostic;
}

Diagnostic& add_suggestion(Diagnostic& diagnostic, const Sources& sources, std::string_view source_text,
                           const std::optional<std::string>& suggestion) {
  if (!suggestion) return diagnostic;
  diagnostic.help = fmt::format("did you mean {}?{}{}", quote_code(*suggestion),
                                diagnostic.help.empty() ? "" : " If not, ", diagnostic.help);
  return set_fix(diagnostic, sources, source_text, suggestion);
}

}  // namespace fleetc
