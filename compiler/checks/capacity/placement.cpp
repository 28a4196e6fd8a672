#include "compiler/checks/capacity/placement.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "compiler/checks/capacity/costs.h"

namespace fleetc {
namespace {

// Equal for loads with the same matches. An outage can remove matches from only some of the loads of a route.
using MatchesKey = std::pair<const Route*, std::size_t>;
MatchesKey get_matches_key(const Load& load) { return {load.route, load.serving.size()}; }

}  // namespace

Placement::Placement(const Capacity& capacity, std::span<const Load> loads, Estimate estimate, Budget& budget)
    : capacity_(capacity), estimate_(estimate), budget_(budget), assignment_(budget) {
  for (const Load& load : loads) {
    if (estimate == Estimate::Pessimistic || load.route->non_fleet_match == NonFleetMatch::None) loads_.push_back(load);
  }
  // Sorting by name makes the result and its explanation independent of declaration order.
  std::ranges::sort(loads_, {}, [](const Load& load) -> const std::string& { return load.job->name; });
  add_classes();
  add_quotas();
  std::map<MatchesKey, std::vector<std::uint32_t>> classes_by_matches;
  for (const Load& load : loads_) {
    const auto [entry, is_new] = classes_by_matches.try_emplace(get_matches_key(load));
    std::vector<std::uint32_t>& class_list = entry->second;
    if (is_new) {
      class_list.reserve(load.serving.size());
      for (const Match& match : load.serving) {
        if (estimate == Estimate::Optimistic || match.is_certain())
          class_list.push_back(class_indices_.at(match.runners.index));
      }
      std::ranges::sort(class_list);
    }
    assignment_.add_job(load.copies, class_list);
  }
}

void Placement::add_classes() {
  const Fleet& fleet = capacity_.get_fleet();
  std::set<MatchesKey> seen;
  std::vector<ClassId> ids;
  std::size_t edges = 0;
  for (const Load& load : loads_) {
    edges += load.serving.size();
    if (!seen.insert(get_matches_key(load)).second) continue;
    for (const Match& match : load.serving) {
      if (class_indices_.try_emplace(match.runners.index).second) ids.push_back(match.runners);
    }
  }
  budget_.consume_work(ids.size() * cost::placed_class);
  assignment_.reserve_edges(edges);
  // Classes that use no quota are sorted first, and so are used first.
  std::ranges::sort(ids, {}, [&](ClassId id) {
    return std::tuple(!capacity_.get_memberships(fleet.classes[id].pool, estimate_).empty(),
                      std::string_view(fleet.get_pool(id).name), id);
  });
  for (const ClassId id : ids) {
    classes_.push_back({id, capacity_.get_ceiling(id, estimate_).runners});
    class_indices_[id.index] = assignment_.add_class(classes_.back().available);
  }
}

void Placement::add_quotas() {
  const Fleet& fleet = capacity_.get_fleet();
  std::map<std::pair<std::string_view, QuotaId>, std::vector<Competitor>> by_name;
  for (std::uint32_t runners = 0; runners < classes_.size(); ++runners) {
    for (const auto& [quota, member] : capacity_.get_memberships(fleet.classes[classes_[runners].id].pool, estimate_)) {
      budget_.consume_work(cost::match);
      by_name[{fleet.quotas[quota].name, quota}].push_back({runners, member});
    }
  }
  for (auto& [quota, competitors] : by_name) {
    // The ceiling of a class already enforces a quota that it does not share.
    if (competitors.size() < 2) continue;
    for (const auto& [runners, member] : competitors)
      classes_[runners].memberships.emplace_back(quotas_.size(), member);
    quotas_.push_back({quota.second, Charge(capacity_.get_ledger(quota.second, estimate_)), std::move(competitors)});
  }
}

void Placement::update_capacity(std::uint32_t runners) {
  assignment_.set_capacity(runners, std::min(classes_[runners].available, classes_[runners].allocated));
}

void Placement::limit_runners(std::uint32_t runners, Count available, UndoLog& undo) {
  if (available >= classes_[runners].available) return;
  undo.emplace_back(runners, std::exchange(classes_[runners].available, std::max<Count>(available, 0)));
  update_capacity(runners);
}

void Placement::restore_runners(const UndoLog& undo) {
  for (const auto& step : std::views::reverse(undo)) {
    classes_[step.first].available = step.second;
    update_capacity(step.first);
  }
}

Placement::UndoLog Placement::apply_outage(std::span<const LostRunners> lost) {
  UndoLog undo;
  for (const auto& [id, count] : lost) {
    const auto entry = class_indices_.find(id.index);
    if (entry == class_indices_.end()) continue;
    const Count before = classes_[entry->second].available;
    if (count == Capacity::unbounded || before != Capacity::unbounded)
      limit_runners(entry->second, before - count, undo);
  }
  return undo;
}

void Placement::remove_runners(std::span<const LostRunners> lost) { apply_outage(lost); }

Fit Placement::solve_placement(std::span<const LostRunners> lost, Shortage* shortage) {
  const UndoLog undo = apply_outage(lost);
  Fit fit = Fit::Yes;
  if (!try_allocations(true)) {
    fit = assignment_.count_unassigned() > 0 ? Fit::No : solve_quotas(shortage);
    if (shortage != nullptr && fit == Fit::No && shortage->quotas.empty()) explain_bottleneck(*shortage);
  }
  restore_runners(undo);
  return fit;
}

void Placement::explain_bottleneck(Shortage& shortage) {
  const Assignment::Bottleneck bottleneck = assignment_.find_bottleneck();
  for (const std::uint32_t job : bottleneck.jobs) shortage.jobs.emplace_back(loads_[job].job, loads_[job].route);
  for (const std::uint32_t runners : bottleneck.classes) shortage.runners.push_back(classes_[runners].id);
  shortage.needed = bottleneck.needed;
  shortage.available = bottleneck.available;
  shortage.total_missing = assignment_.count_unassigned();
}

void Placement::explain_quotas(std::span<const std::size_t> quotas, Shortage& shortage) const {
  std::set<ClassId> competing;
  for (const std::size_t quota : quotas) {
    shortage.quotas.push_back(quotas_[quota].id);
    for (const Competitor& competitor : quotas_[quota].competitors) competing.insert(classes_[competitor.runners].id);
  }
  for (const Load& load : loads_) {
    const auto is_competing = [&competing](const Match& match) { return competing.contains(match.runners); };
    if (std::ranges::any_of(load.serving, is_competing)) shortage.jobs.emplace_back(load.job, load.route);
  }
  shortage.runners.assign(competing.begin(), competing.end());
}

}  // namespace fleetc
