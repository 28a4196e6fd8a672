// A service that starts a runner on demand for each job. Its labels are queries, and it has no pools.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleetc/routing.h"

namespace fleetc {

class Provider {
 public:
  virtual ~Provider() = default;

  // Returns nothing if `demand` is not addressed to this provider. The labels may contain placeholders.
  virtual std::optional<ProviderResponse> evaluate_demand(const Demand& demand, Budget& budget) const = 0;
  // Returns globs for the labels of its queries, for tools that check each label separately.
  virtual std::vector<std::string> get_label_patterns() const = 0;
  // Returns a description of each setting that affects its responses, by name, to compare two fleets.
  virtual std::map<std::string, std::string> get_definitions() const = 0;
};

}  // namespace fleetc
