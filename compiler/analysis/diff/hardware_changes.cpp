#include <algorithm>
#include <map>

#include "compiler/analysis/diff/changes.h"
#include "compiler/analysis/diff/named_values.h"
#include "compiler/model/optional_sum.h"
#include "support/text.h"

namespace fleetc {
namespace {

using ProfileCounts = std::map<const RunnerProfile*, std::optional<Count>>;
// The profiles that a label lost, and those that it gained.
using ProfileLines = std::pair<std::vector<std::string>, std::vector<std::string>>;

// By the label in lower case.
NamedValues<ProfileCounts> count_profiles_by_label(const FleetSide& side) {
  NamedValues<ProfileCounts> labels;
  for (const Label& label : side.fleet.labels) {
    if (label.carriers.empty()) continue;
    ProfileCounts& counts = labels[fold_case(label.name)];
    for (const ClassId runners : label.carriers) {
      add_optional(counts.try_emplace(side.get_profile(runners), 0).first->second, side.get_runner_count(runners));
    }
  }
  return labels;
}

ProfileCounts find_changed_counts(ProfileCounts counts, const ProfileCounts& others) {
  std::erase_if(counts, [&others](const auto& entry) {
    const auto other = others.find(entry.first);
    return other != others.end() && other->second == entry.second;
  });
  return counts;
}

class LabelProfiles {
 public:
  LabelProfiles(const ProfileCounts& before, const ProfileCounts& after)
      : lost_(find_changed_counts(before, after)), gained_(find_changed_counts(after, before)) {
    for (const ProfileCounts* side : {&before, &after}) {
      for (const auto& [profile, count] : *side) all_.insert(profile);
    }
    // If profiles are only added, only removed, or one replaces another, the label's own counts suffice.
    with_counts_ = !lost_.empty() && !gained_.empty() && before.size() + after.size() > 2;
  }

  bool has_one_profile() const { return all_.size() == 1; }

  ProfileLines format_lines(std::string (*formatter)(const RunnerProfile&, const std::set<RunnerAttribute>&)) const {
    const std::set<RunnerAttribute> shared = find_shared_attributes(all_);
    const auto format_side = [&](const ProfileCounts& counts) {
      std::vector<std::string> texts;
      for (const auto& [profile, count] : counts) {
        texts.push_back(formatter(*profile, shared));
        if (with_counts_) texts.back() += " (" + (count ? format_count(*count, "runner") : "no stated max") + ")";
      }
      std::ranges::sort(texts);
      return texts;
    };
    return {format_side(lost_), format_side(gained_)};
  }

 private:
  ProfileCounts lost_;
  ProfileCounts gained_;
  std::set<const RunnerProfile*> all_;
  bool with_counts_ = false;
};

}  // namespace

std::vector<HardwareChange> diff_label_hardware(const FleetSide& before, const FleetSide& after) {
  NamedValues<std::string> spellings;
  for (const Label& label : after.fleet.labels) spellings.emplace(fold_case(label.name), label.name);

  std::map<ProfileLines, std::map<ProfileLines, std::vector<std::string>>> by_difference;
  for (const Change<ProfileCounts>& label :
       diff_values(count_profiles_by_label(before), count_profiles_by_label(after))) {
    if (!label.before || !label.after) continue;
    const LabelProfiles profiles(*label.before, *label.after);
    if (profiles.has_one_profile()) continue;
    by_difference[profiles.format_lines(describe_difference)][profiles.format_lines(describe_profile)].push_back(
        spellings.at(label.name));
  }

  // Many profiles that change in the same way, as when a site closes, form one entry that shows only the difference.
  std::vector<HardwareChange> changes;
  for (const auto& [difference, group] : by_difference) {
    if (group.size() <= max_ungrouped_entries) {
      for (const auto& [lines, labels] : group) changes.push_back({labels, {}, lines.first, lines.second});
      continue;
    }
    HardwareChange& change = changes.emplace_back(HardwareChange{{}, {}, difference.first, difference.second});
    for (const auto& [lines, labels] : group) change.labels.append_range(labels);
    std::ranges::sort(change.labels);
  }
  return changes;
}

}  // namespace fleetc
