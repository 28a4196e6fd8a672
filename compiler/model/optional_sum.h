// Sums of counts that may be unknown.
#pragma once

#include <optional>

#include "fleetc/quantities.h"

namespace fleetc {

// Adds `term` to `sum`, which becomes absent if either is absent.
inline void add_optional(std::optional<Count>& sum, std::optional<Count> term) {
  sum = sum && term ? std::optional(add_checked(*sum, *term)) : std::nullopt;
}

}  // namespace fleetc
