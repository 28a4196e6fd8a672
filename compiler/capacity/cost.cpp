#include "compiler/capacity/cost.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "compiler/capacity/max_charge.h"

namespace fleetc {
namespace {

// Returns `a * b * scale`, rounded half up to an integer.
Count multiply_scaled(Fraction a, Fraction b, Count scale) {
  __extension__ using Wide = __int128;
  const Wide numerator = Wide{multiply_checked(a.get_numerator(), scale)} * b.get_numerator();
  const Wide denominator = Wide{a.get_denominator()} * b.get_denominator();
  const Wide rounded = (numerator + denominator / 2) / denominator;
  if (rounded > std::numeric_limits<Count>::max()) throw LimitExceeded({}, "a cost is too large to compute exactly");
  return static_cast<Count>(rounded);
}

// Returns the machine count of `pool` at its ceiling, assuming that no other pool shares its machines.
std::optional<Count> count_machines_at_ceiling(const Capacity& capacity, const Pool& pool) {
  if (!has_machines(pool)) return 0;
  const std::optional<Count> runners = pool.nodes ? pool.size() : capacity.get_known_ceiling(pool.classes.first);
  if (runners == 0 && !pool.nodes) return 0;
  if (pool.hosts || pool.slots) return get_optional_value(pool.hosts);
  return runners ? std::optional(Fraction(*runners, count_runners_per_machine(pool)).ceil()) : std::nullopt;
}

std::vector<ScalingRange> make_scaling_ranges(const Capacity& capacity, const QuotaLedger& ledger) {
  std::vector<ScalingRange> pools;
  for (std::size_t member = 0; member < ledger.get_members().size(); ++member) {
    const PoolId id = ledger.get_members()[member].pool;
    // Only a pool that declares `hosts` has no ceiling here, and its first runner is charged for all of them.
    const Count maximum = capacity.get_known_ceiling(capacity.get_fleet().pools[id].classes.first).value_or(1);
    ScalingRange& range = pools.emplace_back(ScalingRange{member, maximum, {}});
    // Only the optimistic ledger omits the pools that may be outside a quota's scope.
    for (const Estimate estimate : {Estimate::Pessimistic, Estimate::Optimistic}) {
      for (const auto& [quota, member_index] : capacity.get_memberships(id, estimate)) {
        if (capacity.get_fleet().quotas[quota].possible_pools.empty() == (estimate == Estimate::Pessimistic))
          range.constraints.push_back({&capacity.get_ledger(quota, estimate), member_index});
      }
    }
  }
  return pools;
}

}  // namespace

std::optional<Fraction> get_price(const Fleet& fleet, const Pool& pool) {
  if (pool.price || !pool.machine) return get_optional_value(pool.price);
  Fraction highest_price;
  for (const Located<MachineId>& machine : pool.machines) {
    const OptionalField<Fraction>& price = fleet.machines[machine.value].price;
    if (!price) return std::nullopt;
    highest_price = std::max(highest_price, price->value);
  }
  return highest_price;
}

bool has_prices(const Fleet& fleet) {
  return std::ranges::any_of(fleet.pools, [&fleet](const Pool& pool) { return get_price(fleet, pool).has_value(); });
}

Fraction compute_cost(Fraction price, Fraction machine_hours) {
  constexpr Count million = 1'000'000;
  return {multiply_scaled(price, machine_hours, million), million};
}

std::string format_money(Fraction amount, int max_decimals) {
  Count scale = 1;
  for (int i = 0; i < max_decimals; ++i) scale *= 10;
  const Count units = multiply_scaled(1, amount - amount.floor(), scale);
  std::string integer_part = format_with_separators(amount.floor() + units / scale);
  std::ranges::replace(integer_part, '_', ',');
  std::string decimals = fmt::format("{:0{}}", units % scale, max_decimals);
  while (decimals.size() > 2 && decimals.ends_with('0')) decimals.pop_back();
  return integer_part + '.' + decimals;
}

// The machines are counted as a quota over all the priced pools would count them.
HourlyCost compute_hourly_cost(const Capacity& capacity, Budget& budget) {
  const Fleet& fleet = capacity.get_fleet();
  budget.consume_work(fleet.pools.size() * cost::value);
  HourlyCost cost;
  Quota priced;
  for (const PoolId id : fleet.pools.get_ids()) {
    const std::optional<Count> machines = count_machines_at_ceiling(capacity, fleet.pools[id]);
    const std::optional<Fraction> price = machines == 0 ? Fraction() : get_price(fleet, fleet.pools[id]);
    cost.machines.add_row(machines);
    cost.pool_costs.add_row(machines && price ? std::optional(*price * *machines) : std::nullopt);
    if (!price) cost.unpriced.push_back(id);
    if (!machines) cost.unbounded.push_back(id);
    if (price && machines > 0) priced.pools.push_back(id);
  }
  Packer packer;
  const QuotaLedger ledger(fleet, priced, Members::Autoscaled, Estimate::Pessimistic, packer, Sharing::AtOnePrice);
  std::vector<Fraction> prices;
  for (const QuotaLedger::Line& line : ledger.get_lines()) prices.push_back(*line.price);
  const MaxCharge max_charge = compute_max_charge(ledger, prices, make_scaling_ranges(capacity, ledger), budget);
  Charge charge(ledger);
  for (std::size_t member = 0; member < max_charge.runners.size(); ++member)
    charge.start_runners(member, max_charge.runners[member]);
  constexpr Count cents = 100;
  cost.known_total = {(max_charge.error_bound * cents).ceil(), cents};
  cost.is_upper_bound = max_charge.error_bound > 0;
  for (std::size_t line = 0; line < prices.size(); ++line) {
    cost.known_total += prices[line] * charge.get_machines(line);
    cost.is_upper_bound |= ledger.count_machines(line, charge.get_runners(line)).minimum < charge.get_machines(line);
  }
  return cost;
}

Table<std::optional<Fraction>, Pool> count_static_machines(const Fleet& fleet) {
  Table<std::optional<Fraction>, Pool> machines(fleet.pools.size());
  Quota named;
  for (const PoolId id : fleet.pools.get_ids()) {
    const Pool& pool = fleet.pools[id];
    if (pool.slots || (pool.nodes && (pool.hosts || pool.is_outside_reservation))) {
      machines[id] = has_machines(pool) ? get_optional_value(pool.hosts) : 0;
    } else if (pool.nodes) {
      named.pools.push_back(id);
    }
  }
  Packer packer;
  const QuotaLedger ledger(fleet, named, Members::Autoscaled, Estimate::Pessimistic, packer, Sharing::AtOnePrice);
  const auto sum_slices = [&fleet](PoolId id) { return fleet.pools[id].slice.value * *fleet.pools[id].size(); };
  for (const QuotaLedger::Line& line : ledger.get_lines()) {
    Fraction slices;
    for (const PoolId id : line.fixed_pools) slices += sum_slices(id);
    for (const PoolId id : line.fixed_pools)
      machines[id] = slices == 0 ? 0 : sum_slices(id) / slices * line.fixed_machines.maximum;
  }
  return machines;
}

}  // namespace fleetc
