// The runners that a job can run on, and its concurrency relative to their number.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "fleetc/capacity.h"
#include "fleetc/compilation.h"
#include "fleetc/routing.h"

namespace fleetc {

// The runners that match one demand. Each list is ascending.
struct Reach {
  std::vector<ClassId> certain;      // Drained ones too.
  std::vector<ClassId> possible;     // These match only for some values of unknown properties.
  std::vector<ClassId> serving;      // Those of both lists that are in service.
  bool is_anywhere = false;          // Nothing is known of the demand, so any runner might match. The lists are empty.
  bool is_one_node = false;          // It asks for a node by name.
  bool has_non_fleet_match = false;  // Runners outside the fleet match it, or might.
  bool is_hosted = false;            // Only GitHub-hosted runners match it.

  bool is_stranded() const { return serving.empty() && !is_anywhere && !has_non_fleet_match; }
};

// The number of runners that a job requests at once, and the number that can serve it. Each may be unknown.
struct Concurrency {
  std::optional<Count> at_once;
  std::optional<Count> runners;
  std::optional<Count> waves;  // The minimum number of sequential batches on those runners.
};

// Returns whether the placeholders in `label` can expand so that it equals `name`, ignoring case.
bool can_expand_to(std::string_view label, std::string_view name);

// The compilation must be `resolved`, and must outlive it. It has a budget of its own, since the audit of many
// repositories may have spent the compilation's. Throws LimitExceeded.
class ReachCache {
 public:
  explicit ReachCache(const Compilation& compilation);

  Router& get_router() { return router_; }
  const Capacity& get_capacity() { return router_.get_capacity(); }
  Budget& get_budget() { return budget_; }

  // Equivalent demands return the same object, which lives as long as this cache.
  const Reach& get_reach(const Demand& demand);
  // `sets` belong to one job, of which at most `max_parallel` instances run at once.
  Concurrency compute_concurrency(std::span<const RequestedLabels* const> sets, std::optional<Count> max_parallel);

 private:
  std::optional<Count> count_runners(const std::vector<const Reach*>& reaches);

  Budget budget_;
  Router router_;
  Reach anywhere_{.is_anywhere = true};
  std::unordered_map<const Route*, Reach> reaches_;
  std::map<std::vector<const Reach*>, std::optional<Count>> runners_;
};

}  // namespace fleetc
