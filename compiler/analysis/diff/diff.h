// The semantic difference between two fleets. They are compared by what GitHub and jobs observe, labels and node names,
// so renaming or splitting pools and machines, or reordering declarations, is no change.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/analysis/uses/jobs.h"
#include "compiler/analysis/uses/reach.h"
#include "fleetc/compilation.h"

namespace fleetc {

// More entries than this that differ only in their names are shown as one.
inline constexpr std::size_t max_ungrouped_entries = 3;

// `before` or `after` is absent if that fleet lacks the item.
template <class T>
struct Change {
  std::string name;
  std::optional<T> before;
  std::optional<T> after;
};

// The in-service supply of one label. Labels share runners and quotas, so supplies cannot be summed.
struct LabelSupply {
  std::optional<Count> runners;
  std::optional<Fraction> gpus;
  bool external = false;      // Runners that the fleet does not describe serve it.
  bool shares_quota = false;  // Its pools compete for a quota, so their runners have no total.
  // If there is no total: the maximum runner count of each pool alone, descending.
  std::vector<std::optional<Count>> pool_sizes;

  bool operator==(const LabelSupply&) const = default;
};

struct DrainReason {
  std::string reason;
  std::optional<Date> until;

  auto operator<=>(const DrainReason&) const = default;
};

// A change shared by some nodes, or by the runners of an autoscaled pool.
struct NodeEvent {
  // `StillDrained` means that the drain's `reason` or `until` changed.
  enum class Kind : std::uint8_t { Drained, Returned, StillDrained, Added, Removed, Relabelled };

  Kind kind = Kind::Added;
  std::vector<std::string> labels_gained;
  std::vector<std::string> labels_lost;
  std::optional<DrainReason> drain_before;
  std::optional<DrainReason> drain_after;

  auto operator<=>(const NodeEvent&) const = default;
};

struct NodeChange {
  NodeEvent event;
  std::vector<std::string> hostlists;
  Count nodes = 0;
  std::vector<std::string> autoscaled_pools;
};

// The runner profiles that `labels` lost and gained. A change that affects no label is listed by `hostlists` instead.
struct HardwareChange {
  std::vector<std::string> labels;
  std::vector<std::string> hostlists;
  std::vector<std::string> before;
  std::vector<std::string> after;
};

struct QuotaHeadroom {
  Count limit = 0;
  std::optional<Fraction> headroom;  // Negative if the pools exceed `limit`.

  bool operator==(const QuotaHeadroom&) const = default;
};

struct QuotaChange : Change<QuotaHeadroom> {
  Resource resource = Resource::Hosts;
};

// Jobs with the same label set, for which only one side of the diff has a runner.
struct StrandedJobs {
  std::string label_set;
  std::vector<JobName> jobs;
};

// A change in a workflow job's concurrency. `before` or `after` is absent if the job does not request `label_sets`.
struct ConcurrencyChange {
  JobName job;
  std::vector<std::string> label_sets;
  std::optional<Concurrency> before;
  std::optional<Concurrency> after;
};

// The changes in one format's own section.
struct FormatChanges {
  std::string_view title;
  std::string_view key;
  std::vector<Change<std::string>> entries;
};

// Lists are sorted by name, and diagnostics by location. If a side is not `resolved`, its labels are unknown, all
// diagnostics of `after` count as introduced, and nothing else is compared.
struct FleetDiff {
  std::vector<Change<LabelSupply>> labels;
  std::vector<NodeChange> nodes;
  std::vector<StrandedJobs> stranded;
  std::vector<StrandedJobs> no_longer_stranded;
  std::vector<ConcurrencyChange> concurrency_changes;
  std::vector<HardwareChange> hardware;
  std::vector<FormatChanges> formats;  // One for each format that has a section, even if nothing changed in it.
  std::vector<QuotaChange> quotas;
  // Requirements, waivers and outputs: "job nightly", "allow label-unknown gpu", "emit runners.yaml".
  std::vector<Change<std::string>> declarations;
  std::vector<const Diagnostic*> introduced;  // In `after`.
  std::vector<const Diagnostic*> fixed;       // In `before`, and now gone or waived.
};

// The compilations must outlive the result. Throws LimitExceeded.
FleetDiff diff_fleets(const Compilation& before, const Compilation& after);

}  // namespace fleetc
