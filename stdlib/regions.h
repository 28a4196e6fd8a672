// The AWS regions that offer each instance type. The embedded table is parsed by the first lookup.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace fleetc {

// All views have static lifetime.
struct MissingOffering {
  std::string_view data_date;                      // Of the region that lacks the instance type, as `YYYY-MM-DD`.
  std::vector<std::string_view> offering_regions;  // Sorted.
};

// Returns nullopt if `region` offers `instance_type`, or if the table does not list one of the two.
std::optional<MissingOffering> find_missing_aws_offering(std::string_view instance_type, std::string_view region);

}  // namespace fleetc
