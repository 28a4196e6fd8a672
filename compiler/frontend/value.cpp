#include "compiler/frontend/value.h"

#include "fleetc/limits.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string summarize_nested(const Value& value, bool is_outermost) {
  constexpr std::size_t max_length = 60;
  if (value.kind == Value::Kind::Text) return truncate_text(value.text, max_length);
  if (value.kind == Value::Kind::Null) return "null";
  const bool is_list = value.kind == Value::Kind::List;
  if (!is_list && value.kind != Value::Kind::Fields) return "...";
  if (!is_outermost) return is_list ? "[...]" : "{...}";
  std::string text;
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const bool starts_item = is_list || i % 2 == 0;
    if (starts_item && text.size() > max_length) {
      text += ", ...";
      break;
    }
    if (i > 0) text += starts_item ? ", " : " = ";
    text += summarize_nested(value.items[i], false);
  }
  return is_list ? "[" + text + "]" : text.empty() ? "{}" : "{ " + text + " }";
}

}  // namespace

std::string describe_value(const Value& value) {
  if (value.kind == Value::Kind::Text) return value.text.empty() ? "empty text" : quote_code(value.text);
  return value.kind == Value::Kind::List ? "a list" : value.kind == Value::Kind::Fields ? "a record" : "`null`";
}

std::string summarize_value(const Value& value) { return summarize_nested(value, true); }

void check_text_length(std::size_t byte_count, Span span) {
  if (byte_count > limits::text_bytes) throw LimitExceeded(span, "the text is longer than 1 MiB");
}

}  // namespace fleetc
