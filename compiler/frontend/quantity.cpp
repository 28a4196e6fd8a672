#include "compiler/frontend/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "fleetc/limits.h"
#include "support/text.h"

namespace fleetc {
namespace {

void check_magnitude(Count count) {
  if (count > limits::count)
    throw LimitExceeded({}, fmt::format("a number is larger than {}", format_with_separators(limits::count)));
}

}  // namespace

std::optional<Count> parse_count(std::string_view text) {
  if (text.empty() || !is_digit(text.front()) || !is_digit(text.back())) return std::nullopt;
  if (text.find_first_not_of("0123456789_") != std::string_view::npos) return std::nullopt;
  if (text.find("__") != std::string_view::npos) return std::nullopt;
  Count count = 0;
  for (const char c : text) {
    if (c != '_') count = count * 10 + (c - '0');
    check_magnitude(count);
  }
  return count;
}

std::optional<Fraction> parse_decimal(std::string_view text) {
  const std::size_t point = text.find('.');
  const std::optional<Count> integer_part = parse_count(text.substr(0, point));
  if (!integer_part || point == std::string_view::npos) return integer_part;
  const std::string_view decimals = text.substr(point + 1);
  const std::optional<Count> fraction_part = parse_count(decimals);
  if (!fraction_part || decimals.find('_') != std::string_view::npos) return std::nullopt;
  Count scale = 1;
  for (std::size_t i = 0; i < decimals.size(); ++i) scale = multiply_checked(scale, 10);
  return *integer_part + Fraction(*fraction_part, scale);
}

std::optional<Fraction> parse_rational(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_decimal(text);
  const std::optional<Count> numerator = parse_count(text.substr(0, slash));
  const std::optional<Count> denominator = parse_count(text.substr(slash + 1));
  if (!numerator || denominator.value_or(0) == 0) return std::nullopt;
  return Fraction(*numerator, *denominator);
}

std::optional<Quantity> parse_number_or_size(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const std::string_view unit(std::ranges::find_if(text, is_letter), text.end());
  const std::size_t power = unit.size() == 3 && equals_ignoring_case(unit.substr(1), "ib")
                                ? std::string_view("kmgtp").find(fold_case(unit.front()))
                                : std::string_view::npos;
  const bool is_binary = power != std::string_view::npos;
  if (!unit.empty() && !is_binary && !equals_ignoring_case(unit, "gb")) return std::nullopt;
  std::optional<Fraction> amount = parse_rational(text.substr(0, text.size() - unit.size()));
  if (!amount) return std::nullopt;
  if (is_negative) amount = *amount * -1;
  if (is_binary) return Quantity{*amount * Fraction(Count{1} << (10 * power), 1024), Quantity::Unit::MiB};
  return Quantity{*amount, unit.empty() ? Quantity::Unit::None : Quantity::Unit::GB};
}

std::string format_number_or_size(Quantity quantity) {
  const Fraction amount = quantity.amount;
  check_magnitude(std::max(std::abs(amount.get_numerator()), amount.get_denominator()));
  if (quantity.unit == Quantity::Unit::None) return to_string(amount);
  if (quantity.unit == Quantity::Unit::GB) return to_string(amount) + "GB";
  const Fraction gib = amount / 1024;
  return gib.is_integer() ? to_string(gib) + "GiB" : to_string(amount) + "MiB";
}

}  // namespace fleetc
