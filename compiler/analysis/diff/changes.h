// The passes that `diff_fleets` runs, each in a source file of its own.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "compiler/analysis/diff/diff.h"
#include "compiler/analysis/diff/fleet_side.h"
#include "fleetc/compilation.h"

namespace fleetc {

// Pairs the diagnostics of two compilations.
// Fills `introduced` and `fixed`.
void diff_diagnostics(const Compilation& before, const Compilation& after, FleetDiff& diff);

// Matches the runners of two fleets: nodes by name, and autoscaled runners by label.

// Fills `nodes` and `hardware`, and adds to `declarations`. `labels` and `quotas` must be filled already. The cost
// depends on the number of name runs and classes, not of nodes.
void diff_runners(const Fleet& before, const Fleet& after, Budget& budget, FleetDiff& diff);

// Folds the names in an order that does not depend on how either fleet declares them.
std::vector<std::string> fold_sorted_hostlists(Hostlist runs);

// Autoscaled runners have no names, so they are compared by their label sets.
// Returns only the changes that `diff.labels`, `diff.hardware` and `diff.quotas` do not already show.
std::vector<Change<std::string>> diff_autoscaled(const FleetSide& before, const FleetSide& after,
                                                 const FleetDiff& diff);

// Compares the number of runners of each profile that carry each label.
// Labels with the same change share an entry. A label that only one fleet has is omitted.
std::vector<HardwareChange> diff_label_hardware(const FleetSide& before, const FleetSide& after);

// Compares each job between the two sides of a diff.
// Fills `stranded`, `no_longer_stranded` and `concurrency_changes`.
void diff_jobs(const Compilation& before, const Compilation& after, ReachCache& old_cache, ReachCache& new_cache,
               FleetDiff& diff);

// Describes which runners each output includes.

// An emit is described only by the labels and nodes that both fleets have. The others are reported as new or removed,
// and so adding a pool changes no emit. Both compilations must outlive it.
class EmitScopes {
 public:
  EmitScopes(const Compilation& side, const Compilation& other);

  // Returns the text that follows the format's name, which is empty if `emit` omits nothing.
  std::string describe_scope(const Emit& emit, std::span<const LabelId> omitted_labels) const;

 private:
  std::string describe_pools(const Emit& emit, bool is_in_both) const;

  const Compilation& side_;
  const Fleet& other_;
  std::unordered_set<std::string_view> other_labels_;
  std::unordered_map<std::string, const Emit*> other_emits_;  // By display path.
};

}  // namespace fleetc
