// The part of Placement that fits a flow into the quotas. It tries cheap tests for either result before it searches.
#include <algorithm>
#include <numeric>

#include "compiler/checks/capacity/costs.h"
#include "compiler/checks/capacity/placement.h"

namespace fleetc {
namespace {

// The search stops when only this much work budget remains, so that a hard packing problem is reported as `not-checked`
// and not as an error.
constexpr std::size_t search_reserve = limits::work / 4;
constexpr std::size_t max_search_depth = 1000;

}  // namespace

// Returns the limits that the current flow exceeds. Only the quotas of classes whose usage changed are recomputed.
const std::set<Placement::Limit>& Placement::update_exceeded_limits() {
  for (const std::uint32_t changed : assignment_.take_changed_classes()) {
    ClassState& runners = classes_[changed];
    const Count delta = assignment_.get_usage(changed) - std::exchange(runners.charged, assignment_.get_usage(changed));
    if (delta == 0) continue;
    budget_.consume_work(runners.memberships.size() * cost::quota_charge);
    for (const auto& [quota, member] : runners.memberships) {
      quotas_[quota].charge.start_runners(member, delta);
      for (const Resource resource : all_resources) {
        exceeded_.erase({quota, resource});
        if (quotas_[quota].charge.exceeds_limit(resource)) exceeded_.insert({quota, resource});
      }
    }
  }
  return exceeded_;
}

// Divides each exceeded quota among its classes: each in order is allocated its current usage, or the remainder. The
// displaced copies are then reassigned. On success the allocations persist for the next call. On failure they are
// removed, and the flow is maximized without them.
bool Placement::try_allocations(bool large_first) {
  while (assignment_.assign_all()) {
    if (update_exceeded_limits().empty()) return true;
    if (budget_.get_remaining_work() < search_reserve) break;
    for (const Limit& limit : exceeded_) {
      Charge charge(quotas_[limit.quota].charge.get_ledger());
      std::vector<Competitor> competitors = quotas_[limit.quota].competitors;
      std::ranges::stable_sort(competitors, {}, [&](const Competitor& competitor) {
        return charge.get_ledger().get_slice(competitor.member) * (large_first ? -1 : 1);
      });
      budget_.consume_work(competitors.size() * cost::quota_room);
      for (const auto& [runners, member] : competitors) {
        if (classes_[runners].allocated == Capacity::unbounded) allocated_.push_back(runners);
        classes_[runners].allocated = charge.compute_headroom(member, assignment_.get_usage(runners));
        charge.start_runners(member, classes_[runners].allocated);
        update_capacity(runners);
      }
    }
    if (assignment_.count_unassigned() == 0) break;
  }
  if (allocated_.empty()) return false;
  for (const std::uint32_t runners : std::exchange(allocated_, {})) {
    classes_[runners].allocated = Capacity::unbounded;
    update_capacity(runners);
  }
  assignment_.assign_all();
  return false;
}

Fit Placement::solve_quotas(Shortage* shortage) {
  if (update_exceeded_limits().empty()) return Fit::Yes;
  if (budget_.get_remaining_work() < search_reserve) return Fit::Undecided;
  if (try_allocations(true) || try_allocations(false)) return Fit::Yes;
  for (const bool counts_unused : {false, true}) {
    if (prove_infeasible(counts_unused, shortage)) return Fit::No;
    // The failed proof leaves a flow with low quota usage, which is a good starting point.
    if (try_allocations(true)) return Fit::Yes;
  }

  contested_.clear();
  const std::size_t work_before = budget_.get_remaining_work();
  search_floor_ = std::max(search_reserve, work_before - std::min(work_before, search_work_left_));
  const Fit fit = search_placements(0);
  search_work_left_ -= std::min(search_work_left_, work_before - budget_.get_remaining_work());
  if (fit == Fit::No && shortage != nullptr)
    explain_quotas(std::vector(contested_.begin(), contested_.end()), *shortage);
  return fit;
}

// Searches for quotas whose limit is below the minimum charge of the jobs. Each exceeded limit is tested alone, then
// combined with the earlier ones on the same resource. Each test changes the flow, which may exceed other limits.
bool Placement::prove_infeasible(bool counts_unused, Shortage* shortage) {
  std::set<Limit> tried;
  PerResource<std::vector<std::size_t>> by_resource;
  const auto proves_excess = [&](std::span<const std::size_t> quotas, Resource resource) {
    Count total_limit = 0;
    for (const std::size_t quota : quotas)
      total_limit =
          add_checked(total_limit, get_limit(quotas_[quota].charge.get_ledger().get_quota(), resource)->value);
    const Fraction min_charge = compute_min_charge(quotas, resource, counts_unused);
    if (min_charge > total_limit && shortage != nullptr) {
      explain_quotas(quotas, *shortage);
      shortage->excess = {resource, min_charge, total_limit};
    }
    return min_charge > total_limit;
  };
  for (bool found_new = true; found_new;) {
    found_new = false;
    for (const Limit& limit : std::set(update_exceeded_limits())) {
      if (budget_.get_remaining_work() < search_reserve || !tried.insert(limit).second) continue;
      found_new = true;
      by_resource[limit.resource].push_back(limit.quota);
      if (proves_excess({&limit.quota, 1}, limit.resource)) return true;
    }
    for (const Resource resource : all_resources) {
      if (found_new && by_resource[resource].size() > 1 && proves_excess(by_resource[resource], resource)) return true;
    }
  }
  return false;
}

// Returns a lower bound on the total charge of any flow to `quotas`. A runner is charged its slice, plus the space that
// it leaves empty if `counts_unused` is true. The classes are disabled, then re-enabled cheapest first. This yields the
// minimum-cost flow, because augmenting never reduces the usage of a class.
Fraction Placement::compute_min_charge(std::span<const std::size_t> quotas, Resource resource, bool counts_unused) {
  std::map<std::uint32_t, Fraction> charges;  // The charge per runner of each class.
  Fraction on_shared_lines;                   // Lines where runners may share the machines of fixed pools.
  Fraction on_other_lines;
  Count step = 0;  // If it is not 0, every sum of whole machines is a multiple of it.
  bool machines_are_whole = true;
  update_exceeded_limits();
  for (const std::size_t quota : quotas) {
    const Charge& usage = quotas_[quota].charge;
    const QuotaLedger& ledger = usage.get_ledger();
    budget_.consume_work(quotas_[quota].competitors.size() * cost::quota_charge);
    on_other_lines += ledger.get_fixed_charge(resource);
    std::map<std::size_t, std::vector<Fraction>> shares_by_line;
    for (const auto& [runners, member] : quotas_[quota].competitors) {
      const auto& [pool, line_index, slice] = ledger.get_members()[member];
      const QuotaLedger::Line& line = ledger.get_lines()[line_index];
      const Fraction per_machine = ledger.get_per_machine(line_index, resource);
      if (per_machine == 0 || line.hosts) continue;
      std::vector<Fraction>& shares = shares_by_line[line_index];
      if (shares.empty()) {
        shares = counts_unused ? ledger.get_packer().compute_shares(line.slices, usage.get_runners(line_index))
                               : line.slices.to_fractions();
        on_other_lines = on_other_lines - per_machine * ledger.select_bound(line.fixed_machines);
        for (std::size_t i = 0; i < shares.size(); ++i)
          on_shared_lines += per_machine * shares[i] * line.fixed_runners[i];
        machines_are_whole &= per_machine.is_integer();
        step = std::gcd(step, per_machine.get_numerator());
      }
      charges[runners] += per_machine * shares[slice];
    }
  }
  std::map<Fraction, UndoLog> by_charge;
  for (const auto& [runners, charge] : charges) limit_runners(runners, 0, by_charge[charge]);
  assignment_.assign_all();
  for (const auto& [charge, closed] : by_charge) {
    const Count missing = assignment_.count_unassigned();
    restore_runners(closed);
    assignment_.assign_all();
    on_shared_lines += charge * (missing - assignment_.count_unassigned());
  }
  if (machines_are_whole && step > 0) on_shared_lines = Fraction((on_shared_lines / step).ceil()) * step;
  return on_other_lines + on_shared_lines;
}

// Branches on the class with the largest charge to an exceeded quota: either that class gets fewer runners, or it keeps
// them and the others get fewer.
Fit Placement::search_placements(std::size_t depth) {
  if (!assignment_.assign_all()) return Fit::No;
  if (update_exceeded_limits().empty()) return Fit::Yes;
  const Limit limit = *exceeded_.begin();
  if (depth > max_search_depth || budget_.get_remaining_work() < search_floor_) return Fit::Undecided;
  contested_.insert(limit.quota);

  SharedQuota& quota = quotas_[limit.quota];
  const QuotaLedger& ledger = quota.charge.get_ledger();
  const auto compute_unreserved_charge = [&](const Competitor& competitor) {
    const std::size_t line = ledger.get_members()[competitor.member].line;
    const Count reserved = classes_[competitor.runners].reserved;
    const Count unreserved = std::max<Count>(assignment_.get_usage(competitor.runners) - reserved, 0);
    const Count hosts = unreserved > 0 && reserved == 0 ? ledger.get_lines()[line].hosts.value_or(0) : 0;
    return (ledger.get_slice(competitor.member) * unreserved + hosts) * ledger.get_per_machine(line, limit.resource);
  };
  budget_.consume_work(quota.competitors.size() * cost::match);
  const Competitor largest = *std::ranges::max_element(quota.competitors, {}, compute_unreserved_charge);
  if (compute_unreserved_charge(largest) == 0) return Fit::Undecided;
  const Count used = assignment_.get_usage(largest.runners);
  const Count reserved = classes_[largest.runners].reserved;
  quota.charge.start_runners(largest.member, -used);
  const Count fitting = quota.charge.compute_headroom(largest.member, used);
  quota.charge.start_runners(largest.member, used);
  const Count split = std::min(used - 1, std::max(fitting, reserved + (used - reserved - 1) / 2));

  UndoLog undo;
  limit_runners(largest.runners, split, undo);
  const Fit with_fewer = search_placements(depth + 1);
  restore_runners(std::exchange(undo, {}));
  if (with_fewer == Fit::Yes) return with_fewer;
  const Fit with_more = reserve_runners(largest.runners, split + 1, undo) ? search_placements(depth + 1) : Fit::No;
  restore_runners(undo);
  classes_[largest.runners].reserved = reserved;
  return with_more == Fit::No ? with_fewer : with_more;
}

// Reserves `count` runners of a class and limits its competitors to the rest. Returns whether the quotas allow it.
bool Placement::reserve_runners(std::uint32_t runners, Count count, UndoLog& undo) {
  classes_[runners].reserved = count;
  for (const auto& membership : classes_[runners].memberships) {
    const SharedQuota& quota = quotas_[membership.first];
    budget_.consume_work(quota.competitors.size() * cost::quota_room);
    Charge charge(quota.charge.get_ledger());
    for (const auto& [other, member] : quota.competitors) charge.start_runners(member, classes_[other].reserved);
    const std::size_t narrowed = undo.size();
    for (const auto& [other, member] : quota.competitors) {
      const ClassState& competitor = classes_[other];
      limit_runners(other,
                    competitor.reserved + charge.compute_headroom(member, competitor.available - competitor.reserved),
                    undo);
    }
    if (undo.size() > narrowed) contested_.insert(membership.first);
    if (charge.exceeds_any_limit()) return false;
  }
  return true;
}

}  // namespace fleetc
