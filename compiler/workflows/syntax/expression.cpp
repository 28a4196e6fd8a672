#include "compiler/workflows/syntax/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc::github {

bool Expression::is_constant() const {
  if (is_collection()) return std::ranges::all_of(operands, &Expression::is_constant);
  return kind == Kind::Null || kind == Kind::Boolean || kind == Kind::Number || kind == Kind::Text;
}

bool has_text_beside_expression(const Expression& parsed, std::string_view scalar) {
  const auto is_text = [](const Expression& part) { return part.kind == Expression::Kind::Text && !part.text.empty(); };
  return has_expression(scalar) &&
         (trim_whitespace(scalar) != scalar ||
          (parsed.kind == Expression::Kind::Interpolation && std::ranges::any_of(parsed.operands, is_text)));
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return std::nullopt;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0o"))
    return fleetc::parse_number<std::uint32_t>(text.substr(2), text[1] == 'x' ? 16 : 8);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || (!is_digit(text.front()) && text.front() != '.')) return std::nullopt;
  return fleetc::parse_number<double>(text).transform([sign](double value) { return sign * value; });
}

std::optional<double> parse_number_or_infinity(std::string_view text) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (text == "Infinity" || text == "+Infinity") return infinity;
  return text == "-Infinity" ? -infinity : parse_number(text);
}

std::string format_js_number(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{:.15G}", number == 0 ? 0.0 : number);
}

}  // namespace fleetc::github
