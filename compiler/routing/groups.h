// Decides which runners are in the runner group that a demand requests.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/routing/external_labels.h"
#include "fleetc/fleet.h"

namespace fleetc {

// The resolution of the group that one demand requests.
struct RequestedGroup {
  enum class Kind : std::uint8_t {
    None,        // The demand requests no group.
    Declared,    // Exactly the pools that declare this group are in it.
    External,    // It is declared to be outside the fleet.
    Undeclared,  // Pools without a `group` may be in it.
    Dynamic,     // Its name contains a placeholder, so any pool may be in it.
    Unknown,     // The fleet lists its groups, and this is none of them, or is ambiguous.
  };

  Kind kind = Kind::None;
  const std::vector<ClassId>* members = nullptr;  // Sorted. Set only for `Kind::Declared`.
  const External* external = nullptr;             // The `external` that matches it. Pools may also declare it.

  // Returns an empty string if `runners` is in the group, "group" if that is unknown, and otherwise nothing.
  std::optional<std::string_view> match_runners(const Fleet& fleet, ClassId runners) const;
};

// `fleet` must outlive this object.
class GroupIndex {
 public:
  explicit GroupIndex(const Fleet& fleet);

  RequestedGroup find(const OptionalField<std::string>& group, Budget& budget) const;
  // Whether the group of any pool is unknown.
  bool has_unknown_group() const { return has_unknown_; }

 private:
  ExternalLabels externals_;
  bool has_externals_;
  bool has_unknown_ = false;
  std::unordered_map<std::string, std::vector<ClassId>>
      members_;                         // By a requested name: in lower case, with `org/`, `ent/` or no prefix.
  std::set<std::string> scoped_names_;  // The keys of `members_` that a pool declares with their prefix.
};

// Returns the known group that is the most likely correction of `input`.
std::optional<std::string> suggest_group(const Fleet& fleet, std::string_view input, Budget& budget);

}  // namespace fleetc
