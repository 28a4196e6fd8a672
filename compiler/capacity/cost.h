// The cost of a fleet at its declared prices. Amounts are in the user's currency.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleetc/capacity.h"

namespace fleetc {

// Returns the price per machine hour: that of `pool`, or else the highest of its machines.
std::optional<Fraction> get_price(const Fleet& fleet, const Pool& pool);
bool has_prices(const Fleet& fleet);
// Returns `price` times `machine_hours`, rounded to the nearest millionth.
Fraction compute_cost(Fraction price, Fraction machine_hours);
// Formats `amount` with at least 2 and at most `max_decimals` decimals: "55.04", "0.0104", "1,200.00".
std::string format_money(Fraction amount, int max_decimals = 12);

// The cost of an hour in which the fleet runs as many machines as its sizes and quotas allow.
struct HourlyCost {
  // The values for each pool when it alone is at its ceiling. Absent for a pool in `unpriced` or `unbounded`.
  Table<std::optional<Count>, Pool> machines;
  Table<std::optional<Fraction>, Pool> pool_costs;
  std::vector<PoolId> unpriced;
  std::vector<PoolId> unbounded;  // Pools whose maximum machine count is unknown.
  Fraction known_total;           // The combined cost of the pools in neither list.
  bool is_upper_bound = false;    // A search reached its work limit, so the actual cost may be lower.

  std::optional<Fraction> get_total() const {
    return unpriced.empty() && unbounded.empty() ? std::optional(known_total) : std::nullopt;
  }
};

// Throws LimitExceeded.
HourlyCost compute_hourly_cost(const Capacity& capacity, Budget& budget);

// Returns each pool's always-on machines: those of named nodes, including drained ones, and those behind `slots`.
// Shared machines are divided in proportion to slices. Absent for an autoscaled pool, or if unknown.
Table<std::optional<Fraction>, Pool> count_static_machines(const Fleet& fleet);

}  // namespace fleetc
