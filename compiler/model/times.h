// Time points and durations, in whole seconds.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "fleetc/quantities.h"

namespace fleetc {

using Seconds = std::chrono::seconds;
using Time = std::chrono::sys_seconds;

// Parses `2025-04-15T11:14:20Z` or `2025-04-15T04:14:20.000-07:00`. Fractional seconds are discarded.
std::optional<Time> parse_time(std::string_view text);
// Such as `90s`, `10m` or `1h30m`.
std::optional<Seconds> parse_duration(std::string_view text);

// These two are in UTC.
Date get_date(Time time);
std::chrono::sys_days to_sys_days(Date date);
std::string to_string(Time time);
// Formats `duration` in its two largest units: "45s", "3m 20s", "2h 5m", "7d 1h".
std::string to_string(Seconds duration);

inline Fraction to_hours(Seconds duration) { return {duration.count(), Seconds(std::chrono::hours(1)).count()}; }

}  // namespace fleetc
