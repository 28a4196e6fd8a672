#include "compiler/capacity/max_charge.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "support/algorithms.h"

namespace fleetc {
namespace {

// The work for one pool in one search step, and the maximum work of the whole search.
constexpr std::size_t cost_per_pool = 100;
constexpr std::size_t max_search_work = 2'000'000;

// Branch and bound over pools that affect each other. Each pool has a range of runners, which the search halves.
class MaxChargeSearch {
 public:
  MaxChargeSearch(const QuotaLedger& ledger, std::span<const Fraction> machine_weights,
                  std::vector<const ScalingRange*> pools, Budget& budget, std::size_t work_floor)
      : ledger_(ledger),
        machine_weights_(machine_weights),
        pools_(std::move(pools)),
        budget_(budget),
        work_floor_(work_floor) {
    std::ranges::stable_sort(pools_, std::greater(), [this](const ScalingRange* pool) { return get_priority(*pool); });
    for (const ScalingRange* pool : pools_) {
      for (const auto& [other, member] : pool->constraints) charges_.try_emplace(other, *other);
    }
    started_.resize(pools_.size());
    best_runners_ = started_;
    search_ranges(transform_to_vector(pools_, &ScalingRange::max_runners));
  }

  void store_result(std::span<const ScalingRange> all, MaxCharge& result) const {
    for (std::size_t i = 0; i < pools_.size(); ++i)
      result.runners[static_cast<std::size_t>(pools_[i] - all.data())] = best_runners_[i];
    result.error_bound += std::max(unexplored_bound_, best_) - best_;
  }

 private:
  std::size_t get_line(const ScalingRange& pool) const { return ledger_.get_members()[pool.member].line; }

  // Pools are scaled up in descending order of weight per fraction of quota used, and then of weight.
  std::pair<double, Fraction> get_priority(const ScalingRange& pool) const {
    double used = 1e-15;
    for (const auto& [other, member] : pool.constraints) {
      for (const Resource resource : all_resources) {
        const OptionalField<Count>& limit = get_limit(other->get_quota(), resource);
        const double per_machine = other->get_per_machine(other->get_members()[member].line, resource).to_double();
        if (limit) used = std::max(used, per_machine / static_cast<double>(limit->value + 1));
      }
    }
    return {machine_weights_[get_line(pool)].to_double() / used, machine_weights_[get_line(pool)]};
  }

  void set_started(std::size_t i, Count runners) {
    for (const auto& [other, member] : pools_[i]->constraints)
      charges_.at(other).start_runners(member, runners - started_[i]);
    started_[i] = runners;
  }

  Count get_max_feasible(std::size_t i, Count max_runners) {
    Count headroom = max_runners - started_[i];
    for (const auto& [other, member] : pools_[i]->constraints)
      headroom = charges_.at(other).compute_headroom(member, headroom);
    return started_[i] + headroom;
  }

  // Returns the weight that `runners` add to that of the fixed pools.
  Fraction compute_weight(std::span<const Count> runners) const {
    Charge charge(ledger_);
    Fraction sum;
    for (std::size_t i = 0; i < pools_.size(); ++i) {
      const std::size_t line = get_line(*pools_[i]);
      const Count before = charge.get_machines(line);
      charge.start_runners(pools_[i]->member, runners[i]);
      sum += machine_weights_[line] * (charge.get_machines(line) - before);
    }
    return sum;
  }

  // The pools of one line that are subject to the same other quota.
  struct Part {
    std::vector<Count> runners;
    std::size_t other_line = 0;
  };
  // Machines of one line that are not yet charged to the other quota.
  struct Machines {
    Fraction weight;
    std::size_t other_line;
    Count count;
  };

  // Bounds the weight of any solution up to `max_runners`. The relaxation applies only each pool's narrowest or widest
  // quota, and allows a fractional last machine in each quota.
  Fraction compute_upper_bound(std::span<const Count> max_runners, bool narrowest) {
    std::map<const QuotaLedger*, std::map<std::size_t, Part>> parts;
    for (std::size_t i = 0; i < pools_.size(); ++i) {
      const auto& [pool, line, slice] = ledger_.get_members()[pools_[i]->member];
      const std::vector<ScalingRange::Constraint>& constraints = pools_[i]->constraints;
      const ScalingRange::Constraint* other = constraints.empty() ? nullptr
                                              : narrowest         ? &constraints.front()
                                                                  : &constraints.back();
      Part& part = parts[other != nullptr ? other->ledger : nullptr][line];
      part.runners.resize(ledger_.get_lines()[line].fixed_runners.size());
      part.runners[slice] += max_runners[i];
      if (other != nullptr) part.other_line = other->ledger->get_members()[other->member].line;
    }
    Fraction sum;
    std::set<std::size_t> filled;
    for (auto& [other, lines] : parts) {
      std::vector<Machines> uncharged;
      for (auto& [line, part] : lines) {
        // One part of each line may fill the machines of the fixed pools, if those are also charged to the other quota.
        const QuotaLedger::Line& own = ledger_.get_lines()[line];
        const bool covers_fixed =
            other == nullptr || std::ranges::includes(other->get_lines()[part.other_line].fixed_pools, own.fixed_pools);
        if (covers_fixed && filled.insert(line).second) {
          std::ranges::transform(part.runners, own.fixed_runners, part.runners.begin(), std::plus());
          sum = sum - machine_weights_[line] * own.fixed_machines.maximum;
        }
        const Count machines = ledger_.count_machines(line, part.runners).maximum;
        const Count charged =
            other == nullptr ? machines : std::min(machines, charges_.at(other).get_machines(part.other_line));
        sum += machine_weights_[line] * charged;
        if (machines > charged) uncharged.push_back({machine_weights_[line], part.other_line, machines - charged});
      }
      if (other != nullptr) sum += solve_fractional_knapsack(charges_.at(other), uncharged);
    }
    return sum;
  }

  static Fraction solve_fractional_knapsack(const Charge& charge, std::vector<Machines>& uncharged) {
    Fraction max_weight;
    Fraction step;  // Every sum of these weights is a multiple of `step`.
    for (const Machines& machines : uncharged) {
      max_weight += machines.weight * machines.count;
      step = {std::gcd(step.get_numerator(), machines.weight.get_numerator()),
              std::lcm(step.get_denominator(), machines.weight.get_denominator())};
    }
    for (const Resource resource : all_resources) {
      const OptionalField<Count>& limit = get_limit(charge.get_ledger().get_quota(), resource);
      if (!limit || step == 0) continue;
      const auto get_usage = [&](const Machines& machines) {
        return charge.get_ledger().get_per_machine(machines.other_line, resource);
      };
      std::ranges::sort(uncharged, {}, [&](const Machines& machines) { return get_usage(machines) / machines.weight; });
      Fraction headroom = std::max<Fraction>(limit->value - charge.get_total(resource), 0);
      Fraction sum;
      for (const Machines& machines : uncharged) {
        const Fraction taken = get_usage(machines) == 0
                                   ? machines.count
                                   : std::min<Fraction>(machines.count, headroom / get_usage(machines));
        headroom = headroom - taken * get_usage(machines);
        sum += taken * machines.weight;
      }
      max_weight = std::min(max_weight, step * (sum / step).floor());
    }
    return max_weight;
  }

  void try_greedy_solution(std::span<const Count> max_runners) {
    const std::vector<Count> before = started_;
    for (std::size_t i = 0; i < pools_.size(); ++i) set_started(i, get_max_feasible(i, max_runners[i]));
    if (const Fraction found = compute_weight(started_); found > best_)
      std::tie(best_, best_runners_) = std::tie(found, started_);
    for (std::size_t i = 0; i < pools_.size(); ++i) set_started(i, before[i]);
  }

  void search_ranges(std::vector<Count> max_runners) {
    budget_.consume_work(pools_.size() * cost_per_pool);
    for (std::size_t i = 0; i < pools_.size(); ++i) max_runners[i] = get_max_feasible(i, max_runners[i]);
    const Fraction weight_bound = std::min(
        {compute_weight(max_runners), compute_upper_bound(max_runners, true), compute_upper_bound(max_runners, false)});
    if (weight_bound > best_) try_greedy_solution(max_runners);
    if (weight_bound <= best_) return;
    const auto i = static_cast<std::size_t>(std::ranges::mismatch(started_, max_runners).in1 - started_.begin());
    if (i == pools_.size() || budget_.get_remaining_work() < work_floor_) {
      unexplored_bound_ = std::max(unexplored_bound_, weight_bound);
      return;
    }
    const Count min_runners = started_[i];
    const Count middle = min_runners + (max_runners[i] - min_runners) / 2;
    set_started(i, middle + 1);
    search_ranges(max_runners);
    set_started(i, min_runners);
    max_runners[i] = middle;
    if (weight_bound > best_) search_ranges(std::move(max_runners));
  }

  const QuotaLedger& ledger_;
  std::span<const Fraction> machine_weights_;
  std::vector<const ScalingRange*> pools_;
  Budget& budget_;
  std::size_t work_floor_;  // The search stops when the remaining budget falls to this value.
  std::map<const QuotaLedger*, Charge> charges_;
  std::vector<Count> started_;  // The lower end of each range.
  std::vector<Count> best_runners_;
  Fraction best_;
  Fraction unexplored_bound_;
};

// Removes the constraints that cannot be exceeded, sorts the rest narrowest first, and returns their ledgers.
std::vector<const QuotaLedger*> keep_binding_quotas(std::span<ScalingRange> pools) {
  std::map<const QuotaLedger*, Charge> charges;
  for (const ScalingRange& pool : pools) {
    for (const auto& [other, member] : pool.constraints)
      charges.try_emplace(other, *other).first->second.start_runners(member, pool.max_runners);
  }
  std::vector<const QuotaLedger*> binding;
  for (ScalingRange& pool : pools) {
    std::erase_if(pool.constraints,
                  [&](const ScalingRange::Constraint& other) { return !charges.at(other.ledger).exceeds_any_limit(); });
    std::ranges::stable_sort(pool.constraints, {},
                             [](const ScalingRange::Constraint& other) { return other.ledger->get_members().size(); });
    for (const ScalingRange::Constraint& other : pool.constraints) binding.push_back(other.ledger);
  }
  sort_unique(binding);
  return binding;
}

// Returns the connected components of `pools`, where pools are connected if they share a line or a quota.
std::vector<std::vector<const ScalingRange*>> find_components(const QuotaLedger& ledger,
                                                              std::span<const ScalingRange> pools) {
  std::map<const void*, std::vector<const ScalingRange*>> pools_by_key;
  const auto get_shared_keys = [&ledger](const ScalingRange& pool) {
    std::vector<const void*> keys = {&ledger.get_lines()[ledger.get_members()[pool.member].line]};
    for (const ScalingRange::Constraint& other : pool.constraints) keys.push_back(other.ledger);
    return keys;
  };
  for (const ScalingRange& pool : pools) {
    for (const void* key : get_shared_keys(pool)) pools_by_key[key].push_back(&pool);
  }
  std::vector<std::vector<const ScalingRange*>> groups;
  std::set<const ScalingRange*> seen;
  for (const ScalingRange& first : pools) {
    if (!seen.insert(&first).second) continue;
    std::vector<const ScalingRange*>& group = groups.emplace_back(1, &first);
    for (std::size_t next = 0; next < group.size(); ++next) {
      for (const void* key : get_shared_keys(*group[next])) {
        for (const ScalingRange* other : std::exchange(pools_by_key[key], {})) {
          if (seen.insert(other).second) group.push_back(other);
        }
      }
    }
  }
  return groups;
}

}  // namespace

MaxCharge compute_max_charge(const QuotaLedger& ledger, std::span<const Fraction> machine_weights,
                             std::vector<ScalingRange> pools, Budget& budget) {
  MaxCharge result;
  for (ScalingRange& pool : pools) {
    budget.consume_work(pool.constraints.size() * cost::value);
    if (machine_weights[ledger.get_members()[pool.member].line] == 0) pool.max_runners = 0;
    result.runners.push_back(pool.max_runners);
  }
  result.binding = keep_binding_quotas(pools);
  if (result.binding.empty()) return result;
  const std::size_t floor =
      std::max(limits::work / 2, budget.get_remaining_work() - std::min(budget.get_remaining_work(), max_search_work));
  for (std::vector<const ScalingRange*>& group : find_components(ledger, pools))
    MaxChargeSearch(ledger, machine_weights, std::move(group), budget, floor).store_result(pools, result);
  return result;
}

}  // namespace fleetc
