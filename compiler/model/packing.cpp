// Real fleets have many runners but few distinct slices, so this works on patterns: the number of runners of each slice
// on one machine. First fit nearly always meets the lower bound. Otherwise, a linear programme over patterns gives a
// tighter bound and a packing of all but a few runners, and a search packs the rest.
#include "compiler/model/packing.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <tuple>

#include "support/algorithms.h"

namespace fleetc {
namespace {

using Counts = std::vector<Count>;
__extension__ using WideCount = __int128;

// Each call adds `steps_per_call` to the work allowance, and may use at most `max_steps`.
constexpr Count steps_per_call = 500;
constexpr Count max_steps = 200'000;
// The denominator of shares. Every integer up to 16 divides it.
constexpr Count share_scale = 720'720;
constexpr double rounding_error = 1e-6;

WideCount compute_weighted_sum(std::span<const Count> counts, std::span<const Count> weights) {
  WideCount sum = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) sum += WideCount{counts[i]} * weights[i];
  return sum;
}

Count divide_rounding_up(WideCount amount, Count divisor) {
  return static_cast<Count>((amount + divisor - 1) / divisor);
}

// Finds the pattern with the maximum sum of shares. This is a knapsack problem, solved by branch and bound.
struct KnapsackSolver {
  KnapsackSolver(const Slices& slice_sizes, const Counts& weights, Count& steps)
      : slices(slice_sizes), shares(weights), remaining_steps(steps) {
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return Fraction(shares[i], slices.numerators[i]); });
    extend_pattern(0, slices.denominator, 0);
  }

  void extend_pattern(std::size_t next, Count free_space, Count partial_weight) {
    if (partial_weight > weight) std::tie(weight, pattern) = std::tie(partial_weight, partial);
    if (next == order.size()) return;
    const std::size_t i = order[next];
    if (partial_weight + WideCount{free_space} * shares[i] / slices.numerators[i] <= weight) return;
    for (Count count = free_space / slices.numerators[i]; count >= 0 && --remaining_steps > 0; --count) {
      partial[i] = count;
      extend_pattern(next + 1, free_space - count * slices.numerators[i], partial_weight + count * shares[i]);
    }
    partial[i] = 0;
  }

  const Slices& slices;
  const Counts& shares;
  Count& remaining_steps;
  std::vector<std::size_t> order = std::vector<std::size_t>(shares.size());
  Counts partial = Counts(shares.size());
  Counts pattern = partial;
  Count weight = 0;
};

// The optimal packing if machine counts may be fractional. It is computed in floating point, so callers verify every
// conclusion in integers.
struct FractionalPacking {
  std::vector<Counts> patterns;
  std::vector<double> machines;  // The machine count for each pattern.
  Counts shares;                 // One for each slice. The shares of any pattern sum to at most `share_scale`.
};

// The simplex method with column generation (Gilmore and Gomory, 1961).
std::optional<FractionalPacking> pack_fractionally(const Slices& slices, std::span<const Count> runners, Count& steps) {
  const std::size_t size = runners.size();
  const auto steps_per_pivot = static_cast<Count>(size * size);
  if (steps < steps_per_pivot) return std::nullopt;
  FractionalPacking packing{std::vector(size, Counts(size)), std::vector<double>(size), Counts(size)};
  std::vector inverse(size, std::vector<double>(size));
  for (std::size_t i = 0; i < size; ++i) {
    packing.patterns[i][i] = slices.denominator / slices.numerators[i];
    inverse[i][i] = 1 / static_cast<double>(packing.patterns[i][i]);
    packing.machines[i] = static_cast<double>(runners[i]) * inverse[i][i];
  }
  while ((steps -= steps_per_pivot) > 0) {
    for (std::size_t i = 0; i < size; ++i) {
      double dual = 0;
      for (const std::vector<double>& row : inverse) dual += row[i];
      packing.shares[i] = static_cast<Count>(std::clamp(dual, 0.0, 2.0) * share_scale + rounding_error);
    }
    const KnapsackSolver entering(slices, packing.shares, steps);
    if (steps > 0 && entering.weight <= share_scale) return packing;

    std::vector<double> column(size);
    std::optional<std::size_t> leaving;
    const auto compute_ratio = [&](std::size_t row) { return packing.machines[row] / column[row]; };
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t i = 0; i < size; ++i) column[row] += inverse[row][i] * static_cast<double>(entering.pattern[i]);
      if (column[row] > rounding_error && (!leaving || compute_ratio(row) < compute_ratio(*leaving))) leaving = row;
    }
    if (!leaving) break;
    packing.patterns[*leaving] = entering.pattern;
    packing.machines[*leaving] /= column[*leaving];
    for (double& entry : inverse[*leaving]) entry /= column[*leaving];
    for (std::size_t row = 0; row < size; ++row) {
      if (row == *leaving) continue;
      packing.machines[row] -= column[row] * packing.machines[*leaving];
      for (std::size_t i = 0; i < size; ++i) inverse[row][i] -= column[row] * inverse[*leaving][i];
    }
  }
  return std::nullopt;
}

// Exhaustive search that fills one machine at a time. A false result is conclusive only if `remaining_steps` > 0.
struct PackingSearch {
  bool can_pack(Count machines) {
    constexpr Count max_machines = 40;
    if (machines > max_machines) remaining_steps = 0;
    return remaining_steps > 0 &&
           start_machine(WideCount{machines} * slices.denominator - compute_weighted_sum(unplaced, slices.numerators));
  }

  // Puts the largest unplaced runner on the next machine. `waste` is the total space that may remain unused.
  bool start_machine(WideCount waste) {
    if (waste < 0) return false;
    const auto largest = std::ranges::find_if(unplaced, [](Count count) { return count > 0; });
    if (largest == unplaced.end()) return true;
    const auto i = static_cast<std::size_t>(largest - unplaced.begin());
    --unplaced[i];
    const bool found = fill_machine(i, slices.denominator - slices.numerators[i], waste);
    ++unplaced[i];
    return found;
  }

  bool fill_machine(std::size_t i, Count free_space, WideCount waste) {
    if (i == unplaced.size()) return start_machine(waste - free_space);
    bool found = false;
    for (Count count = std::min(unplaced[i], free_space / slices.numerators[i]);
         !found && count >= 0 && --remaining_steps > 0; --count) {
      unplaced[i] -= count;
      found = fill_machine(i + 1, free_space - count * slices.numerators[i], waste);
      unplaced[i] += count;
    }
    return found;
  }

  const Slices& slices;
  Counts unplaced;
  Count& remaining_steps;
};

}  // namespace

Slices::Slices(std::vector<Fraction> slices) {
  sort_unique(slices);
  for (const Fraction slice : slices)
    denominator =
        multiply_checked(denominator, slice.get_denominator() / std::gcd(denominator, slice.get_denominator()));
  for (const auto& slice : std::views::reverse(slices))
    numerators.push_back(denominator / slice.get_denominator() * slice.get_numerator());
}

std::size_t Slices::get_index(Fraction slice) const {
  const Count numerator = denominator / slice.get_denominator() * slice.get_numerator();
  return static_cast<std::size_t>(std::ranges::lower_bound(numerators, numerator, std::greater()) - numerators.begin());
}

std::vector<Fraction> Slices::to_fractions() const {
  return transform_to_vector(numerators, [this](Count part) { return Fraction(part, denominator); });
}

MachineCount Packer::count_machines(const Slices& slices, std::span<const Count> runners) {
  remaining_steps_ += steps_per_call;
  const Count upper_bound = pack_first_fit(slices, runners);
  const Count lower_bound =
      runners.size() == 1 ? upper_bound
                          : divide_rounding_up(compute_weighted_sum(runners, slices.numerators), slices.denominator);
  if (lower_bound == upper_bound) return {lower_bound, upper_bound};

  constexpr std::size_t max_cache_size = 200'000;
  if (cache_.size() == max_cache_size) cache_.clear();
  Counts key(runners.begin(), runners.end());
  key.append_range(slices.numerators);
  key.push_back(slices.denominator);
  const auto [entry, is_new] = cache_.try_emplace(std::move(key));
  if (is_new) entry->second = tighten_bounds(slices, {runners.begin(), runners.end()}, {lower_bound, upper_bound});
  return entry->second;
}

// Fills a machine with the largest runners that fit, and repeats that pattern while enough runners remain.
Count Packer::pack_first_fit(const Slices& slices, std::span<const Count> runners) {
  unplaced_.assign(runners.begin(), runners.end());
  pattern_.resize(runners.size());
  Count machines = 0;
  for (std::size_t first = 0; first < runners.size(); ++first) {
    while (unplaced_[first] > 0) {
      // Once the work allowance is exhausted, each slice gets its own machines.
      const std::size_t last = remaining_steps_ > 0 ? runners.size() : first + 1;
      remaining_steps_ -= static_cast<Count>(last - first - 1);
      Count free_space = slices.denominator;
      Count repeats = unplaced_[first];
      for (std::size_t i = first; i < last; ++i) {
        pattern_[i] = std::min(unplaced_[i], free_space / slices.numerators[i]);
        free_space -= pattern_[i] * slices.numerators[i];
        if (pattern_[i] > 0) repeats = std::min(repeats, unplaced_[i] / pattern_[i]);
      }
      for (std::size_t i = first; i < last; ++i) unplaced_[i] -= pattern_[i] * repeats;
      machines = add_checked(machines, repeats);
    }
  }
  return machines;
}

MachineCount Packer::tighten_bounds(const Slices& slices, const Counts& runners, MachineCount count) {
  const Count allowed = std::min(remaining_steps_, max_steps);
  Count steps = allowed;
  if (const auto packing = pack_fractionally(slices, runners, steps)) {
    count.minimum =
        std::max(count.minimum, divide_rounding_up(compute_weighted_sum(runners, packing->shares), share_scale));
    Counts rest = runners;
    Count filled = 0;
    for (std::size_t row = 0; row < runners.size(); ++row) {
      const auto machines = std::max<Count>(static_cast<Count>(packing->machines[row] + rounding_error), 0);
      filled += machines;
      for (std::size_t i = 0; i < rest.size(); ++i)
        rest[i] = std::max<Count>(rest[i] - multiply_checked(machines, packing->patterns[row][i]), 0);
    }
    count.maximum = std::min(count.maximum, filled + pack_first_fit(slices, rest));
    if (count.minimum < count.maximum && PackingSearch{slices, rest, steps}.can_pack(count.minimum - filled))
      count.maximum = count.minimum;
  }
  while (count.minimum < count.maximum && steps > 0) {
    if (PackingSearch{slices, runners, steps}.can_pack(count.minimum)) {
      count.maximum = count.minimum;
    } else if (steps > 0) {
      ++count.minimum;
    }
  }
  remaining_steps_ -= allowed - std::max<Count>(steps, 0);
  return count;
}

std::vector<Fraction> Packer::compute_shares(const Slices& slices, std::span<const Count> runners) {
  const Count allowed = std::min(remaining_steps_, max_steps);
  Count steps = allowed;
  const auto packing = pack_fractionally(slices, runners, steps);
  remaining_steps_ -= allowed - steps;
  std::vector<Fraction> shares = slices.to_fractions();
  for (std::size_t i = 0; packing && i < shares.size(); ++i) shares[i] = {packing->shares[i], share_scale};
  return shares;
}

}  // namespace fleetc
