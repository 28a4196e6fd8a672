#include "compiler/workflows/coverage.h"

#include <algorithm>

namespace fleetc::github {

JobCoverage classify_coverage(const AuditedJob& job, Router& router, const GroupIndex& groups, Budget& budget) {
  JobCoverage coverage = JobCoverage::FullyChecked;
  const auto add_external = [&coverage](const External* external) {
    if (external != nullptr)
      coverage = std::max(coverage, external->confirmed ? JobCoverage::External : JobCoverage::Unconfirmed);
  };
  for (const RequestedLabels& set : job.label_sets) {
    const Route& route = router.route_demand(set.demand);
    // Either a pool serves the demand, or it was reported as an error.
    if (route.has_certain_match() || route.non_fleet_match == NonFleetMatch::None) continue;
    for (const Offer& offer : route.offers) {
      if (!offer.is_hosted && !offer.is_parameter) add_external(offer.external);
    }
    add_external(groups.find(set.demand.group, budget).external);
  }
  return coverage;
}

}  // namespace fleetc::github
