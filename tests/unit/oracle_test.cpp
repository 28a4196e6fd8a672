// Compares the checker with a brute-force implementation of the rules, on small random fleets. The oracle shares no
// code with the compiler: it tries every assignment of job copies to runners, and of runners to machines.
#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "tests/support/catch.h"
#include "tests/support/tiny_fleets.h"

namespace fleetc::oracle {
namespace {

using RunnerCounts = std::vector<int>;  // The number of started runners in each autoscaled pool.

// `runners` holds slices in ascending order. Tries every subset that can share a machine with the largest.
int compute_min_machines(const std::vector<int>& runners) {
  static std::map<std::vector<int>, int> cache = {{{}, 0}};
  if (const auto found = cache.find(runners); found != cache.end()) return found->second;
  int min_machines = static_cast<int>(runners.size());
  const std::function<void(std::vector<int>, std::size_t, int)> fill_machine =
      [&](std::vector<int> rest, std::size_t first, int free_capacity) {
        min_machines = std::min(min_machines, 1 + compute_min_machines(rest));
        for (std::size_t i = first; i < rest.size() && rest[i] <= free_capacity; ++i) {
          if (i > first && rest[i] == rest[i - 1]) continue;
          std::vector<int> remaining = rest;
          remaining.erase(remaining.begin() + static_cast<std::ptrdiff_t>(i));
          fill_machine(remaining, i, free_capacity - rest[i]);
        }
      };
  fill_machine({runners.begin(), runners.end() - 1}, 0, eighths - runners.back());
  return cache[runners] = min_machines;
}

class BruteForce {
 public:
  explicit BruteForce(const TinyFleet& fleet) : fleet_(fleet), no_runners_(fleet.pools.size()), started_(no_runners_) {
    for (const TinyQuota& quota : fleet.quotas) exceeded_alone_.push_back(compute_max_charge(quota, {}) > quota.limit);
    for (std::size_t q = 0; q < fleet.quotas.size(); ++q) {
      const TinyQuota& quota = fleet.quotas[q];
      limiting_quotas_.push_back(find_limiting_quotas(q));
      charged_.push_back(compute_max_charge(quota, limiting_quotas_[q]));
      competing_.push_back(quota.overcommit || exceeded_alone_[q] || !limiting_quotas_[q].empty());
      if (exceeded_alone_[q] && charged_[q] <= quota.limit) exercised_rules.insert("nested quota");
    }
    for (std::size_t p = 0; p < fleet.pools.size(); ++p) {
      const TinyPool& pool = fleet.pools[p];
      for (const Runner& node : pool.nodes) {
        offered_ |= pool.labels | node.labels;
        if (!node.drained && !pool.drained && !pool.is_outside_reservation())
          slots_.push_back({p, pool.labels | node.labels});
      }
      offered_ |= pool.labels;
      if (pool.size == TinyPool::Named || pool.drained || pool.is_outside_reservation()) continue;
      for (started_[p] = 1; started_[p] <= compute_max_runners(p) && is_within_quotas(); ++started_[p])
        slots_.push_back({p, pool.labels});
      started_[p] = 0;
    }
  }

  std::set<std::string> compute_diagnostics() {
    std::set<std::string> found;
    for (std::size_t q = 0; q < fleet_.quotas.size(); ++q) {
      if (charged_[q] > fleet_.quotas[q].limit) found.insert(fmt::format("quota-exceeded q{}", q));
      if (count_pools_in_scope(fleet_.quotas[q]) == 0) found.insert(fmt::format("not-checked q{}", q));
    }
    for (std::size_t p = 0; p < fleet_.pools.size(); ++p) {
      for (const std::size_t machine : fleet_.pools[p].list_machines()) {
        if (machine_clouds.at(machine) != 0 && machine_clouds.at(machine) != fleet_.get_cloud(fleet_.pools[p], machine))
          found.insert(fmt::format("site-mismatch p{}", p));
      }
    }
    Copies peak;
    for (std::size_t j = 0; j < fleet_.jobs.size(); ++j) {
      const TinyJob& job = fleet_.jobs[j];
      if ((job.labels & ~offered_) != 0) continue;
      const Copies copies(static_cast<std::size_t>(job.parallel), &job);
      peak.insert(peak.end(), copies.begin(), copies.end());
      bool routable = false;
      for (const Slot& slot : slots_) {
        if ((job.labels & ~slot.labels) != 0) continue;
        routable = true;
        if (!meets_requirements(fleet_.pools[slot.pool], job)) found.insert(fmt::format("job-too-large j{}", j));
      }
      const std::string_view code = routable ? evaluate_capacity(copies, job.survive, "job-short") : "job-unroutable";
      if (!code.empty()) found.insert(fmt::format("{} j{}", code, j));
    }
    if (const auto code = evaluate_capacity(peak, fleet_.peak_survive, "peak-short"); !code.empty())
      found.insert(fmt::format("{} all", code));
    return found;
  }

  bool uses_expiring_pool(const TinyJob& job) const {
    return std::ranges::any_of(slots_, [&](const Slot& slot) {
      return (job.labels & ~slot.labels) == 0 && fleet_.pools[slot.pool].reservation == Reservation::LastDay;
    });
  }

  std::set<std::string> exercised_rules;

 private:
  struct Slot {
    std::size_t pool;
    unsigned labels;
    bool taken = false;
  };
  using Copies = std::vector<const TinyJob*>;
  using Quotas = std::vector<const TinyQuota*>;

  static bool meets_requirements(const TinyPool& pool, const TinyJob& job) {
    const int slice = pool.slots ? eighths : pool.slice;
    const auto fits_machine = [&](std::size_t machine) {
      return machine_gpus.at(machine) * slice / eighths >= job.gpus &&
             machine_devices.at(machine) * slice / eighths >= job.devices && (job.vendor == 0 || job.vendor == machine);
    };
    return std::ranges::all_of(pool.list_machines(), fits_machine) && job.hosts <= (pool.slots ? pool.hosts : 1) &&
           job.disk <= pool.disk && (job.os == 0 || job.os == pool.os);
  }

  // Returns a bit for each machine of pool `p` that is in the scope of `quota`.
  unsigned get_machines_in_scope(const TinyQuota& quota, std::size_t p) const {
    const TinyPool& pool = fleet_.pools[p];
    if ((quota.pools >> p & 1U) == 0 || (quota.market != 0 && quota.market != pool.market)) return 0;
    unsigned machines = 0;
    for (const std::size_t machine : {pool.machine, pool.fallback.value_or(pool.machine)}) {
      if ((quota.accelerator == 0 || quota.accelerator == machine) &&
          (quota.cloud == 0 || quota.cloud == fleet_.get_cloud(pool, machine)))
        machines |= 1U << machine;
    }
    return machines;
  }

  int count_pools_in_scope(const TinyQuota& quota) const {
    int pool_count = 0;
    for (std::size_t p = 0; p < fleet_.pools.size(); ++p) pool_count += get_machines_in_scope(quota, p) != 0 ? 1 : 0;
    return pool_count;
  }

  bool covers_pool(const TinyQuota& quota, std::size_t pool) const {
    return get_machines_in_scope(quota, pool) != 0 && !fleet_.pools[pool].is_outside_reservation();
  }

  int get_machine_charge(const TinyQuota& quota, std::size_t pool) const {
    const unsigned machines = get_machines_in_scope(quota, pool);
    int charge = 0;
    for (std::size_t m = 0; m < machine_cpus.size(); ++m) {
      if ((machines >> m & 1U) != 0)
        charge = std::max(charge, quota.resource == 0   ? machine_cpus.at(m)
                                  : quota.resource == 1 ? machine_gpus.at(m)
                                                        : 1);
    }
    return charge;
  }

  int compute_charge(const TinyQuota& quota, const RunnerCounts& started) {
    std::map<std::pair<std::size_t, int>, std::pair<int, std::vector<int>>> lines;
    int total = 0;
    for (std::size_t p = 0; p < fleet_.pools.size(); ++p) {
      const TinyPool& pool = fleet_.pools[p];
      if (!covers_pool(quota, p)) continue;
      if (pool.slots) {
        total += pool.hosts * get_machine_charge(quota, p);
        continue;
      }
      auto& [machine_charge, runners] = lines[{get_machines_in_scope(quota, p), pool.site}];
      machine_charge = get_machine_charge(quota, p);
      runners.insert(runners.end(),
                     pool.size == TinyPool::Named ? pool.nodes.size() : static_cast<std::size_t>(started[p]),
                     pool.slice);
    }
    for (auto& [key, line] : lines) {
      std::ranges::sort(line.second);
      const int machines = compute_min_machines(line.second);
      if (std::accumulate(line.second.begin(), line.second.end(), 0) <= (machines - 1) * eighths)
        exercised_rules.insert("packing");
      total += line.first * machines;
    }
    return total;
  }

  // Runners fit if the charge is within the limit, or does not exceed the charge without any started runner.
  bool fits_quota(const TinyQuota& quota, const RunnerCounts& started) {
    return compute_charge(quota, started) <= std::max(quota.limit, compute_charge(quota, no_runners_));
  }

  // Returns the stated sizes of the pools that are charged to `quota`.
  RunnerCounts get_stated_sizes(const TinyQuota& quota) const {
    RunnerCounts sizes = no_runners_;
    for (std::size_t p = 0; p < sizes.size(); ++p) {
      const TinyPool& pool = fleet_.pools[p];
      if (pool.size == TinyPool::Max && !pool.drained && covers_pool(quota, p) && get_machine_charge(quota, p) > 0)
        sizes[p] = pool.max;
    }
    return sizes;
  }

  // Returns the quotas that cannot fit the stated sizes of quota `q`. Exceeded quotas do not limit each other.
  Quotas find_limiting_quotas(std::size_t q) {
    Quotas limiting_quotas;
    const TinyQuota& quota = fleet_.quotas[q];
    for (std::size_t i = 0; i < fleet_.quotas.size(); ++i) {
      const TinyQuota& other = fleet_.quotas[i];
      const bool can_limit = !exceeded_alone_[i] || count_pools_in_scope(other) < count_pools_in_scope(quota);
      if (i != q && can_limit && !fits_quota(other, get_stated_sizes(quota))) limiting_quotas.push_back(&other);
    }
    return limiting_quotas;
  }

  int compute_max_charge(const TinyQuota& quota, const Quotas& limiting_quotas) {
    const RunnerCounts sizes = get_stated_sizes(quota);
    int maximum = 0;
    RunnerCounts started = no_runners_;
    const std::function<void(std::size_t, bool)> enumerate_sizes = [&](std::size_t p, bool any_started) {
      if (p == sizes.size()) {
        maximum = std::max(maximum, compute_charge(quota, started));
        return;
      }
      const int largest = quota.overcommit && any_started ? 0 : sizes[p];
      for (; started[p] <= largest; ++started[p]) {
        if (!std::ranges::all_of(limiting_quotas, [&](const TinyQuota* other) { return fits_quota(*other, started); }))
          break;
        enumerate_sizes(p + 1, any_started || started[p] > 0);
      }
      started[p] = 0;
    };
    enumerate_sizes(0, false);
    return maximum;
  }

  // A pool without a size gets the whole machines that stated sizes leave, unless it competes with those for a quota.
  int compute_max_runners(std::size_t p) const {
    const TinyPool& pool = fleet_.pools[p];
    if (pool.size == TinyPool::Max) return pool.max;
    int maximum = std::numeric_limits<int>::max();
    for (std::size_t q = 0; q < fleet_.quotas.size(); ++q) {
      const TinyQuota& quota = fleet_.quotas[q];
      if (!covers_pool(quota, p) || quota.overcommit || !competing_[q] || get_machine_charge(quota, p) == 0) continue;
      if (std::ranges::any_of(limiting_quotas_[q], [&](const TinyQuota* other) { return covers_pool(*other, p); }))
        continue;
      maximum = std::min(
          maximum, std::max(quota.limit - charged_[q], 0) / get_machine_charge(quota, p) * (eighths / pool.slice));
    }
    return maximum;
  }

  bool is_within_quotas() {
    for (std::size_t q = 0; q < fleet_.quotas.size(); ++q) {
      RunnerCounts charged = started_;
      for (std::size_t p = 0; p < charged.size() && !competing_[q]; ++p)
        charged[p] = std::max(charged[p], get_stated_sizes(fleet_.quotas[q])[p]);
      if (!fits_quota(fleet_.quotas[q], charged)) return false;
    }
    return true;
  }

  bool can_assign_jobs(std::span<const TinyJob* const> copies) {
    if (copies.empty()) return true;
    std::set<std::pair<std::size_t, unsigned>> tried;
    for (Slot& slot : slots_) {
      if (slot.taken || (copies.front()->labels & ~slot.labels) != 0 || !tried.emplace(slot.pool, slot.labels).second)
        continue;
      if (slot.pool == failed_host_pool_ && copies.front()->hosts >= fleet_.pools[slot.pool].hosts) {
        exercised_rules.insert("scheduler host");
        continue;
      }
      slot.taken = true;
      ++started_[slot.pool];
      const bool is_assigned = is_within_quotas() && can_assign_jobs(copies.subspan(1));
      --started_[slot.pool];
      slot.taken = false;
      if (is_assigned) return true;
    }
    return false;
  }

  // Whether `copies` fit after each way to fill `free_capacity` with failed runners of `pools`, from slot `first` on.
  bool survives_machine_failure(const Copies& copies, unsigned pools, std::size_t first, int free_capacity) {
    std::set<std::pair<std::size_t, unsigned>> tried;
    for (std::size_t i = first; i < slots_.size(); ++i) {
      Slot& slot = slots_[i];
      const int slice = fleet_.pools[slot.pool].slots ? eighths : fleet_.pools[slot.pool].slice;
      if ((pools >> slot.pool & 1U) == 0 || slice > free_capacity || !tried.emplace(slot.pool, slot.labels).second)
        continue;
      slot.taken = true;
      const bool has_survived = survives_machine_failure(copies, pools, i + 1, free_capacity - slice);
      slot.taken = false;
      if (!has_survived) return false;
    }
    return !tried.empty() || can_assign_jobs(copies);
  }

  // Simulates a failure that affects `machine` of pool `p`. If `is_pessimistic`, every unknown value takes its worst
  // case.
  bool survives_failure(const Copies& copies, std::string_view failure_domain, std::size_t p, std::size_t machine,
                        bool is_pessimistic) {
    const TinyPool& pool = fleet_.pools[p];
    const auto is_sliced = [](const TinyPool& candidate) { return !candidate.slots && candidate.slice < eighths; };
    unsigned pools = failure_domain == "spot" ? 0 : 1U << p;
    for (std::size_t i = 0; i < fleet_.pools.size(); ++i) {
      const TinyPool& other = fleet_.pools[i];
      const bool same_site = other.site == 0 ? is_pessimistic : other.site == pool.site;
      const bool same_machine = is_pessimistic && is_sliced(pool) && is_sliced(other) &&
                                (other.machine == machine || other.fallback == machine) && other.site == pool.site;
      const int cloud = fleet_.get_cloud(other);
      const bool same_cloud =
          cloud != 0 ? cloud == fleet_.get_cloud(pool) : is_pessimistic || (fleet_.get_cloud(pool) == 0 && same_site);
      const bool is_spot = other.market == 0 ? is_pessimistic : markets.at(other.market) == "spot";
      if ((failure_domain == "site" && same_site) || (failure_domain == "node" && same_machine) ||
          (failure_domain == "cloud" && same_cloud) || (failure_domain == "spot" && is_spot))
        pools |= 1U << i;
    }
    if (failure_domain == "node" && pool.slots) failed_host_pool_ = p;
    for (Slot& slot : slots_) slot.taken = failure_domain != "node" && (pools >> slot.pool & 1U) != 0;
    const bool survived = survives_machine_failure(copies, pools, 0, failure_domain == "node" ? eighths : 0);
    for (Slot& slot : slots_) slot.taken = false;
    failed_host_pool_.reset();
    return survived;
  }

  std::string_view evaluate_capacity(const Copies& copies, const FailureDomains& domains,
                                     std::string_view shortage_code) {
    if (!can_assign_jobs(copies)) return shortage_code;
    for (const bool is_pessimistic : {false, true}) {
      for (const std::size_t domain : domains) {
        for (std::size_t p = 0; domain != 0 && p < fleet_.pools.size(); ++p) {
          const auto survives = [&](std::size_t machine) {
            return survives_failure(copies, failure_domains.at(domain), p, machine, is_pessimistic);
          };
          if (std::ranges::all_of(fleet_.pools[p].list_machines(), survives)) continue;
          exercised_rules.insert(fmt::format("{} {}", is_pessimistic ? "unknown" : "lost", failure_domains.at(domain)));
          return is_pessimistic ? "not-checked" : "single-point";
        }
      }
    }
    return "";
  }

  const TinyFleet& fleet_;
  const RunnerCounts no_runners_;
  RunnerCounts started_;
  std::vector<bool> exceeded_alone_;  // This and the next three are indexed by quota.
  std::vector<Quotas> limiting_quotas_;
  std::vector<int> charged_;
  std::vector<bool> competing_;
  std::vector<Slot> slots_;
  std::optional<std::size_t> failed_host_pool_;
  unsigned offered_ = 0;
};

// Returns "stranded jN" for each job that uses a pool on its last day, and has enough runners only with such pools.
std::set<std::string> find_stranded_jobs(const TinyFleet& fleet, const BruteForce& oracle,
                                         const std::set<std::string>& diagnostics) {
  if (!std::ranges::contains(fleet.pools, Reservation::LastDay, &TinyPool::reservation)) return {};
  TinyFleet next_day = fleet;
  for (TinyPool& pool : next_day.pools) {
    if (pool.reservation == Reservation::LastDay) pool.reservation = Reservation::Expired;
    if (pool.reservation == Reservation::NotStarted) pool.reservation = Reservation::FirstDay;
  }
  const std::set<std::string> next_diagnostics = BruteForce(next_day).compute_diagnostics();
  std::set<std::string> stranded;
  for (std::size_t j = 0; j < fleet.jobs.size(); ++j) {
    const auto is_short = [j](const std::set<std::string>& found) {
      return std::ranges::any_of(std::array{"job-unroutable", "job-short", "single-point"},
                                 [&](const char* code) { return found.contains(fmt::format("{} j{}", code, j)); });
    };
    if (oracle.uses_expiring_pool(fleet.jobs[j]) && !is_short(diagnostics) && is_short(next_diagnostics))
      stranded.insert(fmt::format("stranded j{}", j));
  }
  return stranded;
}

std::set<std::string> run_checker(const std::string& source) {
  const Compilation compilation = compile_text(source, {.today = tiny_fleet_date});
  REQUIRE(compilation.resolved);
  std::set<std::string> found;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    // A quota that covers no pool checks nothing, so the oracle lists it as `not-checked`.
    if (diagnostic.code == Code::SettingIgnored) found.insert("not-checked " + diagnostic.subject);
    const bool is_unchecked = diagnostic.code == Code::NotChecked && !diagnostic.message.ends_with("unknown label");
    if (is_unchecked || (diagnostic.severity == Severity::Error && diagnostic.code != Code::LabelUnknown)) {
      found.insert(fmt::format("{} {}", info(diagnostic.code).name, diagnostic.subject));
    }
    for (const char* job : {"j0", "j1", "j2"}) {
      if (diagnostic.code == Code::ReservationExpiring && diagnostic.message.contains(fmt::format("job `{}`", job)))
        found.insert(fmt::format("stranded {}", job));
    }
  }
  return found;
}

TEST_CASE("diagnostics agree with brute force, in any order of declarations") {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 7000; ++seed) {
    RandomGenerator generator(seed);
    TinyFleet fleet = generate_fleet(generator);
    if (seed >= 4000) add_supply_facts(fleet, generator);
    BruteForce oracle(fleet);
    std::set<std::string> expected = oracle.compute_diagnostics();
    expected.merge(find_stranded_jobs(fleet, oracle, expected));
    for (const std::string& rule : oracle.exercised_rules) ++seen[rule];
    Lines lines = format_declarations(fleet);
    for (int order = 0; order < 2; ++order) {
      const std::string source = fmt::to_string(fmt::join(lines, "\n"));
      CAPTURE(seed, source);
      REQUIRE(run_checker(source) == expected);
      std::shuffle(lines.begin(), lines.end(), generator.get_engine());
    }
    ++seen[expected.empty() ? "healthy" : "faulty"];
    for (const std::string& verdict : expected) ++seen[verdict.substr(0, verdict.find(' '))];
  }
  for (const char* outcome : {"healthy", "not-checked", "quota-exceeded", "job-unroutable", "job-too-large",
                              "job-short", "peak-short", "single-point", "stranded"}) {
    CAPTURE(outcome);
    CHECK(seen[outcome] > 100);
  }
  for (const char* rule : {"packing", "nested quota", "scheduler host", "unknown site", "unknown node", "unknown cloud",
                           "unknown spot", "lost cloud", "lost spot"}) {
    CAPTURE(rule);
    CHECK(seen[rule] > 2);
  }
}

TEST_CASE("an unknown `market` never hides an error of a job, peak or quota") {
  int undecided_count = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    RandomGenerator generator(seed);
    TinyFleet fleet = generate_fleet(generator);
    add_supply_facts(fleet, generator);
    if (std::ranges::all_of(fleet.quotas, [](const TinyQuota& quota) { return quota.market == 0; })) continue;
    const std::set<std::string> expected = BruteForce(fleet).compute_diagnostics();
    for (TinyPool& pool : fleet.pools) pool.market *= generator.generate_unsigned(0, 1);
    const std::string source = fmt::to_string(fmt::join(format_declarations(fleet), "\n"));
    const std::set<std::string> found = run_checker(source);
    const bool has_unchecked_quota =
        std::ranges::any_of(found, [](const std::string& line) { return line.starts_with("not-checked q"); });
    undecided_count += has_unchecked_quota ? 1 : 0;
    for (const std::string& line : expected) {
      const std::string subject = line.substr(line.find(' '));
      const bool is_reported =
          std::ranges::any_of(found, [&](const std::string& each) { return each.ends_with(subject); });
      CAPTURE(seed, source, line, found);
      // Jobs are checked against the stated sizes while a quota is `not-checked`.
      if (!line.starts_with("not-checked"))
        REQUIRE((is_reported || (has_unchecked_quota && !subject.starts_with(" q"))));
    }
  }
  CHECK(undecided_count > 50);
}

}  // namespace
}  // namespace fleetc::oracle
