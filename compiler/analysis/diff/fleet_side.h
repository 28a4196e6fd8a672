// One of the two fleets of a diff, described without ids so that it can be compared with the other.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/analysis/diff/diff.h"
#include "fleetc/field_tables.h"

namespace fleetc {

// One property of a runner that a job can observe, such as "8 CPUs".
struct RunnerAttribute {
  std::string text;
  bool is_minor = false;  // It is shown only if it distinguishes two profiles.

  auto operator<=>(const RunnerAttribute&) const = default;
};

// All attributes of a runner. They are exact, and include neither its pool's nor its machine's name.
using RunnerProfile = std::vector<RunnerAttribute>;
// Interns the profiles of both sides, so that equal profiles have one address.
using RunnerProfiles = std::set<RunnerProfile>;

std::string format_field(const FieldSpec& spec, const FieldOutput& output, const FieldValue& value);

// Returns a fact for each field of `object` that has no custom comparison and differs from its default value.
template <class T>
std::vector<RunnerAttribute> list_field_facts(const T& object, const Fleet& fleet) {
  static const T defaults{};
  std::vector<RunnerAttribute> attributes;
  for_each_field<T>([&](const auto& field) {
    if (field.output.has_custom_diff) return;
    const FieldValue value = get_field_value(field, object, fleet);
    if (value == get_field_value(field, defaults, fleet)) return;
    attributes.push_back({format_field(field.spec, field.output, value), field.output.is_minor});
  });
  return attributes;
}

std::set<RunnerAttribute> find_shared_attributes(const std::set<const RunnerProfile*>& profiles);
// Omits the minor attributes that are in `shared`.
std::string describe_profile(const RunnerProfile& profile, const std::set<RunnerAttribute>& shared);
// Omits all attributes that are in `shared`.
std::string describe_difference(const RunnerProfile& profile, const std::set<RunnerAttribute>& shared);

// `compared`, `profiles` and `budget` must outlive it.
class FleetSide {
 public:
  FleetSide(const Fleet& compared, RunnerProfiles& profiles, Budget& budget);

  const RunnerProfile* get_profile(ClassId runners) const { return profiles_[fleet.classes[runners].pool]; }
  // Returns the custom labels of `runners`, sorted.
  std::vector<std::string_view> get_labels(ClassId runners) const;
  std::optional<DrainReason> get_drain(ClassId runners) const;

  // Records that the diff already reports the drain or return of the autoscaled `pool`.
  void mark_drain_reported(PoolId pool) { is_drain_reported_[pool] = true; }
  // Returns the size of a class. Drained runners count only if their drain change is reported elsewhere, so that one
  // drain produces one entry. That always holds for nodes, which are matched by name.
  std::optional<Count> get_runner_count(ClassId runners) const;

  const Fleet& fleet;

 private:
  Budget& budget_;
  Table<const RunnerProfile*, Pool> profiles_;
  Table<bool, Pool> is_drain_reported_;
};

}  // namespace fleetc
