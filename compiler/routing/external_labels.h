// Labels that something other than the fleet's pools may serve: GitHub's hosted runners, and each `external`.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fleetc/fleet.h"
#include "support/patterns.h"

namespace fleetc {

enum class HostedStatus : std::uint8_t {
  Standard,
  Larger,  // The name that GitHub proposes for a larger runner. It exists only where an organisation has set it up.
  Retired,
};

struct HostedLabel {
  std::string_view name;
  Os os = Os::Linux;
  Arch arch = Arch::X64;
  std::optional<Date> last_day = {};  // Stated once GitHub has announced its retirement.
  std::string_view successor = {};    // The next image of the same OS and architecture.
  bool is_larger = false;

  // `today` defaults to the date on which the table was last updated.
  HostedStatus get_status(std::optional<Date> today = std::nullopt) const;
  // Whether `last_day` is at most 60 days after `today`, or has passed.
  bool is_retiring(Date today) const;
  // Returns the first transitive successor that is not retiring.
  std::string_view find_stable_successor(std::optional<Date> today) const;
};

std::span<const HostedLabel> get_hosted_labels();
// These two ignore letter case.
const HostedLabel* find_hosted_label(std::string_view label);
std::optional<HostedStatus> find_hosted_status(std::string_view label);

// Whether the `glob` of an `external` matches `label` case-sensitively, for every value of its placeholders.
bool matches_external(std::string_view glob, std::string_view label);
// Whether `label` matches one of `external.parameters`, ignoring case.
bool is_external_parameter(const External& external, std::string_view label);

// `externals` must outlive this object.
class ExternalLabels {
 public:
  explicit ExternalLabels(std::span<const External> externals);

  // Returns a case-sensitive match, preferably a confirmed one, or else a case-insensitive one, or null.
  const External* find(std::string_view label, Budget& budget) const;

 private:
  std::unordered_map<std::string, std::vector<const External*>> by_prefix_;  // Keyed by the lower-case literal prefix.
  std::set<std::size_t> prefix_lengths_;
};

}  // namespace fleetc
