// Kubernetes' rules for quantities and object names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fleetc/quantities.h"

namespace fleetc {

inline constexpr std::string_view disk_resource = "ephemeral-storage";

inline constexpr Count bytes_per_mib = Count{1} << 20U;

// Parses `7500m`, `16Gi` or `1e3` as CPUs, bytes or devices. Returns nothing for invalid text or on overflow.
std::optional<Fraction> parse_quantity(std::string_view text);
// Formats `memory` as in `16Gi` or `1500Mi`.
std::string format_quantity(Memory memory);

// Lower-case letters, digits, `-` and `.`, with a letter or digit at each end of each part between dots.
bool is_object_name(std::string_view name);

}  // namespace fleetc
