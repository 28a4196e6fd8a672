#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "compiler/analysis/diff/changes.h"
#include "compiler/analysis/diff/named_values.h"
#include "compiler/model/optional_sum.h"
#include "support/text.h"

namespace fleetc {
namespace {

using NameSet = std::set<std::string>;

// The autoscaled runners that carry one set of labels.
struct CarrierGroup {
  NameSet labels;  // In lower case.
  // The runner count for each profile and set of quotas.
  std::map<std::pair<const RunnerProfile*, NameSet>, std::optional<Count>> counts;
  // All of them also carry a label that the other fleet lacks, so they are reported under that label.
  bool has_unmatched_label = true;

  bool operator==(const CarrierGroup& other) const { return counts == other.counts; }
};

Table<NameSet, Pool> collect_unchanged_quotas(const Fleet& fleet, const FleetDiff& diff) {
  std::unordered_set<std::string_view> changed;
  for (const QuotaChange& quota : diff.quotas) changed.insert(quota.name);
  Table<NameSet, Pool> quotas(fleet.pools.size());
  for (const Quota& quota : fleet.quotas) {
    if (changed.contains(quota.name)) continue;
    for (const PoolId pool : quota.pools) quotas[pool].insert(quota.name);
  }
  return quotas;
}

// Omits from each set the labels that `other` lacks, because those are reported as new or removed.
NamedValues<CarrierGroup> group_by_label_set(const FleetSide& side, const Fleet& other, const FleetDiff& diff) {
  std::unordered_set<std::string> other_labels;
  for (const Label& label : other.labels) {
    if (!label.carriers.empty()) other_labels.insert(fold_case(label.name));
  }
  const Table<NameSet, Pool> quotas = collect_unchanged_quotas(side.fleet, diff);
  NamedValues<CarrierGroup> groups;
  for (const PoolId pool : side.fleet.pools.get_ids()) {
    if (side.fleet.pools[pool].nodes) continue;
    const ClassId runners = side.fleet.pools[pool].classes.first;
    NameSet labels;
    for (const std::string_view label : side.get_labels(runners)) labels.insert(fold_case(label));
    const bool has_unmatched =
        std::erase_if(labels, [&](const auto& label) { return !other_labels.contains(label); }) > 0;
    if (has_unmatched && labels.empty()) continue;
    const RunnerProfile* profile = side.get_profile(runners);
    CarrierGroup& group =
        groups[labels.empty() ? fmt::format("autoscaled runners without custom labels ({})",
                                            describe_profile(*profile, find_shared_attributes({profile})))
                              : fmt::format("autoscaled runners with [{}]", fmt::join(labels, ", "))];
    group.labels = std::move(labels);
    group.has_unmatched_label &= has_unmatched;
    add_optional(group.counts.try_emplace({profile, quotas[pool]}, 0).first->second, side.get_runner_count(runners));
  }
  return groups;
}

std::string format_max_runners(std::optional<Count> count) {
  return count ? "up to " + format_count(*count, "runner") : "no stated max";
}

std::optional<std::string> format_group_total(const std::optional<CarrierGroup>& group) {
  if (!group) return std::nullopt;
  std::optional<Count> sum = 0;
  for (const auto& [kind, count] : group->counts) add_optional(sum, count);
  return format_max_runners(sum);
}

std::string format_group_details(const CarrierGroup& group, const std::set<RunnerAttribute>& shared) {
  NameSet items;
  for (const auto& [kind, count] : group.counts) {
    const auto& [profile, quotas] = kind;
    items.insert(fmt::format("{} ({}){}{}", format_max_runners(count), describe_profile(*profile, shared),
                             quotas.empty() ? "" : " under quota ", fmt::join(quotas, " and ")));
  }
  return fmt::to_string(fmt::join(items, "; "));
}

Change<std::string> format_group_change(const Change<CarrierGroup>& change) {
  Change<std::string> totals{change.name, format_group_total(change.before), format_group_total(change.after)};
  if (totals.before != totals.after) return totals;
  std::set<const RunnerProfile*> profiles;
  for (const CarrierGroup* side : {&*change.before, &*change.after}) {
    for (const auto& [kind, count] : side->counts) profiles.insert(kind.first);
  }
  const std::set<RunnerAttribute> shared = find_shared_attributes(profiles);
  return {change.name, format_group_details(*change.before, shared), format_group_details(*change.after, shared)};
}

}  // namespace

std::vector<Change<std::string>> diff_autoscaled(const FleetSide& before, const FleetSide& after,
                                                 const FleetDiff& diff) {
  std::unordered_set<std::string> reported_labels;
  for (const Change<LabelSupply>& label : diff.labels) reported_labels.insert(fold_case(label.name));
  for (const HardwareChange& change : diff.hardware) {
    for (const std::string& label : change.labels) reported_labels.insert(fold_case(label));
  }

  std::vector<Change<std::string>> changes;
  for (const Change<CarrierGroup>& change :
       diff_values(group_by_label_set(before, after.fleet, diff), group_by_label_set(after, before.fleet, diff))) {
    const CarrierGroup& group = change.before ? *change.before : *change.after;
    // The per-label counts do not show that a combination of labels appeared or disappeared.
    const bool is_regrouped = group.labels.size() > 1 && !(change.before && change.after) && !group.has_unmatched_label;
    const bool is_reported =
        std::ranges::any_of(group.labels, [&](const auto& label) { return reported_labels.contains(label); });
    if (is_regrouped || !is_reported) changes.push_back(format_group_change(change));
  }
  return changes;
}

}  // namespace fleetc
