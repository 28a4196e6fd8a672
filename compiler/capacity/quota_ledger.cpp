#include "compiler/capacity/quota_ledger.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "compiler/capacity/cost.h"
#include "support/algorithms.h"

namespace fleetc {
namespace {

std::optional<Fraction> get_machine_amount(const Fleet& fleet, const Pool& pool, Resource resource) {
  if (resource == Resource::Hosts) return 1;
  if (!pool.machine) return std::nullopt;
  const Hardware& hardware = fleet.machines[pool.machine->value].hardware;
  return resource == Resource::Cpus ? std::optional<Fraction>(hardware.cpus) : hardware.gpus;
}

// The worst case over those machines of a pool that are in the scope of a quota.
struct MachineCharge {
  std::vector<MachineId> machines;
  Fraction slice;
  PerResource<std::optional<Fraction>> per_machine = {};
};

// Pods have a different slice on each machine. A limit on hosts needs the largest slice, which takes the most machines.
// Other limits use the smallest, and each such machine is charged for the most that its runners take on any other.
MachineCharge compute_machine_charge(const Fleet& fleet, const Quota& quota, PoolId id) {
  std::vector<const Pool*> variants;
  MachineCharge charge;
  for (const Pool& variant : fleet.pools[id].get_variants()) {
    if (variant.machine && quota.excluded_machines.contains({id, variant.machine->value})) continue;
    variants.push_back(&variant);
    if (variant.machine) charge.machines.push_back(variant.machine->value);
  }
  std::ranges::sort(charge.machines);
  const auto [densest, sparsest] =
      std::ranges::minmax(variants, {}, [](const Pool* pool) { return pool->slice.value; });
  const bool counts_hosts = quota.hosts || !(quota.cpus || quota.gpus) || densest->hosts || densest->slots;
  charge.slice = (counts_hosts ? sparsest : densest)->slice.value;
  for (const Resource resource : all_resources) {
    std::optional<Fraction>& maximum = charge.per_machine[resource] = 0;
    for (const Pool* variant : variants) {
      const std::optional<Fraction> amount = get_machine_amount(fleet, *variant, resource);
      const Count machine_count = (variant->slice.value / charge.slice).ceil();
      maximum = maximum && amount ? std::optional(std::max(*maximum, *amount * machine_count)) : std::nullopt;
    }
  }
  return charge;
}

}  // namespace

bool may_use_resource(const Fleet& fleet, const Pool& pool, Resource resource) {
  return has_machines(pool) && std::ranges::any_of(pool.get_variants(), [&](const Pool& variant) {
           return get_machine_amount(fleet, variant, resource) != 0;
         });
}

std::string_view to_string(Resource resource) {
  return resource == Resource::Cpus ? "cpus" : resource == Resource::Gpus ? "gpus" : "hosts";
}

std::string format_resource_amount(Fraction amount, Resource resource) {
  if (resource == Resource::Gpus) return format_gpus(amount);
  return to_string(amount) + (resource == Resource::Cpus ? " CPU" : " host") + (amount == 1 ? "" : "s");
}

const OptionalField<Count>& get_limit(const Quota& quota, Resource resource) {
  return resource == Resource::Cpus ? quota.cpus : resource == Resource::Gpus ? quota.gpus : quota.hosts;
}

QuotaLedger::QuotaLedger(const Fleet& fleet, const Quota& quota, Members members, Estimate estimate, Packer& packer,
                         Sharing sharing, Scope scope)
    : quota_(&quota), estimate_(estimate), packer_(&packer) {
  std::vector<PoolId> pools = quota.pools;
  if (scope == Scope::Possible && !quota.possible_pools.empty()) {
    pools.append_range(transform_to_vector(quota.possible_pools, &Quota::PossiblePool::pool));
    sort_unique(pools);
  }
  using Amounts = decltype(MachineCharge::per_machine.values);
  std::map<std::tuple<std::vector<MachineId>, std::optional<SiteId>, std::optional<Fraction>, Amounts>, std::size_t>
      shared_lines;
  std::vector<std::vector<Fraction>> slices;
  std::vector<Fraction> member_slices;
  for (const PoolId id : pools) {
    const Pool& pool = fleet.pools[id];
    if (!has_machines(pool)) continue;
    const auto [machines, slice, per_machine] = compute_machine_charge(fleet, quota, id);
    const bool hosts_unknown = pool.slots && !pool.hosts;
    const bool is_member =
        !pool.nodes && !hosts_unknown && (members == Members::Autoscaled || !(pool.size() || pool.hosts));
    // The `hosts` of pools that compete for a quota may be the same machines, so the optimistic estimate ignores them.
    const bool uses_declared_hosts = pool.hosts && !(is_member && estimate == Estimate::Optimistic);
    const std::optional<Fraction> price = sharing == Sharing::AtOnePrice ? get_price(fleet, pool) : std::nullopt;
    std::size_t line = lines_.size();
    if (pool.machine && !uses_declared_hosts && !pool.slots)
      line = shared_lines.try_emplace({machines, get_optional_value(pool.site), price, per_machine.values}, line)
                 .first->second;
    if (line == lines_.size()) lines_.push_back({machines, price, per_machine});
    if (uses_declared_hosts || pool.slots) lines_[line].hosts = uses_declared_hosts ? pool.hosts->value : 0;
    lines_[line].hosts_known = !hosts_unknown;
    slices.resize(lines_.size());
    slices[line].push_back(slice);
    if (is_member) {
      members_.push_back({id, line});
      member_slices.push_back(slice);
    } else {
      lines_[line].fixed_pools.push_back(id);
      lines_[line].fixed_pool_slices.push_back(slice);
    }
  }
  for (std::size_t line = 0; line < lines_.size(); ++line) lines_[line].slices = Slices(std::move(slices[line]));
  for (const auto& [member, slice] : std::views::zip(members_, member_slices))
    member.slice = lines_[member.line].slices.get_index(slice);
  charge_fixed_pools(fleet);
}

void QuotaLedger::charge_fixed_pools(const Fleet& fleet) {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    Line& line = lines_[i];
    line.fixed_runners.resize(line.slices.numerators.size());
    for (const auto& [id, slice] : std::views::zip(line.fixed_pools, line.fixed_pool_slices)) {
      Count& runners = line.fixed_runners[line.slices.get_index(slice)];
      runners = add_checked(runners, line.hosts ? 1 : *fleet.pools[id].size());
    }
    line.fixed_machines = count_machines(i, line.fixed_runners);
    for (const Resource resource : all_resources) {
      fixed_[resource] += get_per_machine(i, resource) * select_bound(line.fixed_machines);
      if (line.per_machine[resource] == 0 || (line.hosts_known && line.fixed_machines.maximum == 0)) continue;
      fixed_unknown_[resource] |= !line.hosts_known || !line.per_machine[resource];
    }
  }
}

Fraction QuotaLedger::get_slice(std::size_t member) const {
  const Line& line = lines_[members_[member].line];
  return line.hosts ? 0 : Fraction(line.slices.numerators[members_[member].slice], line.slices.denominator);
}

MachineCount QuotaLedger::count_machines(std::size_t line, std::span<const Count> runners) const {
  const std::optional<Count>& hosts = lines_[line].hosts;
  if (!hosts) return packer_->count_machines(lines_[line].slices, runners);
  return runners.front() > 0 ? MachineCount{*hosts, *hosts} : MachineCount();
}

bool QuotaLedger::can_evaluate(std::size_t member) const {
  return std::ranges::all_of(all_resources, [&](Resource resource) {
    const std::optional<Fraction>& per_machine = lines_[members_[member].line].per_machine[resource];
    return !get_limit(*quota_, resource) || per_machine == 0 || (per_machine && is_fixed_known(resource));
  });
}

Charge::Charge(const QuotaLedger& ledger) : ledger_(&ledger) {
  for (const Resource resource : all_resources) totals_[resource] = ledger.get_fixed_charge(resource);
}

Charge::LineUsage& Charge::get_line_usage(std::size_t line) {
  const auto [entry, is_new] = line_usages_.try_emplace(line);
  if (is_new) entry->second = {ledger_->get_lines()[line].fixed_runners, ledger_->get_lines()[line].fixed_machines};
  return entry->second;
}

void Charge::start_runners(std::size_t member, Count runners) {
  if (runners == 0) return;
  const auto [pool, line, slice] = ledger_->get_members()[member];
  LineUsage& usage = get_line_usage(line);
  const Count before = ledger_->select_bound(usage.machines);
  usage.runners[slice] = add_checked(usage.runners[slice], runners);
  usage.machines = ledger_->count_machines(line, usage.runners);
  const Count added_machines = ledger_->select_bound(usage.machines) - before;
  for (const Resource resource : all_resources) {
    if (added_machines != 0 && get_limit(ledger_->get_quota(), resource))
      totals_[resource] += ledger_->get_per_machine(line, resource) * added_machines;
  }
}

Fraction Charge::compute_lower_bound(Resource resource) const {
  Fraction sum;
  for (std::size_t line = 0; line < ledger_->get_lines().size(); ++line) {
    const auto usage = line_usages_.find(line);
    const MachineCount count =
        usage == line_usages_.end() ? ledger_->get_lines()[line].fixed_machines : usage->second.machines;
    sum += ledger_->get_per_machine(line, resource) * count.minimum;
  }
  return sum;
}

Count Charge::get_machines(std::size_t line) const {
  const auto usage = line_usages_.find(line);
  return ledger_->select_bound(usage == line_usages_.end() ? ledger_->get_lines()[line].fixed_machines
                                                           : usage->second.machines);
}

std::span<const Count> Charge::get_runners(std::size_t line) const {
  const auto usage = line_usages_.find(line);
  return usage == line_usages_.end() ? ledger_->get_lines()[line].fixed_runners : usage->second.runners;
}

bool Charge::exceeds_limit(Resource resource) const {
  const OptionalField<Count>& limit = get_limit(ledger_->get_quota(), resource);
  return limit && totals_[resource] > limit->value && totals_[resource] > ledger_->get_fixed_charge(resource);
}

bool Charge::exceeds_any_limit() const {
  return std::ranges::any_of(all_resources, [this](Resource resource) { return exceeds_limit(resource); });
}

Count Charge::compute_headroom(std::size_t member, Count requested) {
  const QuotaLedger::Member& entry = ledger_->get_members()[member];
  const QuotaLedger::Line& line = ledger_->get_lines()[entry.line];
  std::optional<Count> spare_machines;  // In machines.
  for (const Resource resource : all_resources) {
    const OptionalField<Count>& limit = get_limit(ledger_->get_quota(), resource);
    const Fraction per_machine = ledger_->get_per_machine(entry.line, resource);
    if (!limit || per_machine == 0) continue;
    // If the fixed pools alone exceed the limit, runners can still use the free space on their machines.
    const Fraction remaining =
        std::max<Fraction>(limit->value, ledger_->get_fixed_charge(resource)) - totals_[resource];
    spare_machines = std::min(spare_machines.value_or(Capacity::unbounded), (remaining / per_machine).floor());
  }
  if (!spare_machines || line.hosts == 0) return requested;
  if (*spare_machines < 0) return 0;
  LineUsage& usage = get_line_usage(entry.line);
  const Count allowed = add_checked(ledger_->select_bound(usage.machines), *spare_machines);
  if (line.hosts) return *line.hosts <= allowed ? requested : 0;

  // The spare machines give a lower bound. Binary search finds how many more fit into the free space of the others.
  const Count runners_per_machine = line.slices.denominator / line.slices.numerators[entry.slice];
  const Count running = usage.runners[entry.slice];
  Count fitting = std::min(requested, multiply_checked(*spare_machines, runners_per_machine));
  for (Count maximum = std::min(requested, multiply_checked(allowed, runners_per_machine) - running);
       fitting < maximum;) {
    const Count midpoint = maximum - (maximum - fitting) / 2;
    usage.runners[entry.slice] = running + midpoint;
    if (ledger_->select_bound(ledger_->count_machines(entry.line, usage.runners)) <= allowed) {
      fitting = midpoint;
    } else {
      maximum = midpoint - 1;
    }
  }
  usage.runners[entry.slice] = running;
  return fitting;
}

}  // namespace fleetc
