// The maximum simultaneous charge of autoscaled pools that quotas limit. It is the usage of an enclosing quota, and the
// cost of a fleet at its ceiling.
#pragma once

#include <span>
#include <vector>

#include "compiler/capacity/quota_ledger.h"

namespace fleetc {

// A ledger member that may start up to `max_runners` runners, subject to the ledgers in `constraints`.
struct ScalingRange {
  struct Constraint {
    const QuotaLedger* ledger;
    std::size_t member;
  };

  std::size_t member = 0;
  Count max_runners = 0;
  std::vector<Constraint> constraints;
};

struct MaxCharge {
  std::vector<Count> runners;  // The best runner count that was found for each range.
  Fraction error_bound;        // How much higher the optimum may be. 0 unless the search reached its work limit.
  std::vector<const QuotaLedger*> binding;  // The ledgers that cannot fit all the runners.
};

// Chooses runner counts that maximize the total weight of the machines of `ledger`. `machine_weights` has the weight of
// one machine for each line.
MaxCharge compute_max_charge(const QuotaLedger& ledger, std::span<const Fraction> machine_weights,
                             std::vector<ScalingRange> pools, Budget& budget);

// The usage of each quota at the declared sizes of its pools.

struct QuotaUsages {
  std::vector<QuotaUsage> uses;  // One for each limit of the quota.
  // The declared sizes of its autoscaled pools are not all available at once, because the quota is overcommitted or
  // exceeded, or because another quota limits them.
  bool pools_compete = false;
};

Table<QuotaUsages, Quota> charge_declared_sizes(const Fleet& fleet, Packer& packer, Budget& budget);

}  // namespace fleetc
