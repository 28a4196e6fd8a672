// The numbers that fields and operators read from text. A number above `limits::count` throws LimitExceeded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fleetc/quantities.h"

namespace fleetc {

// Accepts `8` and `2_048`.
std::optional<Count> parse_count(std::string_view text);
// Accepts a count and `0.5`.
std::optional<Fraction> parse_decimal(std::string_view text);
// Accepts a decimal and `1/8`.
std::optional<Fraction> parse_rational(std::string_view text);

// An exact number or size.
struct Quantity {
  enum class Unit : std::uint8_t { None, MiB, GB };

  Fraction amount;
  Unit unit = Unit::None;

  bool operator==(const Quantity&) const = default;
};

// Accepts a rational with an optional `-` and an optional unit.
std::optional<Quantity> parse_number_or_size(std::string_view text);
// Returns text that `parse_number_or_size` reads back exactly.
std::string format_number_or_size(Quantity quantity);

}  // namespace fleetc
