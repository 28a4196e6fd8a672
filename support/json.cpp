#include "support/json.h"

#include <nlohmann/json.hpp>

#include "fleetc/limits.h"

namespace fleetc {

Json make_json(Fraction number) {
  return number.is_integer() ? Json(number.get_numerator()) : Json(number.to_double());
}

std::string serialize_json(const Json& value, int indent, bool is_ascii_only) {
  const std::string dumped = value.dump(indent, ' ', is_ascii_only, Json::error_handler_t::replace);
  std::string text;
  std::size_t copied = 0;
  for (std::size_t offset = dumped.find("##["); offset != std::string::npos; offset = dumped.find("##[", copied)) {
    text.append(dumped, copied, offset - copied).append("##\\u005b");
    copied = offset + 3;
  }
  return text.append(dumped, copied);
}

JsonMetrics measure_json(std::string_view text, Span start) {
  JsonMetrics metrics;
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size() && !metrics.length; ++i) {
    const char c = text[i];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      if (c == '\\') ++i;
      continue;
    }
    if (c == ':') ++metrics.member_count;
    if (c == ',' || c == '{' || c == '[') ++metrics.value_count;
    if (c == '{' || c == '[') {
      const Span bracket =
          start.is_known() ? Span::from_offsets(start.file, start.begin + i, start.begin + i + 1) : start;
      check_depth(++depth, bracket, "arrays and objects");
    }
    if ((c == '}' || c == ']') && depth-- <= 1) metrics.length = i + 1;
  }
  return metrics;
}

std::expected<Json, std::size_t> parse_json(std::string_view text) try {
  // Copying a value recurses, so the depth is checked first.
  measure_json(text);
  // `Json::parse` searches an object linearly for each new key, which is quadratic. The conversion is linear.
  return Json(nlohmann::json::parse(text));
} catch (const Json::parse_error& error) {
  return std::unexpected(error.byte - 1);
} catch (const Json::out_of_range&) {
  return std::unexpected(0U);
}

std::optional<std::size_t> find_json_error(std::string_view text) {
  if (nlohmann::json::accept(text)) return std::nullopt;
  return parse_json(text).error();
}

std::string decode_json_string(std::string_view literal) { return nlohmann::json::parse(literal); }

}  // namespace fleetc
