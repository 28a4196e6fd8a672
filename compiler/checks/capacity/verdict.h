// Decides whether the jobs of a workload fit, also after an outage. workloads.cpp reports the result.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "compiler/checks/capacity/outages.h"
#include "compiler/checks/capacity/placement.h"

namespace fleetc {

struct CapacityResult {
  Fit fit = Fit::Yes;

  // For `Fit::No`: the shortage, and the outage that causes it unless the jobs do not fit even without one.
  Shortage shortage;
  std::optional<Outage> outage;

  // For `Fit::Undecided`: the reasons.
  bool flow_undecided = false;  // Sizes or labels are unknown, or the quota search reached its limit.
  bool too_many_mixes = false;
  std::map<UnknownFact, std::vector<ClassId>> unknown_facts;
};

CapacityResult evaluate_capacity(const Capacity& capacity, std::span<const Load> loads,
                                 std::optional<FailureDomain> survive, Budget& budget);
// Tests each element of `survive` alone, and returns the worst result.
Fit evaluate_fit(const Capacity& capacity, std::span<const Load> loads, std::span<const Located<FailureDomain>> survive,
                 Budget& budget);

inline Load make_load(const Job& job, const Route& route) { return {&job, job.parallel.value, &route, route.serving}; }

// A fast sufficient test that a workload fits, without a flow computation. Runner counts are cached per route, which
// avoids a cost of peaks times pools when the peaks share a job.
class SpareRunners {
 public:
  SpareRunners(const Capacity& capacity, Budget& budget) : capacity_(capacity), budget_(budget) {}

  // False is inconclusive: the loads may still fit.
  bool are_sufficient(std::span<const Load> loads, std::optional<FailureDomain> survive);

 private:
  Count count_guaranteed_runners(const Route& route, std::optional<FailureDomain> survive);

  const Capacity& capacity_;
  Budget& budget_;
  std::map<std::pair<const Route*, std::optional<FailureDomain>>, Count> cache_;
};

}  // namespace fleetc
