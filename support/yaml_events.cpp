#include "support/yaml_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {

YamlEvents::YamlEvents(std::string_view text, FileId file) : text_(text), file_(file) {
  constexpr std::size_t block = 256;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (offset % block == 0 && is_ascii(text.substr(offset, block))) {
      offset += block - 1;
    } else if (is_continuation_byte(text[offset])) {
      continuation_indices_.push_back(static_cast<std::uint32_t>(offset - continuation_indices_.size() - 1));
    }
  }
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
                               text.size());
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

const yaml_event_t* YamlEvents::read_event() {
  yaml_event_delete(&event_);
  if (yaml_parser_parse(&parser_, &event_) == 0) {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    return nullptr;
  }
  if (event_.type == YAML_SCALAR_EVENT && (event_.data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
                                           event_.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE)) {
    last_quoted_ = Span::from_offsets(file_, get_offset(event_.start_mark), get_offset(event_.end_mark));
  }
  return &event_;
}

std::size_t YamlEvents::get_offset(const yaml_mark_t& mark) const {
  const auto extra_bytes = std::ranges::lower_bound(continuation_indices_, mark.index) - continuation_indices_.begin();
  return std::min(mark.index + static_cast<std::size_t>(extra_bytes), text_.size());
}

// libyaml reports where it stopped. For these common errors the cause is more useful, and is often earlier.
std::optional<YamlEvents::ParseError> YamlEvents::diagnose_common_error() const {
  const auto make_span = [this](std::size_t offset, std::size_t size) {
    return Span::from_offsets(file_, offset, offset + size);
  };
  if (parser_.error == YAML_READER_ERROR) {
    return ParseError{make_span(std::min(parser_.problem_offset, text_.size()), 0),
                      fmt::format("YAML does not allow the control character 0x{:02X}", parser_.problem_value),
                      "remove it"};
  }
  const std::string_view problem = parser_.problem;
  const std::string_view context = parser_.context != nullptr ? parser_.context : "";
  const std::size_t context_offset = get_offset(parser_.context_mark);
  const bool lacks_colon = problem == "could not find expected ':'";
  const std::size_t line = find_line_start(text_, lacks_colon ? context_offset : get_offset(parser_.problem_mark));
  if (last_quoted_.begin < line && last_quoted_.end > line) {
    return ParseError{make_span(last_quoted_.begin, 1), "this quote is not closed on its line", "close it"};
  }
  if (context == "while scanning a quoted scalar")
    return ParseError{make_span(context_offset, 1), "this quote is never closed", "close it"};
  const std::size_t indent = text_.find_first_not_of(' ', line);
  if (indent < text_.size() && text_[indent] == '\t') {
    return ParseError{make_span(indent, 1), "this line is indented with a tab", "YAML indents with spaces only"};
  }
  if (text_.substr(line).starts_with("```")) {
    return ParseError{make_span(line, find_line_end(text_, line) - line), "this line is a Markdown code fence",
                      "remove it"};
  }
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const std::size_t previous_line = find_line_start(text_, line - std::min<std::size_t>(line, 1));
  const std::size_t space = text_.substr(0, find_line_end(text_, line)).find(no_break_space, previous_line);
  if (space != std::string_view::npos &&
      (space == 0 || std::string_view("\n :-").find(text_[space - 1]) != std::string_view::npos)) {
    return ParseError{make_span(space, no_break_space.size()),
                      "this is a no-break space, which YAML does not treat as white space",
                      "replace it with an ordinary space"};
  }
  if (lacks_colon) {
    return ParseError{make_span(context_offset, find_line_end(text_, context_offset) - context_offset),
                      "expected `:` after this key", "add it, or `- ` before a list's item"};
  }
  if (problem == "did not find expected <document start>") {
    return ParseError{make_span(get_offset(parser_.problem_mark), 0), "this text is after the end of the YAML document",
                      "check its indentation and brackets"};
  }
  return std::nullopt;
}

void YamlEvents::report_error(Code code, Diagnostics& diagnostics) const {
  if (const std::optional<ParseError> error = diagnose_common_error()) {
    diagnostics.add_diagnostic(code, error->span, "", error->message).set_help(error->help);
    return;
  }
  const std::size_t error_offset = get_offset(parser_.problem_mark);
  const std::size_t context_offset = get_offset(parser_.context_mark);
  Diagnostic& diagnostic = diagnostics
                               .add_diagnostic(code, Span::from_offsets(file_, error_offset, error_offset), "",
                                               fmt::format("invalid YAML: {}", parser_.problem))
                               .set_help("check the indentation, quotes and brackets here and on the lines above");
  if (parser_.context != nullptr && context_offset != error_offset) {
    diagnostic.add_note(fmt::format("{} that starts here", parser_.context),
                        Span::from_offsets(file_, context_offset, context_offset));
  }
}

}  // namespace fleetc
