// Decides whether a set of jobs can run concurrently, by a maximum flow from jobs to runners. If autoscaled pools share
// a quota, the flow must also fit the quota. That is a packing problem, whose search is bounded and may end undecided.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/capacity/quota_ledger.h"
#include "compiler/checks/capacity/assignment.h"
#include "fleetc/routing.h"

namespace fleetc {

// Copies of a job that must run concurrently, and the runners that match it.
struct Load {
  const Job* job;
  Count copies;
  const Route* route;
  std::span<const Match> serving;  // A subset of the matches of `route`.
};

struct LostRunners {
  ClassId runners;
  Count count = Capacity::unbounded;
};

enum class Fit : std::uint8_t { Yes, No, Undecided };

// Why jobs do not fit.
struct Shortage {
  std::vector<std::pair<const Job*, const Route*>> jobs;
  std::vector<ClassId> runners;
  Count needed = 0;
  Count available = 0;
  Count total_missing = 0;

  // These are set if there would be enough runners without the quotas.
  std::vector<QuotaId> quotas;
  struct Excess {
    Resource resource;
    Fraction min_charge;
    Count limit;
  };
  std::optional<Excess> excess;  // Summed over `quotas`.
};

class Placement {
 public:
  // Under `Estimate::Optimistic`, a job that may match runners outside the fleet is ignored.
  Placement(const Capacity& capacity, std::span<const Load> loads, Estimate estimate, Budget& budget);

  // Returns whether the jobs fit without the `lost` runners. If not, fills `shortage` unless it is null.
  Fit solve_placement(std::span<const LostRunners> lost = {}, Shortage* shortage = nullptr);
  // Removes the `lost` runners for all later calls.
  void remove_runners(std::span<const LostRunners> lost);

 private:
  // The flow may use the smaller of `available` and `allocated` runners of a class.
  struct ClassState {
    ClassId id;
    Count available = 0;
    Count allocated = Capacity::unbounded;  // Its share of the quotas that it competes for.
    Count charged = 0;                      // The usage already recorded in `quotas_`.
    Count reserved = 0;                     // The lower bound in the current branch of the search.
    std::vector<std::pair<std::size_t, std::size_t>> memberships = {};  // Index into `quotas_`, and member index.
  };
  struct Competitor {
    std::uint32_t runners;
    std::size_t member;
  };
  // A quota that several of the classes compete for.
  struct SharedQuota {
    QuotaId id;
    Charge charge;
    std::vector<Competitor> competitors;
  };
  // One limit of one of `quotas_`.
  struct Limit {
    std::size_t quota;
    Resource resource;

    auto operator<=>(const Limit&) const = default;
  };
  // Class indices, each with its previous `available` value.
  using UndoLog = std::vector<std::pair<std::uint32_t, Count>>;

  void add_classes();
  void add_quotas();
  void update_capacity(std::uint32_t runners);
  void limit_runners(std::uint32_t runners, Count available, UndoLog& undo);
  void restore_runners(const UndoLog& undo);
  UndoLog apply_outage(std::span<const LostRunners> lost);
  void explain_bottleneck(Shortage& shortage);
  void explain_quotas(std::span<const std::size_t> quotas, Shortage& shortage) const;

  // These are in placement_quotas.cpp.
  const std::set<Limit>& update_exceeded_limits();
  bool try_allocations(bool large_first);
  Fit solve_quotas(Shortage* shortage);
  bool prove_infeasible(bool counts_unused, Shortage* shortage);
  Fraction compute_min_charge(std::span<const std::size_t> quotas, Resource resource, bool counts_unused);
  Fit search_placements(std::size_t depth);
  bool reserve_runners(std::uint32_t runners, Count count, UndoLog& undo);

  const Capacity& capacity_;
  Estimate estimate_;
  Budget& budget_;
  std::vector<Load> loads_;
  Assignment assignment_;
  std::vector<ClassState> classes_;
  std::unordered_map<std::uint32_t, std::uint32_t> class_indices_;
  std::vector<SharedQuota> quotas_;  // Sorted by name.
  std::set<Limit> exceeded_;
  std::vector<std::uint32_t> allocated_;  // The classes that have an allocation.
  std::set<std::size_t> contested_;       // The quotas that constrained the search.
  std::size_t search_work_left_ = 2'000'000;
  std::size_t search_floor_ = 0;  // The search stops when the remaining work budget falls to this.
};

}  // namespace fleetc
