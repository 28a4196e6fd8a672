// Bin packing of runners onto machines. A runner cannot span machines, so slices are packed and not summed: a machine
// holds two runners of 3/8, and the remainder is unused.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "fleetc/fleet.h"

namespace fleetc {

inline Count count_runners_per_machine(const Pool& pool) { return (1 / pool.slice.value).floor(); }

// The slices that may share a machine, as fractions with a common denominator.
struct Slices {
  Slices() = default;
  explicit Slices(std::vector<Fraction> slices);

  std::size_t get_index(Fraction slice) const;
  std::vector<Fraction> to_fractions() const;

  Count denominator = 1;          // The size of one machine.
  std::vector<Count> numerators;  // One for each distinct slice, largest first.
};

// Bounds on a machine count. They differ only if a search reached its work limit.
struct MachineCount {
  Count minimum = 0;
  Count maximum = 0;
};

// Caches expensive results, and limits its total work over all calls. Not thread-safe.
// In each call, `runners` has one count for each element of `slices`.
class Packer {
 public:
  MachineCount count_machines(const Slices& slices, std::span<const Count> runners);
  // Returns a machine share for each slice, such that the runners on one machine never sum to more than 1. Shares
  // include unavoidable waste: 1/2 for a slice of 3/8 if there is no smaller slice.
  std::vector<Fraction> compute_shares(const Slices& slices, std::span<const Count> runners);

 private:
  using Counts = std::vector<Count>;

  Count pack_first_fit(const Slices& slices, std::span<const Count> runners);
  MachineCount tighten_bounds(const Slices& slices, const Counts& runners, MachineCount count);

  Count remaining_steps_ = 5'000'000;
  std::map<Counts, MachineCount> cache_;
  Counts unplaced_;  // This and `pattern_` are scratch buffers for `pack_first_fit`.
  Counts pattern_;
};

}  // namespace fleetc
