#include "compiler/analysis/replay/partitions.h"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "support/algorithms.h"

namespace fleetc {
namespace {

using IndexList = std::vector<std::uint32_t>;

template <class T>
std::uint32_t get_next_index(const std::vector<T>& items) {
  return static_cast<std::uint32_t>(items.size());
}

class PartitionBuilder {
 public:
  PartitionBuilder(const Destinations& destinations, const Capacity& capacity, Budget& budget)
      : destinations_(destinations),
        capacity_(capacity),
        fleet_(capacity.get_fleet()),
        budget_(budget),
        sets_of_class_(fleet_.classes.size()),
        partition_of_pool_(fleet_.pools.size()),
        growable_set_(fleet_.pools.size()) {
    for (const Destination& destination : destinations.all) {
      for (const Match& match : collect_matches(destination)) {
        if (match.only_node) named_nodes_.insert(*match.only_node);
      }
    }
    add_pools();
  }

  std::vector<Partition> build_partitions(const History& history) && {
    struct QueueAddress {
      std::uint32_t partition;
      std::uint32_t queue;
    };
    Table<std::optional<QueueAddress>, Destination> addresses(destinations_.all.size());
    std::vector<std::size_t> jobs(partitions_.size());
    for (const Id<Destination> id : destinations_.all.get_ids()) {
      const std::vector<Match> matches = collect_matches(destinations_.all[id]);
      if (matches.empty()) continue;
      const std::uint32_t partition = partition_of_pool_[fleet_.classes[matches.front().runners].pool];
      addresses[id] = {partition, get_or_add_queue(partition, matches)};
      jobs[partition] += static_cast<std::size_t>(destinations_.all[id].jobs);
    }
    for (std::size_t partition = 0; partition < partitions_.size(); ++partition)
      partitions_[partition].jobs.reserve(jobs[partition]);
    std::uint32_t job_index = 0;
    for (const RecordedJob& job : history.jobs) {
      if (const std::optional<QueueAddress>& address = addresses[destinations_.by_origin[job.origin]])
        partitions_[address->partition].jobs.push_back({job.created, job.get_run_time(), address->queue, job_index});
      ++job_index;
    }
    return std::move(partitions_);
  }

 private:
  bool is_excluded(ClassId id) const { return fleet_.classes[id].drain || fleet_.classes[id].is_outside_reservation; }

  std::vector<Match> collect_matches(const Destination& destination) const {
    if (destination.jobs == 0 ||
        (destination.source != RunnerSource::Fleet && destination.source != RunnerSource::None))
      return {};
    std::vector<Match> matches = destination.route->serving;
    for (const Match& match : destination.route->out_of_service) {
      if (!is_excluded(match.runners)) matches.push_back(match);
    }
    budget_.consume_work(matches.size() * cost::step);
    return matches;
  }

  // The elements are the pools, and after those the quotas.
  boost::disjoint_sets_with_storage<> compute_components() const {
    boost::disjoint_sets_with_storage<> components(fleet_.pools.size() + fleet_.quotas.size());
    std::map<LabelSetId, std::size_t> first_pools;
    for (const Destination& destination : destinations_.all) {
      for (const Match& match : collect_matches(destination)) {
        const std::size_t pool = fleet_.classes[match.runners].pool.index;
        components.union_set(first_pools.try_emplace(destination.label_set, pool).first->second, pool);
      }
    }
    for (const PoolId pool : fleet_.pools.get_ids()) {
      for (const auto& [quota, member] : capacity_.get_memberships(pool, Estimate::Optimistic))
        components.union_set(std::size_t{pool.index}, std::size_t{fleet_.pools.size()} + quota.index);
    }
    return components;
  }

  void add_pools() {
    boost::disjoint_sets_with_storage<> components = compute_components();
    std::map<std::size_t, std::uint32_t> partition_indices;
    for (const PoolId id : fleet_.pools.get_ids()) {
      const Pool& pool = fleet_.pools[id];
      bool all_excluded = true;
      for (const ClassId runners : pool.classes) all_excluded &= is_excluded(runners);
      if (all_excluded) continue;
      const auto [entry, is_new] =
          partition_indices.try_emplace(components.find_set(std::size_t{id.index}), get_next_index(partitions_));
      Partition& partition = is_new ? partitions_.emplace_back() : partitions_[entry->second];
      partition_of_pool_[id] = entry->second;
      if (pool.nodes) add_nodes(partition, pool.nodes->value);
      growable_set_[id] = get_next_index(partition.sets);
      const Count size = pool.nodes ? 0 : capacity_.get_ceiling(pool.classes.first, Estimate::Optimistic).runners;
      partition.sets.push_back({get_next_index(partition.pools), size, true});
      partition.pools.push_back(id);
    }
  }

  // A node that a job requests by name forms its own set.
  void add_nodes(Partition& partition, NodeRange nodes) {
    std::optional<ClassId> extendable;
    for (NodeId node = nodes.first; node < nodes.last;) {
      const Fleet::Segment& segment = fleet_.find_segment(node);
      const auto named = named_nodes_.lower_bound(node);
      const bool is_named = named != named_nodes_.end() && *named == node;
      NodeId last = named == named_nodes_.end() ? segment.nodes.last : std::min(*named, segment.nodes.last);
      if (is_named) last = {node.index + 1};
      if (!fleet_.classes[segment.runners].drain) {
        if (is_named) set_of_node_[node] = get_next_index(partition.sets);
        if (is_named || extendable != segment.runners) {
          sets_of_class_[segment.runners].push_back(get_next_index(partition.sets));
          partition.sets.push_back({get_next_index(partition.pools)});
        }
        partition.sets.back().size += last.index - node.index;
        extendable = is_named ? std::nullopt : std::optional(segment.runners);
      }
      node = last;
    }
  }

  std::uint32_t get_or_add_queue(std::uint32_t partition_index, std::span<const Match> matches) {
    IndexList sets;
    for (const Match& match : matches) {
      if (match.only_node) {
        sets.push_back(set_of_node_.at(*match.only_node));
        continue;
      }
      sets.append_range(sets_of_class_[match.runners]);
      sets.push_back(growable_set_[fleet_.classes[match.runners].pool]);
    }
    budget_.consume_work(sets.size() * cost::match);
    sort_unique(sets);
    Partition& partition = partitions_[partition_index];
    const auto [entry, is_new] = queue_indices_.try_emplace({partition_index, sets}, get_next_index(partition.queues));
    if (!is_new) return entry->second;
    for (const std::uint32_t set : sets) partition.sets[set].queues.push_back(entry->second);
    partition.queues.push_back(std::move(sets));
    return entry->second;
  }

  const Destinations& destinations_;
  const Capacity& capacity_;
  const Fleet& fleet_;
  Budget& budget_;
  std::vector<Partition> partitions_;
  std::set<NodeId> named_nodes_;
  std::map<NodeId, std::uint32_t> set_of_node_;
  Table<IndexList, RunnerClass> sets_of_class_;
  Table<std::uint32_t, Pool> partition_of_pool_;
  Table<std::uint32_t, Pool> growable_set_;
  std::map<std::pair<std::uint32_t, IndexList>, std::uint32_t> queue_indices_;
};

}  // namespace

std::vector<Partition> partition_replay(const History& history, const Destinations& destinations,
                                        const Capacity& capacity, Budget& budget) {
  return PartitionBuilder(destinations, capacity, budget).build_partitions(history);
}

}  // namespace fleetc
