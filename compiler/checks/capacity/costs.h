// The costs of the capacity checks' operations, in units of the work budget.
#pragma once

#include <cstddef>

namespace fleetc::cost {

inline constexpr std::size_t quota_charge = 16;  // Charging one quota for the runners of one class.
inline constexpr std::size_t quota_room = 24;    // Computing how many more runners of a class fit one quota.
inline constexpr std::size_t placed_class = 16;  // Adding one class to a flow.
inline constexpr std::size_t outage = 40;        // Listing one outage, or one step of enumerating them.

}  // namespace fleetc::cost
