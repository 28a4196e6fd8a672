#include "compiler/plugin/generated_header.h"

#include "support/text.h"

namespace fleetc {

std::optional<std::string_view> parse_header_source(std::string_view comment) {
  if (!comment.starts_with(header_prefix) || !comment.ends_with(header_suffix)) return std::nullopt;
  comment.remove_prefix(header_prefix.size());
  return comment.substr(0, comment.rfind(header_suffix));
}

std::optional<std::string_view> find_header_source(std::string_view text) {
  for (text = strip_byte_order_mark(text); !text.empty();) {
    const std::string_view line = trim_whitespace(take_line(text));
    if (line.starts_with('#')) {
      if (const auto source = parse_header_source(trim_whitespace(line.substr(1)))) return source;
    } else if (!line.empty() && line != "---" && !line.starts_with(R"(""")")) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace fleetc
