// The usage of one quota, in whole machines: the runners of one machine type at one site are packed onto as few
// machines as possible. Fixed pools are always charged for their full size. The other pools, called members, are
// charged for the runners that they start.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "compiler/model/packing.h"
#include "fleetc/capacity.h"

namespace fleetc {

// Which autoscaled pools are members: all of them, or only those without a declared size.
enum class Members : std::uint8_t { Autoscaled, Unsized };

// Whether pools with different prices may share a machine. For costs they may not, since a machine has one price.
enum class Sharing : std::uint8_t { AtAnyPrice, AtOnePrice };

// Whether `Quota::possible_pools` are charged in addition to `Quota::pools`.
enum class Scope : std::uint8_t { Certain, Possible };

// False for a pool outside its reservation, and for a drained autoscaled pool.
inline bool has_machines(const Pool& pool) { return !pool.is_outside_reservation && (pool.nodes || !pool.drain); }
// False if `resource` of no quota can be charged for `pool`, whatever its unknown values are.
bool may_use_resource(const Fleet& fleet, const Pool& pool, Resource resource);

class QuotaLedger {
 public:
  // A group of machines that runners may share.
  struct Line {
    std::vector<MachineId> machines;  // Sorted. Any of them may be launched, so `per_machine` is their maximum.
    std::optional<Fraction> price;    // Only with Sharing::AtOnePrice.
    PerResource<std::optional<Fraction>> per_machine;
    Slices slices;
    std::optional<Count> hosts;  // If set, the line has one pool, whose first runner is charged for all these machines.
    bool hosts_known = true;
    std::vector<PoolId> fixed_pools;
    std::vector<Fraction> fixed_pool_slices;  // Indexed like `fixed_pools`.
    std::vector<Count> fixed_runners;         // By slice.
    MachineCount fixed_machines;
  };

  struct Member {
    PoolId pool;
    std::size_t line = 0;
    std::size_t slice = 0;  // An index into the slices of its line.
  };

  // `quota` and `packer` must outlive the ledger.
  QuotaLedger(const Fleet& fleet, const Quota& quota, Members members, Estimate estimate, Packer& packer,
              Sharing sharing = Sharing::AtAnyPrice, Scope scope = Scope::Certain);

  const Quota& get_quota() const { return *quota_; }
  std::span<const Line> get_lines() const { return lines_; }
  std::span<const Member> get_members() const { return members_; }
  // Returns the amount of `resource` that one machine of `line` uses, or 0 if it is unknown.
  Fraction get_per_machine(std::size_t line, Resource resource) const {
    return lines_[line].per_machine[resource].value_or(0);
  }
  // Returns the machine fraction of one runner of `member`, or 0 if the pool is charged for its `hosts`.
  Fraction get_slice(std::size_t member) const;
  // Bounds the machine count for `runners` of `line`. `select_bound` picks the bound for this ledger's estimate.
  MachineCount count_machines(std::size_t line, std::span<const Count> runners) const;
  Count select_bound(MachineCount count) const {
    return estimate_ == Estimate::Pessimistic ? count.maximum : count.minimum;
  }
  Packer& get_packer() const { return *packer_; }
  // The known part of the fixed pools' charge, and whether it is complete.
  Fraction get_fixed_charge(Resource resource) const { return fixed_[resource]; }
  bool is_fixed_known(Resource resource) const { return !fixed_unknown_[resource]; }
  // Whether all values are known that determine if the runners of `member` fit.
  bool can_evaluate(std::size_t member) const;

 private:
  void charge_fixed_pools(const Fleet& fleet);

  const Quota* quota_;
  Estimate estimate_;
  Packer* packer_;
  std::vector<Line> lines_;
  std::vector<Member> members_;
  PerResource<Fraction> fixed_;
  PerResource<bool> fixed_unknown_;
};

// Tracks a quota's usage as the runners of its members start and stop, initially none. Construction is cheap, and each
// update is independent of the runner and pool counts. `ledger` must outlive this object.
class Charge {
 public:
  explicit Charge(const QuotaLedger& ledger);

  // A negative `runners` stops runners.
  void start_runners(std::size_t member, Count runners);

  const QuotaLedger& get_ledger() const { return *ledger_; }
  Fraction get_total(Resource resource) const { return totals_[resource]; }
  // Returns the total with the lower bound of every inexact packing. Linear in the number of lines.
  Fraction compute_lower_bound(Resource resource) const;
  Count get_machines(std::size_t line) const;
  std::span<const Count> get_runners(std::size_t line) const;
  // Whether the started runners, not the fixed pools alone, cause the limit on `resource` (or any limit) to be
  // exceeded.
  bool exceeds_limit(Resource resource) const;
  bool exceeds_any_limit() const;
  // Returns how many more runners of `member` fit, up to `requested`, which is the result if no limit applies.
  Count compute_headroom(std::size_t member, Count requested = Capacity::unbounded);

 private:
  struct LineUsage {
    std::vector<Count> runners;  // Indexed by slice. Includes the runners of the fixed pools.
    MachineCount machines;
  };

  LineUsage& get_line_usage(std::size_t line);

  const QuotaLedger* ledger_;
  std::map<std::size_t, LineUsage> line_usages_;
  PerResource<Fraction> totals_;  // Only of the resources that the quota limits.
};

}  // namespace fleetc
