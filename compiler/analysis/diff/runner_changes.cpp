#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "compiler/analysis/diff/changes.h"

namespace fleetc {
namespace {

using SortedNames = std::vector<std::string_view>;

std::vector<std::string> subtract_names(const SortedNames& names, const SortedNames& others) {
  SortedNames difference;
  std::ranges::set_difference(names, others, std::back_inserter(difference));
  return {difference.begin(), difference.end()};
}

class RunnerDiff {
 public:
  RunnerDiff(const Fleet& before, const Fleet& after, Budget& budget)
      : before_(before, profiles_, budget), after_(after, profiles_, budget), budget_(budget) {}

  void compare_runners(FleetDiff& diff) {
    match_nodes();
    match_autoscaled_pools();
    diff.hardware = diff_label_hardware(before_, after_);
    for (const HardwareChange& change : diff.hardware) hardware_labels_.insert_range(change.labels);
    std::ranges::move(diff_autoscaled(before_, after_, diff), std::back_inserter(diff.declarations));
    for (const auto& [classes, nodes] : common_nodes_) compare_common_nodes(classes.first, classes.second, nodes);
    for (auto& [event, change] : events_) {
      const auto nodes = static_cast<Count>(count_names(change.names));
      diff.nodes.push_back({event, fold_sorted_hostlists(std::move(change.names)), nodes, std::move(change.pools)});
    }
    for (auto& [profiles, names] : hardware_nodes_) {
      const std::set<RunnerAttribute> shared = find_shared_attributes({profiles.first, profiles.second});
      diff.hardware.push_back({{},
                               fold_sorted_hostlists(std::move(names)),
                               {describe_profile(*profiles.first, shared)},
                               {describe_profile(*profiles.second, shared)}});
    }
    std::ranges::sort(diff.nodes, {}, [](const NodeChange& change) {
      return std::tie(change.event.kind, change.hostlists, change.autoscaled_pools);
    });
    std::ranges::sort(diff.hardware, {},
                      [](const HardwareChange& change) { return std::tie(change.hostlists, change.labels); });
  }

 private:
  struct AffectedRunners {
    Hostlist names;
    std::vector<std::string> pools;
  };

  // Calls `visit` with each class of `to` that holds nodes of `segment`, and returns the names that `to` lacks.
  template <class Visit>
  Hostlist map_segment(const Fleet& from, const Fleet::Segment& segment, const Fleet& to, Visit&& visit) {
    NodeTable::LookupResult found;
    for (const NameRun& run : from.nodes.get_hostlist({&segment.nodes, 1})) to.nodes.find_nodes(run, found);
    to.for_each_segment(found.nodes, [&](ClassId runners, NodeRange nodes) {
      budget_.consume_work(cost::value);
      visit(runners, nodes);
    });
    return std::move(found.missing);
  }

  void match_nodes() {
    for (const Fleet::Segment& segment : before_.fleet.segments) {
      const Hostlist removed = map_segment(
          before_.fleet, segment, after_.fleet,
          [&](ClassId new_class, NodeRange nodes) { common_nodes_[{segment.runners, new_class}].push_back(nodes); });
      if (removed.empty()) continue;
      const NodeEvent event{.kind = NodeEvent::Kind::Removed,
                            .labels_lost = subtract_names(before_.get_labels(segment.runners), {}),
                            .drain_before = before_.get_drain(segment.runners)};
      events_[event].names.append_range(removed);
    }
    for (const Fleet::Segment& segment : after_.fleet.segments) {
      const Hostlist added = map_segment(after_.fleet, segment, before_.fleet, [](ClassId, NodeRange) {});
      if (added.empty()) continue;
      const NodeEvent event{.kind = NodeEvent::Kind::Added,
                            .labels_gained = subtract_names(after_.get_labels(segment.runners), {}),
                            .drain_after = after_.get_drain(segment.runners)};
      events_[event].names.append_range(added);
    }
  }

  std::optional<NodeEvent> make_drain_event(ClassId old_class, ClassId new_class) const {
    NodeEvent event{.drain_before = before_.get_drain(old_class), .drain_after = after_.get_drain(new_class)};
    if (event.drain_before == event.drain_after) return std::nullopt;
    event.kind = NodeEvent::Kind::StillDrained;
    if (!event.drain_before) event.kind = NodeEvent::Kind::Drained;
    if (!event.drain_after) event.kind = NodeEvent::Kind::Returned;
    return event;
  }

  void match_autoscaled_pools() {
    std::unordered_map<std::string_view, ClassId> old_classes;
    for (const Pool& pool : before_.fleet.pools) {
      if (!pool.nodes) old_classes.emplace(pool.name, pool.classes.first);
    }
    for (const Pool& pool : after_.fleet.pools) {
      const auto old_entry = old_classes.find(pool.name);
      if (pool.nodes || old_entry == old_classes.end()) continue;
      const std::optional<NodeEvent> event = make_drain_event(old_entry->second, pool.classes.first);
      if (!event) continue;
      events_[*event].pools.push_back(pool.name);
      before_.mark_drain_reported(before_.fleet.classes[old_entry->second].pool);
      after_.mark_drain_reported(after_.fleet.classes[pool.classes.first].pool);
    }
    for (auto& [event, affected] : events_) std::ranges::sort(affected.pools);
  }

  void compare_common_nodes(ClassId old_class, ClassId new_class, const std::vector<NodeRange>& nodes) {
    const auto get_names = [&] { return after_.fleet.nodes.get_hostlist(normalize_ranges(nodes)); };
    if (const auto event = make_drain_event(old_class, new_class)) events_[*event].names.append_range(get_names());
    const SortedNames old_labels = before_.get_labels(old_class);
    const SortedNames new_labels = after_.get_labels(new_class);
    if (old_labels != new_labels) {
      events_[{NodeEvent::Kind::Relabelled, subtract_names(new_labels, old_labels),
               subtract_names(old_labels, new_labels)}]
          .names.append_range(get_names());
    }
    const auto reports_new_profile = [&](std::string_view label) {
      return hardware_labels_.contains(label) && std::ranges::binary_search(new_labels, label);
    };
    if (before_.get_profile(old_class) != after_.get_profile(new_class) &&
        std::ranges::none_of(old_labels, reports_new_profile)) {
      hardware_nodes_[{before_.get_profile(old_class), after_.get_profile(new_class)}].append_range(get_names());
    }
  }

  RunnerProfiles profiles_;
  FleetSide before_;
  FleetSide after_;
  Budget& budget_;
  std::map<std::pair<ClassId, ClassId>, std::vector<NodeRange>> common_nodes_;  // As nodes of `after_`.
  std::map<NodeEvent, AffectedRunners> events_;
  std::set<std::string, std::less<>> hardware_labels_;
  std::map<std::pair<const RunnerProfile*, const RunnerProfile*>, Hostlist> hardware_nodes_;
};

}  // namespace

std::vector<std::string> fold_sorted_hostlists(Hostlist runs) {
  std::ranges::sort(runs, {},
                    [](const NameRun& run) { return std::tie(run.prefix, run.suffix, run.digits, run.first); });
  Hostlist joined;
  for (NameRun& run : runs) append_run(joined, std::move(run));
  return fold_hostlists(joined);
}

void diff_runners(const Fleet& before, const Fleet& after, Budget& budget, FleetDiff& diff) {
  RunnerDiff(before, after, budget).compare_runners(diff);
}

}  // namespace fleetc
