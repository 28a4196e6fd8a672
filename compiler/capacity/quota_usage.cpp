#include <algorithm>

#include "compiler/capacity/max_charge.h"

namespace fleetc {
namespace {

class UsageCalculator {
 public:
  UsageCalculator(const Fleet& fleet, Packer& packer, Budget& budget)
      : fleet_(fleet), budget_(budget), limiting_quotas_(fleet.pools.size()) {
    for (const Quota& quota : fleet.quotas) {
      run_at_span(quota.location.span, [&] {
        budget.consume_work(quota.pools.size() * cost::value);
        ledgers_.add_row(QuotaLedger(fleet, quota, Members::Autoscaled, Estimate::Pessimistic, packer));
      });
    }
    // Each quota is first evaluated in isolation, to find those that can limit pools.
    for (const QuotaId id : fleet.quotas.get_ids()) {
      const std::vector<QuotaUsage> isolated_usages = compute_usages(id, false);
      exceeded_.add_row(!std::ranges::all_of(isolated_usages, is_within_limit));
      if (!fleet.quotas[id].overcommit && !exceeded_[id]) continue;
      for (std::size_t member = 0; member < ledgers_[id].get_members().size(); ++member)
        limiting_quotas_[ledgers_[id].get_members()[member].pool].push_back({id, member});
    }
  }

  QuotaUsages compute_result(QuotaId id) {
    QuotaUsages result{compute_usages(id, true), fleet_.quotas[id].overcommit || exceeded_[id]};
    budget_.consume_work(fleet_.quotas[id].possible_pools.size() * cost::value);
    for (QuotaUsage& usage : result.uses) {
      result.pools_compete |= !usage.limited_by.empty();
      for (const Quota::PossiblePool& possible : fleet_.quotas[id].possible_pools)
        usage.known &= !may_use_resource(fleet_, fleet_.pools[possible.pool], usage.resource);
    }
    return result;
  }

 private:
  static bool is_within_limit(const QuotaUsage& usage) { return usage.charged <= usage.limit && !usage.undecided; }

  // Two exceeded quotas must not hide each other's errors, so an exceeded `inner` limits only an `outer` with more
  // pools.
  bool can_limit(QuotaId inner, QuotaId outer) const {
    return inner != outer &&
           (!exceeded_[inner] || fleet_.quotas[inner].pools.size() < fleet_.quotas[outer].pools.size());
  }

  std::vector<ScalingRange> make_sized_ranges(QuotaId id, bool apply_other_quotas) const {
    std::vector<ScalingRange> pools;
    for (std::size_t member = 0; member < ledgers_[id].get_members().size(); ++member) {
      const PoolId pool = ledgers_[id].get_members()[member].pool;
      const Count size = fleet_.pools[pool].size().value_or(fleet_.pools[pool].hosts ? 1 : 0);
      if (size == 0) continue;
      pools.push_back({member, size, {}});
      if (!apply_other_quotas) continue;
      budget_.consume_work(limiting_quotas_[pool].size() * cost::step);
      for (const auto& [other, member_index] : limiting_quotas_[pool]) {
        if (can_limit(other, id)) pools.back().constraints.push_back({&ledgers_[other], member_index});
      }
    }
    return pools;
  }

  std::vector<QuotaUsage> compute_usages(QuotaId id, bool apply_other_quotas) const {
    const Quota& quota = fleet_.quotas[id];
    std::vector<QuotaUsage> usages;
    run_at_span(quota.location.span, [&] {
      const std::vector<ScalingRange> pools = make_sized_ranges(id, apply_other_quotas);
      for (const Resource resource : all_resources) {
        if (get_limit(quota, resource)) usages.push_back(compute_usage(ledgers_[id], resource, pools));
      }
    });
    return usages;
  }

  QuotaUsage compute_usage(const QuotaLedger& ledger, Resource resource, const std::vector<ScalingRange>& pools) const {
    QuotaUsage usage{resource, get_limit(ledger.get_quota(), resource)->value, ledger.get_fixed_charge(resource),
                     ledger.is_fixed_known(resource)};
    std::vector<Fraction> machine_weights;
    for (std::size_t line = 0; line < ledger.get_lines().size(); ++line)
      machine_weights.push_back(ledger.get_per_machine(line, resource));
    Charge worst(ledger);
    // With `overcommit` each pool is tried alone, and otherwise all are tried together.
    const std::size_t batch_size = ledger.get_quota().overcommit ? 1 : pools.size();
    for (std::size_t first = 0; first < pools.size(); first += batch_size) {
      const auto batch = std::span(pools).subspan(first, batch_size);
      const MaxCharge max_charge = compute_max_charge(ledger, machine_weights, {batch.begin(), batch.end()}, budget_);
      Charge charge(ledger);
      std::vector<PoolRunners> runners;
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const QuotaLedger::Member& member = ledger.get_members()[batch[i].member];
        usage.known &= ledger.get_lines()[member.line].per_machine[resource].has_value();
        charge.start_runners(batch[i].member, max_charge.runners[i]);
        if (max_charge.runners[i] > 0) runners.push_back({member.pool, max_charge.runners[i]});
      }
      if (charge.get_total(resource) + max_charge.error_bound <= usage.charged && ledger.get_quota().overcommit)
        continue;
      usage.charged = charge.get_total(resource) + max_charge.error_bound;
      if (ledger.get_quota().overcommit) usage.largest = ledger.get_members()[batch.front().member].pool;
      usage.autoscaled = std::move(runners);
      usage.limited_by.clear();
      for (const QuotaLedger* other : max_charge.binding)
        usage.limited_by.push_back({static_cast<std::uint32_t>(other - &*ledgers_.begin())});
      worst = std::move(charge);
    }
    // An upper bound within the limit is conclusive. One above the limit is not, so the lower bound is reported.
    if (const Fraction lower_bound = worst.compute_lower_bound(resource);
        usage.charged > usage.limit && lower_bound < usage.charged) {
      usage.charged = lower_bound;
      usage.known = false;
      usage.undecided = true;
    }
    return usage;
  }

  const Fleet& fleet_;
  Budget& budget_;
  Table<QuotaLedger, Quota> ledgers_;
  Table<bool, Quota> exceeded_;
  Table<std::vector<Capacity::Membership>, Pool> limiting_quotas_;
};

}  // namespace

Table<QuotaUsages, Quota> charge_declared_sizes(const Fleet& fleet, Packer& packer, Budget& budget) {
  UsageCalculator calculator(fleet, packer, budget);
  Table<QuotaUsages, Quota> all;
  for (const QuotaId id : fleet.quotas.get_ids()) all.add_row(calculator.compute_result(id));
  return all;
}

}  // namespace fleetc
