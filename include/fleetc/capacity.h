// How many runners the fleet can have at once, under its quotas.
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fleetc/fleet.h"

namespace fleetc {

enum class Resource : std::uint8_t { Cpus, Gpus, Hosts };
inline constexpr std::array all_resources = {Resource::Cpus, Resource::Gpus, Resource::Hosts};

template <class T>
struct PerResource {
  std::array<T, all_resources.size()> values{};

  T& operator[](Resource resource) { return values[static_cast<std::size_t>(resource)]; }
  const T& operator[](Resource resource) const { return values[static_cast<std::size_t>(resource)]; }
};

// The quota's field: `cpus`, `gpus` or `hosts`.
std::string_view to_string(Resource resource);
// Returns text such as "64 CPUs" or "1 host".
std::string format_resource_amount(Fraction amount, Resource resource);
const OptionalField<Count>& get_limit(const Quota& quota, Resource resource);

// Selects the bound that replaces unknown values. A demand that fits under `Pessimistic` always fits, and one that
// fails under `Optimistic` always fails.
enum class Estimate : std::uint8_t { Pessimistic, Optimistic };

// The total in-service capacity of some runners. A total is absent if a term is unknown or a quota is shared.
struct Supply {
  std::optional<Count> runners;
  std::optional<Fraction> gpus;
  std::optional<QuotaId> shared_quota;  // Their pools compete for this quota, so there is no total.
  bool autoscaled = false;              // The totals include the maximum size of an autoscaled pool.
};

struct PoolRunners {
  PoolId pool;
  Count runners = 0;
};

struct QuotaUsage {
  Resource resource = Resource::Hosts;
  Count limit = 0;
  // The usage at the declared pool sizes, limited by other quotas. With `overcommit`, it counts only the named nodes
  // and the largest autoscaled pool.
  Fraction charged;
  bool known = true;  // If false, `charged` is only a lower bound.
  std::optional<PoolId> largest;
  bool undecided = false;               // `known` is false because a search reached its work limit.
  std::vector<PoolRunners> autoscaled;  // The runners that are charged in addition to the named nodes.
  std::vector<QuotaId> limited_by;      // The quotas that keep some pools below their declared sizes.

  std::optional<Fraction> get_headroom() const { return known ? std::optional(limit - charged) : std::nullopt; }
};

class QuotaLedger;

// `fleet` must outlive this object. Throws LimitExceeded. Not thread-safe.
class Capacity {
 public:
  static constexpr Count unbounded = std::numeric_limits<Count>::max();

  // A quota that is charged for each runner that a pool starts, and the pool's member index in its ledger.
  struct Membership {
    QuotaId quota;
    std::size_t member = 0;
  };
  // The maximum number of in-service runners of a class when no other autoscaled pool is running.
  struct Ceiling {
    Count runners = 0;
    std::optional<QuotaId> set_by;
  };

  Capacity(const Fleet& fleet, Budget& budget);
  ~Capacity();

  const Fleet& get_fleet() const { return fleet_; }
  const QuotaLedger& get_ledger(QuotaId quota, Estimate estimate) const;
  std::span<const Membership> get_memberships(PoolId pool, Estimate estimate) const;
  const Ceiling& get_ceiling(ClassId runners, Estimate estimate) const;
  // Returns nothing if the class is unbounded, or if its ceiling depends on an undeclared value.
  std::optional<Count> get_known_ceiling(ClassId runners) const;

  // `runners` must not contain duplicates.
  Supply compute_supply(std::span<const ClassId> runners) const;
  Supply compute_supply(PoolId pool) const;
  // Returns one element for each limit of `quota`.
  std::vector<QuotaUsage> compute_quota_usage(QuotaId quota) const;

 private:
  struct State;

  const Fleet& fleet_;
  std::unique_ptr<State> state_;
};

}  // namespace fleetc
