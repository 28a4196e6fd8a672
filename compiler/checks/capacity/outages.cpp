#include "compiler/checks/capacity/outages.h"

#include <algorithm>
#include <map>

#include "compiler/checks/capacity/costs.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The loads that a class serves, each with whether the match is certain. Classes with equal lists are equivalent.
using ServedLoads = std::vector<std::pair<std::size_t, bool>>;
using ClassLoads = std::map<ClassId, ServedLoads>;

// Pods of a pool with several machines have a different slice on each. The smallest puts most runners on one machine.
const Pool& get_densest_variant(const Pool& pool) {
  return *std::ranges::min_element(pool.get_variants(), {}, [](const Pool& variant) { return variant.slice.value; });
}

// Enumerates the combinations of runners that one machine may host.
class MachineMixes {
 public:
  MachineMixes(const Fleet& fleet, const ClassLoads& classes, Budget& budget) : fleet_(fleet), budget_(budget) {
    std::map<std::pair<Fraction, ServedLoads>, std::size_t> indices;
    for (const auto& [id, loads] : classes) {
      const Fraction slice = get_densest_variant(fleet.get_pool(id)).slice.value;
      const std::size_t index = indices.try_emplace({slice, loads}, groups_.size()).first->second;
      if (index == groups_.size()) groups_.push_back({slice});
      groups_[index].classes.push_back(id);
      groups_[index].size += fleet.classes[id].size.value_or(limits::count);
      has_equal_slices_ &= slice == groups_.front().slice;
    }
  }

  // Returns nullopt if enumeration takes more than about `max_tries` steps.
  std::optional<std::vector<std::vector<LostRunners>>> list_mixes(std::size_t max_tries) {
    tries_left_ = max_tries + groups_.size();
    return extend_mix(0, 1) ? std::optional(std::move(mixes_)) : std::nullopt;
  }

 private:
  // Runners with the same slice that serve the same loads.
  struct Group {
    Fraction slice;
    std::vector<ClassId> classes = {};
    Count size = 0;
    bool is_used = false;
  };

  // Adds runners of further groups until none fits. If all slices are equal, each lost runner of a group has the same
  // effect, so only mixes of whole groups and at most one partial group can be the worst case.
  bool extend_mix(std::size_t first, Fraction free_share) {
    if (tries_left_-- == 0) return false;
    const bool is_full = has_equal_slices_ && free_share < groups_.front().slice;
    budget_.consume_work(cost::outage + lost_.size() + (is_full ? 0 : groups_.size()));
    const std::size_t lost_before = lost_.size();
    bool has_space = false;
    for (std::size_t i = 0; i < groups_.size() && !is_full; ++i) {
      Group& group = groups_[i];
      if (group.is_used || group.slice > free_share) continue;
      has_space = true;
      const Count max_count = std::min(group.size, (free_share / group.slice).floor());
      if (i < first && (!has_equal_slices_ || max_count == group.size)) continue;
      group.is_used = true;
      for (Count count = max_count; count >= (has_equal_slices_ ? max_count : 1); --count) {
        add_runners(group, count);
        if (!extend_mix(i + 1, free_share - group.slice * count)) return false;
        lost_.resize(lost_before);
      }
      group.is_used = false;
    }
    if (!has_space) mixes_.push_back(lost_);
    return true;
  }

  void add_runners(const Group& group, Count count) {
    for (auto id = group.classes.begin(); count > 0; ++id) {
      lost_.push_back({*id, std::min(count, fleet_.classes[*id].size.value_or(count))});
      count -= lost_.back().count;
    }
  }

  const Fleet& fleet_;
  Budget& budget_;
  std::vector<Group> groups_;
  bool has_equal_slices_ = true;
  std::vector<LostRunners> lost_;
  std::vector<std::vector<LostRunners>> mixes_;
  std::size_t tries_left_ = 0;
};

std::vector<LostRunners> list_all_runners(const ClassLoads& classes) {
  return transform_to_vector(classes, [](const auto& entry) { return LostRunners{entry.first}; });
}

// A failed machine removes one slot, since it may host the runner process, and one of the scheduler's hosts.
void add_scheduler_host_outages(const Fleet& fleet, std::span<const Load> loads, PoolId id, const ClassLoads& classes,
                                Outages& outages) {
  const std::optional<Count> hosts = get_optional_value(fleet.pools[id].hosts);
  bool blocks_some = false;
  bool blocks_all = true;
  for (const auto& [runners, served] : classes) {
    for (const auto& [load, certain] : served) {
      const bool is_blocked = hosts && get_required_hosts(*loads[load].job) >= *hosts;
      blocks_some |= is_blocked;
      blocks_all &= is_blocked;
    }
  }
  const std::optional<Count> left = blocks_some ? std::optional(std::max<Count>(*hosts - 1, 0)) : std::nullopt;
  if (blocks_all) return outages.all.push_back({id, std::nullopt, list_all_runners(classes), left});
  for (const auto& entry : classes) outages.all.push_back({id, std::nullopt, {{entry.first, 1}}, left});
  if (!hosts) outages.all.push_back({id, std::nullopt, list_all_runners(classes), std::nullopt, UnknownFact::Hosts});
}

void add_machine_outages(const Fleet& fleet, PoolId id, const ClassLoads& classes, Outages& outages, Budget& budget) {
  constexpr std::size_t max_tries = 2000;
  if (auto mixes = MachineMixes(fleet, classes, budget).list_mixes(max_tries)) {
    for (std::vector<LostRunners>& lost : *mixes) outages.all.push_back({id, std::nullopt, std::move(lost)});
    return;
  }
  // Single-class mixes can still prove a failure.
  outages.complete = false;
  for (const auto& entry : classes) {
    const Count size = fleet.classes[entry.first].size.value_or(limits::count);
    outages.all.push_back(
        {id,
         std::nullopt,
         {{entry.first, std::min(size, count_runners_per_machine(get_densest_variant(fleet.pools[id])))}}});
  }
}

void add_shared_machine_outages(const Fleet& fleet, const ClassLoads& classes, Outages& outages, Budget& budget) {
  const PoolId id = fleet.classes[classes.begin()->first].pool;
  if (id == fleet.classes[classes.rbegin()->first].pool) return;
  constexpr std::size_t max_tries = 200;
  auto mixes = MachineMixes(fleet, classes, budget).list_mixes(max_tries);
  if (!mixes) {
    // Upper bound: a full machine of runners from every class.
    std::vector<LostRunners>& lost = mixes.emplace(1).front();
    for (const auto& entry : classes)
      lost.push_back({entry.first, count_runners_per_machine(get_densest_variant(fleet.get_pool(entry.first)))});
  }
  for (std::vector<LostRunners>& lost : *mixes)
    outages.all.push_back({id, std::nullopt, std::move(lost), std::nullopt, UnknownFact::SharedMachine});
}

// Nodes with the same `host` and site fail together, regardless of their pools and slices.
void add_named_host_outages(const Fleet& fleet, const std::unordered_map<std::uint32_t, ServedLoads>& served,
                            Outages& outages, Budget& budget) {
  std::map<std::pair<std::string_view, std::optional<SiteId>>, std::map<ClassId, Count>> hosts;
  for (const NodeNote& note : fleet.node_notes) {
    if (note.host.empty()) continue;
    fleet.for_each_segment(note.nodes, [&](ClassId runners, NodeRange nodes) {
      budget.consume_work(cost::step);
      if (served.contains(runners.index))
        hosts[{note.host, get_optional_value(fleet.get_pool(runners).site)}][runners] += nodes.size();
    });
  }
  for (const auto& [host, counts] : hosts) {
    // Outages of a single runner are already listed.
    if (counts.size() == 1 && counts.begin()->second == 1) continue;
    Outage outage{fleet.classes[counts.begin()->first].pool, std::nullopt, {}};
    outage.host = host.first;
    for (const auto& [runners, count] : counts) outage.lost.push_back({runners, count});
    outages.all.push_back(std::move(outage));
  }
}

}  // namespace

DomainMembership find_domain_membership(const Fleet& fleet, PoolId id, FailureDomain domain) {
  const Pool& pool = fleet.pools[id];
  if (domain == FailureDomain::Pool) return {id};
  if (domain == FailureDomain::Spot) {
    if (get_optional_value(pool.market) == Market::Spot) return {std::monostate()};
    return {std::nullopt, pool.market.has_value()};
  }
  if (domain == FailureDomain::Cloud && !get_cloud(fleet, pool).empty()) return {fold_case(get_cloud(fleet, pool))};
  if (pool.site) return {pool.site->value, domain == FailureDomain::Site};
  return {id, false};
}

Outages list_outages(const Fleet& fleet, std::span<const Load> loads, FailureDomain domain, Budget& budget) {
  std::unordered_map<std::uint32_t, ServedLoads> served;
  for (std::size_t i = 0; i < loads.size(); ++i) {
    budget.consume_work(loads[i].serving.size() * cost::match);
    for (const Match& match : loads[i].serving) {
      ServedLoads& class_loads = served[match.runners.index];
      if (domain == FailureDomain::Node) class_loads.emplace_back(i, match.is_certain());
    }
  }
  std::map<std::string_view, ClassLoads> by_pool;
  for (auto& [index, class_loads] : served) by_pool[fleet.get_pool({index}).name][{index}] = std::move(class_loads);
  budget.consume_work(served.size() * cost::outage);

  Outages outages;
  std::map<DomainMembership::Key, std::size_t> outage_indices;
  std::map<std::pair<MachineId, std::optional<SiteId>>, ClassLoads> may_share;
  for (auto& [name, classes] : by_pool) {
    const PoolId id = fleet.classes[classes.begin()->first].pool;
    const Pool& pool = fleet.pools[id];
    if (domain == FailureDomain::Node && pool.slots) {
      add_scheduler_host_outages(fleet, loads, id, classes, outages);
    } else if (domain == FailureDomain::Node) {
      add_machine_outages(fleet, id, classes, outages, budget);
      for (const Pool& variant : pool.get_variants()) {
        if (variant.machine && !pool.hosts && variant.slice.value < 1)
          may_share[{variant.machine->value, get_optional_value(pool.site)}].insert_range(classes);
      }
    } else {
      const auto [key, is_known] = find_domain_membership(fleet, id, domain);
      if (!is_known) outages.in_unknown_domain.append_range(list_all_runners(classes));
      if (!key) continue;
      const auto [entry, is_new] = outage_indices.try_emplace(*key, outages.all.size());
      Outage& outage = is_new ? outages.all.emplace_back(id) : outages.all[entry->second];
      if (std::holds_alternative<SiteId>(*key)) outage.site = pool.site->value;
      if (is_new && domain == FailureDomain::Cloud) outage.cloud = get_cloud(fleet, pool);
      outage.lost.append_range(list_all_runners(classes));
    }
  }
  if (domain == FailureDomain::Node) add_named_host_outages(fleet, served, outages, budget);
  for (const auto& [machines, classes] : may_share) add_shared_machine_outages(fleet, classes, outages, budget);
  return outages;
}

}  // namespace fleetc
