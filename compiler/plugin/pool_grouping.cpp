#include "compiler/plugin/pool_grouping.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "fleetc/nodes.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

using Indices = std::vector<std::uint32_t>;

bool is_in_roster(const ImportedRunner& runner) { return !runner.traits.rosters.empty(); }

// Returns `h100-cw` for `h100-cw_03`, and `gpu` for `gpu-3` or `gpu3`.
std::string_view get_name_stem(std::string_view name) {
  std::string_view stem = get_base_name(name);
  if (stem == name) {
    stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    stem = stem.substr(0, stem.find_last_not_of("-. ") + 1);
  }
  return stem.empty() ? name : stem;
}

// Returns `preferred` with each item moved after its `predecessors`. An edge that closes a cycle is ignored.
Indices sort_topologically(const Indices& preferred, const std::vector<Indices>& predecessors) {
  Indices order;
  std::vector<bool> is_visited(predecessors.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> stack;
  const auto visit_item = [&](std::uint32_t item) {
    if (!is_visited[item]) stack.emplace_back(item, 0);
    is_visited[item] = true;
  };
  for (const std::uint32_t start : preferred) {
    for (visit_item(start); !stack.empty();) {
      const std::uint32_t item = stack.back().first;
      if (const std::size_t next = stack.back().second++; next < predecessors[item].size()) {
        visit_item(predecessors[item][next]);
      } else {
        order.push_back(item);
        stack.pop_back();
      }
    }
  }
  return order;
}

class RunnerGrouper {
 public:
  explicit RunnerGrouper(ImportedFleet& imported) : imported_(imported), pool_indices_(imported.runners.size()) {}

  void group_into_pools() && {
    create_pools();
    order_runners();
    const Indices pool_order = order_pools();
    assign_labels(pool_order);
    auto pools = transform_to_vector(pool_order, [this](std::uint32_t pool) { return std::move(pools_[pool]); });
    std::ranges::move(imported_.pools, std::back_inserter(pools));
    imported_.pools = std::move(pools);
  }

 private:
  // Returns the labels of each runner that has a unique name stem and is in no roster. Those are grouped by label.
  Table<std::vector<Id<ImportedLabel>>, ImportedRunner> collect_singleton_labels() const {
    Table<std::vector<Id<ImportedLabel>>, ImportedRunner> labels(imported_.runners.size());
    if (std::ranges::all_of(imported_.runners, is_in_roster)) return labels;
    std::unordered_map<std::string_view, std::size_t> stem_counts;
    for (const ImportedRunner& runner : imported_.runners) ++stem_counts[get_name_stem(runner.name)];
    for (const Id<ImportedLabel> label : imported_.labels.get_ids()) {
      for (const Id<ImportedRunner> member : imported_.labels[label].members) {
        const ImportedRunner& runner = imported_.runners[member];
        if (!is_in_roster(runner) && stem_counts[get_name_stem(runner.name)] == 1) labels[member].push_back(label);
      }
    }
    return labels;
  }

  void create_pools() {
    const auto singleton_labels = collect_singleton_labels();
    using GroupKey = std::tuple<std::string_view, const RunnerTraits&, const std::vector<Id<ImportedLabel>>&>;
    std::map<GroupKey, std::uint32_t> pools;
    auto pool = pools.end();
    for (const Id<ImportedRunner> id : imported_.runners.get_ids()) {
      const ImportedRunner& runner = imported_.runners[id];
      const std::vector<Id<ImportedLabel>>& labels = singleton_labels[id];
      const std::string_view name = labels.empty() ? get_name_stem(runner.name) : imported_.labels[labels.front()].name;
      // Most runners share the pool of the previous runner, which the hint finds in constant time.
      pool = pools.try_emplace(pool, {name, runner.traits, labels}, pools_.size());
      if (pool->second == pools_.size()) {
        pools_.push_back({.name = {std::string(name), runner.span}, .default_labels = runner.traits.default_labels});
        if (runner.traits.os) pools_.back().os = {*runner.traits.os, runner.span};
        if (runner.traits.arch) pools_.back().arch = {*runner.traits.arch, runner.span};
      }
      pool_indices_[id] = pool->second;
      pools_[pool->second].runners.push_back(id);
    }
  }

  // Sorts by number, unless a roster has another order.
  void order_runners() {
    Indices by_number;
    for (ImportedPool& pool : pools_) {
      std::vector<std::pair<NameRun, std::uint32_t>> names;
      names.reserve(pool.runners.size());
      for (const Id<ImportedRunner> id : pool.runners)
        names.emplace_back(NameRun::parse_name(imported_.runners[id].name), id.index);
      std::ranges::sort(names, {}, [](const auto& name) {
        return std::tie(name.first.prefix, name.first.suffix, name.first.first, name.second);
      });
      for (const auto& name : names) by_number.push_back(name.second);
      pool.runners.clear();
    }

    std::vector<Indices> predecessors(imported_.runners.size());
    std::vector<std::pair<const ImportedLabel*, std::uint32_t>> last_of_pool(pools_.size());
    for (const ImportedLabel& label : imported_.labels) {
      for (const Id<ImportedRunner> member : get_ordered_members(label)) {
        const auto [last_label, last] = std::exchange(last_of_pool[pool_indices_[member]], {&label, member.index});
        Indices& earlier = predecessors[member.index];
        if (last_label == &label && (earlier.empty() || earlier.back() != last)) earlier.push_back(last);
      }
    }
    for (const std::uint32_t runner : sort_topologically(by_number, predecessors))
      pools_[pool_indices_[{runner}]].runners.push_back({runner});
  }

  // A label whose members alternate between pools cannot keep its order, so it adds no constraint.
  Indices order_pools() const {
    std::vector<Indices> predecessors(pools_.size());
    for (const ImportedLabel& label : imported_.labels) {
      Indices visited;
      for (const Id<ImportedRunner> member : get_ordered_members(label)) {
        if (visited.empty() || visited.back() != pool_indices_[member]) visited.push_back(pool_indices_[member]);
      }
      Indices distinct = visited;
      sort_unique(distinct);
      if (distinct.size() < visited.size()) continue;
      for (std::size_t i = 1; i < visited.size(); ++i) predecessors[visited[i]].push_back(visited[i - 1]);
    }
    Indices initial_order(pools_.size());
    std::ranges::iota(initial_order, 0);
    return sort_topologically(initial_order, predecessors);
  }

  // Returns the members that a roster lists, whose order matters. They precede the others in `label.members`.
  std::span<const Id<ImportedRunner>> get_ordered_members(const ImportedLabel& label) const {
    if (!label.in_roster) return {};
    return {label.members.begin(), std::ranges::partition_point(label.members, [this](Id<ImportedRunner> member) {
              return is_in_roster(imported_.runners[member]);
            })};
  }

  // Adds each label to the pools whose runners all carry it, and stores its other members in `subset`.
  void assign_labels(const Indices& pool_order) {
    Table<std::uint32_t, ImportedRunner> rank(imported_.runners.size());
    std::uint32_t next_rank = 0;
    for (const std::uint32_t pool : pool_order) {
      for (const Id<ImportedRunner> runner : pools_[pool].runners) rank[runner] = next_rank++;
    }
    const auto get_rank = [&](Id<ImportedRunner> member) { return rank[member]; };
    for (ImportedLabel& label : imported_.labels) {
      std::vector<Id<ImportedRunner>> members = label.members;
      if (!std::ranges::is_sorted(members, {}, get_rank)) std::ranges::sort(members, {}, get_rank);
      for (auto first = members.begin(); first != members.end();) {
        const std::uint32_t pool = pool_indices_[*first];
        const auto last = std::find_if(first, members.end(),
                                       [&](Id<ImportedRunner> member) { return pool_indices_[member] != pool; });
        if (last - first == std::ssize(pools_[pool].runners)) {
          pools_[pool].labels.push_back({std::string(label.name), label.span});
        } else {
          label.subset.insert(label.subset.end(), first, last);
        }
        first = last;
      }
    }
  }

  ImportedFleet& imported_;
  Table<std::uint32_t, ImportedRunner> pool_indices_;
  std::vector<ImportedPool> pools_;
};

// It is unknown which definition is in effect, so `first` gets the lower maximum.
void merge_duplicate_set(const ImportedPool& duplicate, ImportedPool& first, Diagnostics& diagnostics) {
  const auto& [name, location] = duplicate.name;
  diagnostics
      .add_diagnostic(Code::Duplicate, location, name,
                      fmt::format("scale set {} is defined twice, and counts once", quote_code(name)))
      .add_note("it is also defined here", first.name.location.span)
      .set_help(duplicate.serves
                    ? "GitHub takes both for one set; rename one, put it in another group, or do not read it"
                    : "if these values override the others, give those as `base`; otherwise state `githubConfigUrl`")
      .severity = Severity::Warning;
  if (first.containers && get_optional_value(duplicate.containers) != first.containers->value) first.containers.reset();
  if (!duplicate.max || std::ranges::contains(first.unknown, std::string_view("max"), &UnknownField::field)) return;
  if (!first.max || duplicate.max->value < first.max->value) first.max = duplicate.max;
  if (first.min && first.min->value > first.max->value) first.min = duplicate.min;
}

}  // namespace

void group_runners(ImportedFleet& imported) { RunnerGrouper(imported).group_into_pools(); }

void make_names_unique(std::span<std::string* const> names) {
  std::unordered_map<std::string, std::size_t> use_counts;
  for (std::string* name : names) {
    if (trim_whitespace(*name).empty()) *name = "unnamed";
    std::ranges::replace_if(*name, [](char c) { return c == '*' || c == '?'; }, '-');
    use_counts.try_emplace(*name);
  }
  for (std::string* name : names) {
    std::size_t& count = use_counts[*name];
    if (++count == 1) continue;
    while (!use_counts.try_emplace(fmt::format("{}-{}", *name, count)).second) ++count;
    *name = fmt::format("{}-{}", *name, count);
  }
}

std::set<const ImportedPool*> assign_pool_names(std::span<ImportedPool* const> pools, Diagnostics& diagnostics) {
  std::set<const ImportedPool*> duplicates;
  std::unordered_map<std::string, ImportedPool*> by_key;
  // A definition without a URL, such as an overlay, belongs to a set of its name. It may omit the group too.
  for (const bool has_url : {true, false}) {
    for (ImportedPool* pool : pools) {
      if (pool->registration.empty() || pool->serves.has_value() != has_url) continue;
      const std::string name_key = fold_case(pool->name.value);
      const std::string group_key = name_key + '\n' + fold_case(get_optional_value(pool->group).value_or("default"));
      const auto first = by_key.find(has_url ? pool->registration : pool->group ? group_key : name_key);
      if (first != by_key.end()) {
        merge_duplicate_set(*pool, *first->second, diagnostics);
        duplicates.insert(pool);
      } else {
        by_key.insert({{pool->registration, pool}, {group_key, pool}, {name_key, pool}});
      }
    }
  }
  std::vector<std::string*> names;
  for (ImportedPool* pool : pools) {
    if (!duplicates.contains(pool)) names.push_back(&pool->name.value);
  }
  make_names_unique(names);
  return duplicates;
}

}  // namespace fleetc
