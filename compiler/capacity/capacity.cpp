#include "fleetc/capacity.h"

#include <algorithm>
#include <set>

#include "compiler/capacity/max_charge.h"
#include "compiler/model/optional_sum.h"
#include "support/algorithms.h"

namespace fleetc {

// The quota ledgers and ceilings of a fleet under one `Estimate`.
struct CapacityView {
  Table<QuotaLedger, Quota> ledgers;
  Table<std::vector<Capacity::Membership>, Pool> memberships;
  Table<Capacity::Ceiling, RunnerClass> ceilings;
};

namespace {

// A pool without a declared size gets only the quota that the declared sizes leave. If another quota limits those
// sizes, the ledger does not reserve them, so this function does. A pool that shares the other quota competes with
// them.
Count compute_unsized_headroom(const Fleet& fleet, const CapacityView& view, QuotaId quota, std::size_t member,
                               std::span<const QuotaUsage> usages, Estimate estimate) {
  const auto& [id, line, slice] = view.ledgers[quota].get_members()[member];
  const Pool& pool = fleet.pools[id];
  Count headroom = Capacity::unbounded;
  if (fleet.quotas[quota].overcommit || pool.size() || pool.hosts) return headroom;
  for (const QuotaUsage& usage : usages) {
    const auto is_limiting = [&usage](const Capacity::Membership& other) {
      return std::ranges::binary_search(usage.limited_by, other.quota);
    };
    const Fraction per_machine = view.ledgers[quota].get_per_machine(line, usage.resource);
    if (per_machine == 0 || std::ranges::any_of(view.memberships[id], is_limiting)) continue;
    if (estimate == Estimate::Pessimistic && !usage.known && !fleet.quotas[quota].possible_pools.empty()) return 0;
    const Count machines = std::max<Count>(((usage.limit - usage.charged) / per_machine).floor(), 0);
    headroom = std::min(headroom, multiply_checked(machines, (1 / view.ledgers[quota].get_slice(member)).floor()));
  }
  return headroom;
}

CapacityView make_view(const Fleet& fleet, const Table<QuotaUsages, Quota>& usages, Estimate estimate, Packer& packer,
                       Budget& budget) {
  CapacityView view{{}, Table<std::vector<Capacity::Membership>, Pool>(fleet.pools.size()), {}};
  view.ceilings.reserve(fleet.classes.size());
  for (const RunnerClass& runners : fleet.classes)
    view.ceilings.add_row({runners.is_in_service() ? runners.size.value_or(Capacity::unbounded) : 0});
  for (const QuotaId id : fleet.quotas.get_ids()) {
    const Quota& quota = fleet.quotas[id];
    run_at_span(quota.location.span, [&] {
      budget.consume_work((quota.pools.size() + quota.possible_pools.size()) * cost::value);
      view.ledgers.add_row({fleet, quota, usages[id].pools_compete ? Members::Autoscaled : Members::Unsized, estimate,
                            packer, Sharing::AtAnyPrice,
                            estimate == Estimate::Pessimistic ? Scope::Possible : Scope::Certain});
    });
    for (std::size_t member = 0; member < view.ledgers[id].get_members().size(); ++member)
      view.memberships[view.ledgers[id].get_members()[member].pool].push_back({id, member});
  }
  for (const PoolId pool : fleet.pools.get_ids()) {
    for (const auto& [quota, member] : view.memberships[pool]) {
      Capacity::Ceiling& ceiling = view.ceilings[fleet.pools[pool].classes.first];
      const QuotaLedger& ledger = view.ledgers[quota];
      run_at_span(ledger.get_quota().location.span, [&, quota = quota, member = member] {
        Count maximum = estimate == Estimate::Pessimistic && !ledger.can_evaluate(member)
                            ? 0
                            : Charge(ledger).compute_headroom(member, ceiling.runners);
        if (usages[quota].pools_compete)
          maximum =
              std::min(maximum, compute_unsized_headroom(fleet, view, quota, member, usages[quota].uses, estimate));
        if (maximum < ceiling.runners) ceiling = {maximum, quota};
      });
    }
  }
  for (const ClassId id : fleet.classes.get_ids()) {
    const bool is_size_unknown = view.ceilings[id].runners == Capacity::unbounded || fleet.get_pool(id).unknown.max;
    if (estimate == Estimate::Pessimistic && is_size_unknown) view.ceilings[id] = {0};
  }
  return view;
}

}  // namespace

struct Capacity::State {
  State(const Fleet& fleet, Budget& budget)
      : usages(charge_declared_sizes(fleet, packer, budget)),
        pessimistic(make_view(fleet, usages, Estimate::Pessimistic, packer, budget)),
        optimistic(make_view(fleet, usages, Estimate::Optimistic, packer, budget)) {
    // A pool that only a possible quota bounds has an unknown size.
    for (const ClassId id : fleet.classes.get_ids()) {
      if (optimistic.ceilings[id].runners == unbounded) pessimistic.ceilings[id].runners = 0;
    }
  }

  const CapacityView& get_view(Estimate estimate) const {
    return estimate == Estimate::Pessimistic ? pessimistic : optimistic;
  }

  Packer packer;
  Table<QuotaUsages, Quota> usages;
  CapacityView pessimistic;
  CapacityView optimistic;
};

Capacity::Capacity(const Fleet& fleet, Budget& budget)
    : fleet_(fleet), state_(std::make_unique<State>(fleet, budget)) {}

Capacity::~Capacity() = default;

const QuotaLedger& Capacity::get_ledger(QuotaId quota, Estimate estimate) const {
  return state_->get_view(estimate).ledgers[quota];
}

std::span<const Capacity::Membership> Capacity::get_memberships(PoolId pool, Estimate estimate) const {
  return state_->get_view(estimate).memberships[pool];
}

const Capacity::Ceiling& Capacity::get_ceiling(ClassId runners, Estimate estimate) const {
  return state_->get_view(estimate).ceilings[runners];
}

std::optional<Count> Capacity::get_known_ceiling(ClassId runners) const {
  const Count maximum = get_ceiling(runners, Estimate::Optimistic).runners;
  // A declared `max` is used if a quota can neither confirm nor refute it.
  const bool known =
      maximum == get_ceiling(runners, Estimate::Pessimistic).runners || maximum == fleet_.classes[runners].size;
  return known ? std::optional(maximum) : std::nullopt;
}

Supply Capacity::compute_supply(std::span<const ClassId> runners) const {
  Supply supply{0, Fraction()};
  std::map<QuotaId, Charge> charges;
  std::set<PoolId> clusters;
  bool has_gpus = false;
  for (const ClassId id : runners) {
    const RunnerClass& runner_class = fleet_.classes[id];
    if (!runner_class.is_in_service()) continue;
    const Pool& pool = fleet_.pools[runner_class.pool];
    const std::optional<Count> count = get_known_ceiling(id);
    supply.autoscaled |= !pool.nodes;
    add_optional(supply.runners, count);
    for (const auto& [quota, member] : get_memberships(runner_class.pool, Estimate::Pessimistic)) {
      Charge& charge = charges.try_emplace(quota, get_ledger(quota, Estimate::Pessimistic)).first->second;
      charge.start_runners(member, count.value_or(0));
      if (charge.exceeds_any_limit()) supply.shared_quota = quota;
    }
    // Any slot can use every machine of its pool, so the pool's GPUs are counted once.
    if (pool.hardware.gpus == 0 || (pool.slots && !clusters.insert(runner_class.pool).second)) continue;
    has_gpus = true;
    const std::optional<Count> unit_count = pool.slots ? get_optional_value(pool.hosts) : count;
    supply.gpus = supply.gpus && unit_count && pool.hardware.gpus
                      ? std::optional(*supply.gpus + *pool.hardware.gpus * *unit_count)
                      : std::nullopt;
  }
  if (supply.shared_quota) supply.runners.reset();
  if (supply.shared_quota && has_gpus) supply.gpus.reset();
  return supply;
}

Supply Capacity::compute_supply(PoolId pool) const {
  return compute_supply(transform_to_vector(fleet_.pools[pool].classes, std::identity()));
}

std::vector<QuotaUsage> Capacity::compute_quota_usage(QuotaId quota) const { return state_->usages[quota].uses; }

}  // namespace fleetc
