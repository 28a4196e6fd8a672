// The resolved fleet as JSON.
#pragma once

#include <string>
#include <string_view>

#include "fleetc/build_config.h"
#include "fleetc/fleet.h"

namespace fleetc {

std::string write_fleet_json(const Fleet& fleet, const BuildConfig& config, const Emit& emit, std::string_view header,
                             Budget& budget);

}  // namespace fleetc
