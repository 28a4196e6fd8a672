// Takes pools out of service outside the dates of their reservations.
#pragma once

#include <string>

#include "fleetc/fleet.h"

namespace fleetc {

// Sets `is_outside_reservation` of all pools and classes for `date`.
void apply_reservation_dates(Fleet& fleet, Date date);
// Returns text such as "reserved only until 2027-02-28". `pool` must have `starts` or `expires`.
std::string describe_reservation(const Pool& pool);

}  // namespace fleetc
