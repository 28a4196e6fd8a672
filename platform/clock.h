#pragma once

#include <chrono>

#include "fleetc/quantities.h"

namespace fleetc {

inline Date get_utc_date() {
  const std::chrono::year_month_day now(std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return {static_cast<int>(now.year()), static_cast<unsigned>(now.month()), static_cast<unsigned>(now.day())};
}

}  // namespace fleetc
