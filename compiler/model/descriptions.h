// Text for the fields of a pool that `show` and hover both display. Each result is empty if the fields are absent.
#pragma once

#include <string>

#include "fleetc/fleet.h"

namespace fleetc {

// "aws.m7i.large or aws.c7i.large"
std::string describe_machines(const Fleet& fleet, const Pool& pool);
// "reserved from 2027-01-01 until 2027-06-30"
std::string describe_market(const Pool& pool);
// "team = ml, tier = 1"
std::string describe_tags(const Pool& pool);

}  // namespace fleetc
