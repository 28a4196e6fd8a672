// Small random fleets, as plain data and as the text of a fleet file.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <optional>
#include <random>
#include <utility>

#include "tests/support/fleets.h"

namespace fleetc::oracle {

constexpr int eighths = 8;  // Slices are counted in eighths of a machine.
constexpr std::array slices = {1, 2, 3, 3, 4, 5, 6, 8, 8};
constexpr std::array machine_cpus = {8, 16, 32};
constexpr std::array machine_gpus = {0, 8, 16};
constexpr std::array machine_devices = {8, 8, 16};
constexpr std::array machine_clouds = {0, 0,
                                       1};  // Machine `N` has the accelerator `aN` of vendor `vN`, if it has GPUs.
constexpr std::array<std::string_view, 6> failure_domains = {"", "node", "pool", "site", "cloud", "spot"};
constexpr std::array<std::string_view, 4> markets = {"", "on-demand", "spot", "reserved"};
constexpr std::array<std::string_view, 3> operating_systems = {"", "linux", "windows"};

constexpr Date tiny_fleet_date{2030, 6, 15};
enum class Reservation : std::uint8_t { None, FirstDay, LastDay, NotStarted, Expired };
constexpr std::array<std::string_view, 5> reservation_fields = {"", ", starts = 2030-06-15", ", expires = 2030-06-15",
                                                                ", starts = 2030-06-16", ", expires = 2030-06-14"};

using FailureDomains = std::vector<std::size_t>;  // Indices into `failure_domains`. The index 0 is ignored.

struct Runner {
  unsigned labels = 0;
  bool drained = false;
};

struct TinyPool {
  enum Size : std::uint8_t { Named, Max, Unsized } size = Named;
  std::size_t machine = 0;
  int site = 0;  // 0 means no site.
  int slice = eighths;
  int max = 0;
  unsigned labels = 0;
  bool drained = false;
  std::vector<Runner> nodes;
  bool slots = false;
  int hosts = 0;  // With `slots`.
  std::optional<std::size_t> fallback = {};
  std::size_t market = 0;  // For this and the next two, 0 means unknown.
  std::size_t os = 0;
  int disk = 0;
  Reservation reservation = Reservation::None;

  std::vector<std::size_t> list_machines() const {
    return fallback ? std::vector{machine, *fallback} : std::vector{machine};
  }
  bool is_outside_reservation() const { return reservation >= Reservation::NotStarted; }
};

struct TinyQuota {
  unsigned pools = 0;
  int resource = 0;  // 0 for CPUs, 1 for GPUs, 2 for hosts.
  int limit = 0;
  bool overcommit = false;
  std::size_t market = 0;  // For this and the next two, 0 means that the scope is absent.
  std::size_t accelerator = 0;
  int cloud = 0;
};

struct TinyJob {
  unsigned labels = 0;
  int parallel = 1;
  int gpus = 0;
  FailureDomains survive;
  int hosts = 1;
  int disk = 0;  // For this and the next three, 0 means no requirement.
  std::size_t vendor = 0;
  std::size_t os = 0;
  int devices = 0;
};

struct TinyFleet {
  std::vector<TinyPool> pools;
  std::vector<TinyQuota> quotas;
  std::vector<TinyJob> jobs;
  FailureDomains peak_survive;
  std::array<int, 3> site_clouds = {};  // 0 means unknown.

  int get_cloud(const TinyPool& pool, std::size_t machine) const {
    const int site_cloud = site_clouds.at(static_cast<std::size_t>(pool.site));
    return site_cloud != 0 ? site_cloud : machine_clouds.at(machine);
  }
  int get_cloud(const TinyPool& pool) const {
    const int cloud = get_cloud(pool, pool.machine);
    return cloud == get_cloud(pool, pool.fallback.value_or(pool.machine)) ? cloud : 0;
  }
};

class RandomGenerator {
 public:
  explicit RandomGenerator(unsigned seed) : engine_(seed) {}
  int generate_integer(int low, int high) {
    return low + static_cast<int>(engine_() % static_cast<unsigned>(high - low + 1));
  }
  unsigned generate_unsigned(int low, int high) { return static_cast<unsigned>(generate_integer(low, high)); }
  std::mt19937& get_engine() { return engine_; }

 private:
  std::mt19937 engine_;
};

inline TinyFleet generate_fleet(RandomGenerator& generator) {
  TinyFleet fleet;
  // Half of the fleets consist mainly of autoscaled pools that compete for quotas.
  const bool elastic = generator.generate_integer(0, 1) == 0;
  for (int i = generator.generate_integer(2, 4); i > 0; --i) {
    TinyPool pool{static_cast<TinyPool::Size>(generator.generate_integer(elastic && i > 1 ? 1 : 0, elastic ? 2 : 1)),
                  generator.generate_unsigned(0, 2),
                  generator.generate_integer(0, 2),
                  slices.at(generator.generate_unsigned(0, 8)),
                  generator.generate_integer(0, 5),
                  generator.generate_unsigned(1, 7),
                  generator.generate_integer(0, 11) == 0};
    for (int node = generator.generate_integer(1, 5); pool.size == TinyPool::Named && node > 0; --node) {
      pool.nodes.push_back({generator.generate_integer(0, 2) == 0 ? generator.generate_unsigned(0, 7) : 0,
                            generator.generate_integer(0, 6) == 0});
    }
    pool.slots = pool.size == TinyPool::Named && generator.generate_integer(0, 3) == 0;
    pool.hosts = generator.generate_integer(1, 3);
    // Pools on the same machines are common, as only they are packed together.
    if (!fleet.pools.empty() && generator.generate_integer(0, 2) == 0) {
      pool.machine = fleet.pools.back().machine;
      pool.site = fleet.pools.back().site;
    }
    fleet.pools.push_back(pool);
  }
  const int all_pools = (1 << fleet.pools.size()) - 1;
  for (int i = generator.generate_integer(0, 3); i > 0; --i) {
    const int resource = generator.generate_integer(0, 2);
    fleet.quotas.push_back({generator.generate_unsigned(1, all_pools), resource,
                            generator.generate_integer(1, resource == 0   ? 120
                                                          : resource == 1 ? 60
                                                                          : 6),
                            generator.generate_integer(0, elastic ? 2 : 1) > 0});
  }
  // A quota bounds every unsized pool, so that no size is unknown.
  if (elastic)
    fleet.quotas.push_back(
        {static_cast<unsigned>(all_pools), 2, generator.generate_integer(2, 6), generator.generate_integer(0, 1) > 0});
  for (int i = generator.generate_integer(1, 3); i > 0; --i) {
    fleet.jobs.push_back({generator.generate_integer(0, 2) == 0 ? generator.generate_unsigned(1, 7)
                                                                : 1U << generator.generate_unsigned(0, 2),
                          generator.generate_integer(1, 3),
                          generator.generate_integer(0, 3) == 0 ? generator.generate_integer(1, 4) : 0,
                          {generator.generate_integer(0, 2) == 0 ? generator.generate_unsigned(1, 3) : 0},
                          generator.generate_integer(0, 9) == 0 ? 2 : 1});
  }
  fleet.peak_survive = {generator.generate_unsigned(0, 3)};
  return fleet;
}

// Adds clouds, markets, fallbacks, reservations, quota scopes and further job requirements. Every fact that a scope or
// a requirement reads is known.
inline void add_supply_facts(TinyFleet& fleet, RandomGenerator& generator) {
  const auto generate_rarely = [&generator](int maximum) {
    return generator.generate_integer(0, 4) == 0 ? generator.generate_unsigned(1, maximum) : 0;
  };
  fleet.site_clouds = {0, 1, generator.generate_integer(0, 2)};
  for (TinyPool& pool : fleet.pools) {
    if (const std::size_t offset = generate_rarely(2); offset != 0) pool.fallback = (pool.machine + offset) % 3;
    pool.market = generator.generate_unsigned(0, 3);
    pool.os = 1 + generate_rarely(1);
    pool.disk = generator.generate_integer(2, 4);
    pool.reservation =
        generator.generate_integer(0, 2) == 0 ? Reservation(generator.generate_integer(1, 4)) : Reservation::None;
  }
  // The last quota keeps its scope, as it may be the only bound of a pool.
  for (std::size_t q = 0; q + 1 < fleet.quotas.size(); ++q) {
    TinyQuota quota = fleet.quotas[q];
    quota.market = generate_rarely(3);
    quota.accelerator = generate_rarely(2);
    quota.cloud = fleet.site_clouds.at(generate_rarely(2));
    for (std::size_t p = 0; p < fleet.pools.size(); ++p) {
      const TinyPool& pool = fleet.pools[p];
      if ((quota.market != 0 && pool.market == 0) || (quota.cloud != 0 && fleet.get_cloud(pool) == 0))
        quota.pools &= ~(1U << p);
    }
    if (quota.pools != 0) fleet.quotas[q] = quota;
  }
  for (TinyJob& job : fleet.jobs) {
    job.survive.push_back(generator.generate_integer(0, 1) == 0 ? generator.generate_unsigned(4, 5) : 0);
    job.disk = static_cast<int>(generate_rarely(4));
    job.vendor = generate_rarely(2);
    job.os = generate_rarely(2);
    job.devices = static_cast<int>(generate_rarely(6));
  }
  fleet.peak_survive.push_back(generator.generate_integer(0, 1) == 0 ? generator.generate_unsigned(4, 5) : 0);
}

inline std::string format_name_list(unsigned mask, char prefix) {
  std::vector<std::string> names;
  for (unsigned i = 0; mask >> i != 0; ++i) {
    if ((mask >> i & 1U) != 0) names.push_back(fmt::format("{}{}", prefix, i));
  }
  return fmt::format("[{}]", fmt::join(names, ", "));
}

inline std::string format_survive_field(const FailureDomains& domains) {
  std::vector<std::string_view> names;
  for (const std::size_t index : domains) {
    if (index != 0) names.push_back(failure_domains.at(index));
  }
  return names.empty() ? "" : fmt::format(", survive = [{}]", fmt::join(names, ", "));
}

// Returns an empty string if `value` is 0 or empty.
template <class T>
std::string format_optional_field(std::string_view format, const T& value) {
  return value == T() ? "" : ", " + fmt::format(fmt::runtime(format), value);
}

inline std::string format_supply_fields(const TinyPool& pool) {
  return fmt::format("machine = [m{}]{}{}{}{}", fmt::join(pool.list_machines(), ", m"),
                     format_optional_field("market = {}", markets.at(pool.market)),
                     format_optional_field("os = {}", operating_systems.at(pool.os)),
                     format_optional_field("disk = {}GiB", pool.disk),
                     reservation_fields.at(std::to_underlying(pool.reservation)));
}

inline std::string format_scope_fields(const TinyQuota& quota) {
  return format_optional_field("market = {}", markets.at(quota.market)) +
         format_optional_field("accelerator = a{}", quota.accelerator) +
         format_optional_field("cloud = c{}", quota.cloud);
}

inline std::string format_requirement_fields(const TinyJob& job) {
  return format_optional_field("disk = {}GiB", job.disk) + format_optional_field("vendor = v{}", job.vendor) +
         format_optional_field("os = {}", operating_systems.at(job.os)) +
         format_optional_field("devices = {{ example.com/nic = {} }}", job.devices);
}

inline Lines format_declarations(const TinyFleet& fleet) {
  Lines lines = {"accelerator a1 { vendor = v1 }", "accelerator a2 { vendor = v2 }"};
  for (std::size_t s = 1; s < fleet.site_clouds.size(); ++s) {
    lines.push_back(fmt::format("site s{} {{ description = d{} }}", s,
                                format_optional_field("cloud = c{}", fleet.site_clouds.at(s))));
  }
  for (std::size_t m = 0; m < machine_cpus.size(); ++m) {
    lines.push_back(fmt::format("machine m{} {{ cpus = {}, gpus = {}, devices = {{ example.com/nic = {} }}{}{} }}", m,
                                machine_cpus.at(m), machine_gpus.at(m), machine_devices.at(m),
                                format_optional_field("accelerator = a{}", m),
                                format_optional_field("cloud = c{}", machine_clouds.at(m))));
  }
  std::array<Lines, 3> extra_carriers;
  for (std::size_t p = 0; p < fleet.pools.size(); ++p) {
    const TinyPool& pool = fleet.pools[p];
    const std::string size = pool.size == TinyPool::Named
                                 ? fmt::format(", nodes = p{}_[0-{}]", p, pool.nodes.size() - 1)
                             : pool.size == TinyPool::Max ? fmt::format(", max = {}", pool.max)
                                                          : "";
    lines.push_back(fmt::format("pool p{} {{ {}, slice = {}/8, labels = {}{}{}{} }}", p, format_supply_fields(pool),
                                pool.slice, format_name_list(pool.labels, 'l'), size,
                                pool.site == 0 ? "" : fmt::format(", site = s{}", pool.site),
                                pool.slots ? fmt::format(", slots = true, hosts = {}", pool.hosts) : ""));
    if (pool.drained) lines.push_back(fmt::format("drain p{} {{ pool = true, reason = r }}", p));
    for (std::size_t n = 0; n < pool.nodes.size(); ++n) {
      if (pool.nodes[n].drained) lines.push_back(fmt::format("drain p{}_{} {{ reason = r }}", p, n));
      for (std::size_t l = 0; l < extra_carriers.size(); ++l) {
        if ((pool.nodes[n].labels >> l & 1U) != 0) extra_carriers.at(l).push_back(fmt::format("p{}_{}", p, n));
      }
    }
  }
  for (std::size_t l = 0; l < extra_carriers.size(); ++l) {
    lines.push_back(fmt::format("label l{} {{ nodes = [{}] }}", l, fmt::join(extra_carriers.at(l), ", ")));
  }
  for (std::size_t q = 0; q < fleet.quotas.size(); ++q) {
    const TinyQuota& quota = fleet.quotas[q];
    lines.push_back(fmt::format("quota q{} {{ pools = {}, {} = {}, overcommit = {}{} }}", q,
                                format_name_list(quota.pools, 'p'),
                                quota.resource == 0   ? "cpus"
                                : quota.resource == 1 ? "gpus"
                                                      : "hosts",
                                quota.limit, quota.overcommit, format_scope_fields(quota)));
  }
  for (std::size_t j = 0; j < fleet.jobs.size(); ++j) {
    const TinyJob& job = fleet.jobs[j];
    lines.push_back(fmt::format("job j{} {{ runs-on = {}, parallel = {}, gpus = {}, hosts = {}{}{} }}", j,
                                format_name_list(job.labels, 'l'), job.parallel, job.gpus, job.hosts,
                                format_survive_field(job.survive), format_requirement_fields(job)));
  }
  lines.push_back(fmt::format("peak all {{ jobs = *{} }}", format_survive_field(fleet.peak_survive)));
  return lines;
}

}  // namespace fleetc::oracle
