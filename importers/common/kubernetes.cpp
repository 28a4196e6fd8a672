#include "importers/common/kubernetes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "fleetc/limits.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

Fraction compute_power(Count base, Count exponent) {
  Count power = 1;
  for (Count step = 0; step < std::abs(exponent); ++step) power = multiply_checked(power, base);
  return exponent < 0 ? Fraction(1, power) : Fraction(power);
}

std::optional<Fraction> parse_suffix_scale(std::string_view suffix) {
  if (suffix.empty()) return 1;
  const auto find_suffix_index = [&](std::string_view letters) {
    return static_cast<Count>(letters.find(suffix.front()));
  };
  if (suffix.substr(1) == "i" && find_suffix_index("KMGTPE") >= 0)
    return compute_power(1024, find_suffix_index("KMGTPE") + 1);
  if (suffix.size() == 1 && find_suffix_index("kMGTPE") >= 0)
    return compute_power(1000, find_suffix_index("kMGTPE") + 1);
  if (suffix.size() == 1 && find_suffix_index("mun") >= 0) return compute_power(1000, -find_suffix_index("mun") - 1);
  if (fold_case(suffix.front()) != 'e') return std::nullopt;
  suffix.remove_prefix(suffix.substr(1).starts_with('+') ? 2 : 1);
  return parse_number<int>(suffix).transform([](int exponent) { return compute_power(10, exponent); });
}

}  // namespace

std::optional<Fraction> parse_quantity(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  if (std::ranges::count(number, '.') > 1 || std::ranges::none_of(number, is_digit)) return std::nullopt;
  try {
    const std::optional<Fraction> scale = parse_suffix_scale(text.substr(number.size()));
    if (!scale) return std::nullopt;
    Count digits = 0;
    for (const char c : number) {
      if (c != '.') digits = add_checked(multiply_checked(digits, 10), c - '0');
    }
    const std::size_t point = std::min(number.find('.'), number.size() - 1);
    return Fraction(negative ? -digits : digits) / compute_power(10, static_cast<Count>(number.size() - 1 - point)) *
           *scale;
  } catch (const LimitExceeded&) {
    return std::nullopt;
  }
}

std::string format_quantity(Memory memory) {
  return memory.mib % 1024 == 0 ? fmt::format("{}Gi", memory.mib / 1024) : fmt::format("{}Mi", memory.mib);
}

bool is_object_name(std::string_view name) {
  const auto is_allowed = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || c == '-'; };
  return !name.empty() && std::ranges::all_of(split_text(name, '.'), [&](std::string_view part) {
    return !part.empty() && !part.starts_with('-') && !part.ends_with('-') && std::ranges::all_of(part, is_allowed);
  });
}

}  // namespace fleetc
