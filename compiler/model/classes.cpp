#include "compiler/model/classes.h"

#include <algorithm>

#include "support/algorithms.h"

namespace fleetc {
namespace {

constexpr std::size_t segment_cost = 2 * cost::step;

// Partition refinement over node segments, which end at every boundary of a pool, label or drain. Segments that no node
// set has separated share a group, and each final group becomes a class.
class Partition {
 public:
  Partition(std::vector<NodeId> boundaries, Budget& budget) : boundaries_(std::move(boundaries)), budget_(budget) {
    boundaries_.insert(boundaries_.begin(), NodeId{0});
    sort_unique(boundaries_);
    groups_.resize(boundaries_.size() - 1);
  }

  std::size_t get_group_count() const { return successors_.size(); }
  NodeRange get_nodes(std::size_t segment) const { return {boundaries_[segment], boundaries_[segment + 1]}; }
  std::uint32_t get_group(std::size_t segment) const { return groups_[segment]; }

  template <class Visit>
  void for_each_segment(std::span<const NodeRange> ranges, Visit&& visit) const {
    for (const NodeRange& range : ranges) {
      auto segment = static_cast<std::size_t>(std::ranges::lower_bound(boundaries_, range.first) - boundaries_.begin());
      for (; boundaries_[segment] < range.last; ++segment) {
        budget_.consume_work(segment_cost);
        visit(segment);
      }
    }
  }

  // Moves the nodes in `ranges` to new groups, one for each group that they leave.
  void split_groups(std::span<const NodeRange> ranges) {
    const auto first_new = static_cast<std::uint32_t>(successors_.size());
    for_each_segment(ranges, [&](std::size_t segment) {
      const std::uint32_t old = groups_[segment];
      if (successors_[old] < first_new) {
        successors_[old] = static_cast<std::uint32_t>(successors_.size());
        successors_.push_back(0);
      }
      groups_[segment] = successors_[old];
    });
  }

 private:
  std::vector<NodeId> boundaries_;
  std::vector<std::uint32_t> groups_;
  std::vector<std::uint32_t> successors_ = {0};
  Budget& budget_;
};

// The sets of nodes that must not share a class with nodes outside them.
std::vector<std::span<const NodeRange>> collect_splitter_sets(const Fleet& fleet,
                                                              const Table<LabelMembers, Label>& members,
                                                              std::vector<NodeRange>& named_by_jobs) {
  const bool has_name_labels = std::ranges::any_of(fleet.pools, &Pool::name_labels);
  for (const Job& job : fleet.jobs) {
    if (!has_name_labels) break;
    for (const auto& label : job.labels) {
      if (const auto node = fleet.nodes.find_ignoring_case(label.value))
        named_by_jobs.push_back({*node, {node->index + 1}});
    }
  }
  // A job that takes its labels from a workflow may name any node.
  const bool has_linked_job = std::ranges::any_of(fleet.jobs, [](const Job& job) { return job.workflow.has_value(); });
  for (const Pool& pool : fleet.pools) {
    if (!has_linked_job || !pool.name_labels || !pool.nodes) continue;
    for (const NodeId node : pool.nodes->value) named_by_jobs.push_back({node, {node.index + 1}});
  }
  std::vector<std::span<const NodeRange>> sets;
  sets.reserve(named_by_jobs.size());
  for (const NodeRange& node : named_by_jobs) sets.emplace_back(&node, 1);
  for (const Pool& pool : fleet.pools) {
    if (pool.nodes) sets.emplace_back(&pool.nodes->value, 1);
  }
  for (const LabelMembers& label : members) {
    if (!label.nodes.empty()) sets.emplace_back(label.nodes);
  }
  for (const Drain& drain : fleet.drains) sets.emplace_back(drain.nodes);
  return sets;
}

void make_classes(Fleet& fleet, const Partition& partition, Budget& budget) {
  std::vector<std::optional<ClassId>> class_of_group(partition.get_group_count());
  fleet.classes.reserve(fleet.pools.size());
  for (const PoolId id : fleet.pools.get_ids()) {
    Pool& pool = fleet.pools[id];
    pool.classes.first = {fleet.classes.size()};
    if (!pool.nodes || pool.nodes->value.empty()) {
      fleet.classes.add_row({id, {}, {}, pool.drain, pool.size()});
    } else {
      partition.for_each_segment({&pool.nodes->value, 1}, [&](std::size_t segment) {
        std::optional<ClassId>& class_id = class_of_group[partition.get_group(segment)];
        if (!class_id) {
          budget.consume_work(cost::name_run, pool.location.span);
          class_id = fleet.classes.add_row({id, {}, {}, std::nullopt, 0});
        }
        RunnerClass& runners = fleet.classes[*class_id];
        runners.nodes.push_back(partition.get_nodes(segment));
        *runners.size += partition.get_nodes(segment).size();
        fleet.segments.push_back({partition.get_nodes(segment), *class_id});
      });
    }
    pool.classes.last = {fleet.classes.size()};
  }
}

void attach_label(Fleet& fleet, LabelId id, const LabelMembers& members, const Partition& partition, Budget& budget) {
  std::vector<ClassId>& carriers = fleet.labels[id].carriers;
  const auto is_pool_label = [&](const Pool& pool) { return !pool.labels.empty() && pool.labels.back().value == id; };
  for (const auto& [pool_id, location] : members.pools) {
    Pool& pool = fleet.pools[pool_id];
    if (is_pool_label(pool)) continue;
    pool.labels.push_back({id, location});
    budget.consume_work(pool.classes.size(), location.span);
    for (const ClassId runners : pool.classes) carriers.push_back(runners);
  }
  partition.for_each_segment(members.nodes, [&](std::size_t segment) {
    const ClassId class_id = fleet.segments[segment].runners;
    RunnerClass& runners = fleet.classes[class_id];
    if (is_pool_label(fleet.pools[runners.pool]) || (!runners.labels.empty() && runners.labels.back() == id)) return;
    runners.labels.push_back(id);
    carriers.push_back(class_id);
  });
  if (!std::ranges::is_sorted(carriers)) std::ranges::sort(carriers);
}

}  // namespace

void build_classes(Fleet& fleet, const Table<LabelMembers, Label>& members, Budget& budget) {
  std::vector<NodeRange> named_by_jobs;
  const auto sets = collect_splitter_sets(fleet, members, named_by_jobs);
  std::vector<NodeId> boundaries;
  for (const auto& set : sets) {
    for (const NodeRange& range : set) boundaries.insert(boundaries.end(), {range.first, range.last});
  }
  Partition partition(std::move(boundaries), budget);
  for (const auto& set : sets) partition.split_groups(set);
  make_classes(fleet, partition, budget);

  for (const DrainId id : fleet.drains.get_ids()) {
    partition.for_each_segment(fleet.drains[id].nodes, [&](std::size_t segment) {
      std::optional<DrainId>& first = fleet.classes[fleet.segments[segment].runners].drain;
      first = first.value_or(id);
    });
  }
  for (RunnerClass& runners : fleet.classes) {
    if (!runners.drain) runners.drain = fleet.pools[runners.pool].drain;
    runners.nodes = normalize_ranges(std::move(runners.nodes));
  }
  for (const LabelId id : fleet.labels.get_ids()) attach_label(fleet, id, members[id], partition, budget);
}

}  // namespace fleetc
