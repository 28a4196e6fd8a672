// Tests which changes produce a diff entry, through the library interface.
#include "compiler/analysis/diff/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>
#include <random>
#include <set>

#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

struct FleetComparison {
  FleetComparison(std::string old_text, std::string new_text, CompileOptions new_options = {})
      : before(compile_text(std::move(old_text))), after(compile_text(std::move(new_text), std::move(new_options))) {
    INFO(fmt::to_string(fmt::join(list_diagnostics(before, Severity::Error), "; "))
         << fmt::to_string(fmt::join(list_diagnostics(after, Severity::Error), "; ")));
    REQUIRE((before.resolved && after.resolved));
    diff = diff_fleets(before, after);
  }

  // Excludes diagnostics, so that a warning alone does not count as an entry.
  std::size_t count_entries() const {
    return diff.labels.size() + diff.nodes.size() + diff.hardware.size() + diff.quotas.size() +
           diff.declarations.size();
  }

  Compilation before;
  Compilation after;
  FleetDiff diff;
};

TEST_CASE("runners that move from one profile to another are counted") {
  const auto make_fleet = [](int large, int small) {
    return fmt::format(
        "machine l {{ cpus = 8 }}\nmachine s {{ cpus = 2 }}\npool l {{ machine = l, max = {}, labels = x }}\n"
        "pool s {{ machine = s, max = {}, labels = x }}",
        large, small);
  };
  const FleetComparison moved(make_fleet(99, 1), make_fleet(1, 99));
  CHECK(moved.diff.labels.empty());
  REQUIRE(moved.diff.hardware.size() == 1);
  CHECK(moved.diff.hardware[0].before == Lines{"2 CPUs (1 runner)", "8 CPUs (99 runners)"});
  CHECK(moved.diff.hardware[0].after == Lines{"2 CPUs (99 runners)", "8 CPUs (1 runner)"});
  CHECK(FleetComparison(make_fleet(99, 1), make_fleet(99, 1)).count_entries() == 0);
}

TEST_CASE("adding a pool changes no emit of another pool") {
  const auto make_fleet = [](std::string_view pools) {
    return fmt::format(
        "for p in [{}] {{\npool ${{p}} {{ max = 1 }}\nemit json {{ path = ${{p}}.json, pools = ${{p}} }}\n}}", pools);
  };
  const FleetComparison added(make_fleet("a, b"), make_fleet("a, b, c"));
  REQUIRE(added.diff.declarations.size() == 1);
  CHECK(added.diff.declarations[0].name == "emit c.json");
  const std::string pools = "pool a { max = 1 }\npool b { max = 1 }\nemit json { path = x.json, pools = ";
  CHECK(FleetComparison(pools + "a }", pools + "b }").diff.declarations.size() == 1);
}

TEST_CASE("a what-if is the same change as a drain") {
  const std::string fleet =
      "site east\nsite west\npool a { site = east, max = 2 }\npool b { site = west, max = 2 }\n"
      "job j { runs-on = a }\njob k { runs-on = b }\n";
  const FleetComparison excluded(fleet, fleet, {.without = {"site:east"}});
  const FleetComparison drained(fleet, fleet + "drain east { site = true, reason = flood }");
  for (const FleetDiff* diff : {&excluded.diff, &drained.diff}) {
    REQUIRE(diff->nodes.size() == 1);
    CHECK(diff->nodes[0].autoscaled_pools == Lines{"a"});
    REQUIRE(diff->stranded.size() == 1);
    CHECK(diff->stranded[0].jobs == std::vector<JobName>{{.kind = JobName::Kind::DeclaredJob, .id = "j"}});
  }
  CHECK(list_diagnostics(excluded.after) == list_diagnostics(drained.after));
  CHECK_THROWS_AS(compile_text(fleet, {.without = {"site:north"}}), std::invalid_argument);
}

// Two values for each field that a job can observe. The first three belong to the accelerator, and the next eight to
// the machine.
constexpr std::size_t accelerator_field_end = 3;
constexpr std::size_t machine_field_end = 11;
constexpr std::array<std::array<std::string_view, 2>, 18> field_choices = {{
    {"memory = 80GB", "memory = 81GB"},
    {"vendor = nvidia", "vendor = amd"},
    {"target = sm_90", "target = sm_80"},
    {"arch = x64", "arch = arm64"},
    {"cpus = 64", "cpus = 66"},
    {"usable-memory = 500_000MiB", "usable-memory = 500_002MiB"},
    {"memory = 512GiB", "memory = 768GiB"},
    {"gpus = 8", "gpus = 4"},
    {"devices = { efa = 2 }", "devices = { efa = 4 }"},
    {"cloud = aws", "cloud = gcp"},
    {"instance-type = p1", "instance-type = p2"},
    {"os = linux", "os = windows"},
    {"site = east", "site = west"},
    {"group = ci", "group = release"},
    {"slice = 1", "slice = 1/2"},
    {"default-labels = true", "default-labels = false"},
    {"repositories = a/*", "repositories = b/*"},
    {"labels = [x]", "labels = [x, y]"},
}};

struct RandomPool {
  std::array<std::size_t, field_choices.size()> choices{};
  Count runners = 1;
  bool is_drained = false;
};
using RandomPools = std::vector<RandomPool>;

// Returns the number of runners in service for each combination of observable fields.
auto count_runners_by_profile(const RandomPools& pools) {
  std::map<decltype(RandomPool::choices), Count> counts;
  for (const RandomPool& pool : pools) {
    if (!pool.is_drained) counts[pool.choices] += pool.runners;
  }
  return counts;
}

std::string format_random_fleet(const RandomPools& pools, std::string_view prefix) {
  std::string text = "site east\nsite west\n";
  for (const RandomPool& pool : pools) {
    const auto format_fields = [&pool](std::size_t first, std::size_t last) {
      std::string field_text;
      for (std::size_t field_index = first; field_index < last; ++field_index)
        field_text += fmt::format("{}, ", field_choices.at(field_index).at(pool.choices.at(field_index)));
      return field_text;
    };
    const std::string name = fmt::format("{}{}", prefix, &pool - pools.data());
    const std::string model = fmt::format("gpu{}", fmt::join(std::span(pool.choices).first(accelerator_field_end), ""));
    if (text.find("accelerator " + model) == std::string::npos)
      text += fmt::format("accelerator {} {{ {} }}\n", model, format_fields(0, accelerator_field_end));
    text += fmt::format("machine {} {{ {} accelerator = {} }}\n", name,
                        format_fields(accelerator_field_end, machine_field_end), model);
    text += fmt::format("pool {0} {{ {1} machine = {0}, max = {2} }}\n", name,
                        format_fields(machine_field_end, pool.choices.size()), pool.runners);
    if (pool.is_drained) text += fmt::format("drain {} {{ pool = true, reason = r }}\n", name);
  }
  return text;
}

// Most of these mutations preserve the number of runners for each label, which makes them hard to detect.
void mutate_pools(RandomPools& pools, std::mt19937& random) {
  RandomPool& one = pools[random() % pools.size()];
  RandomPool& other = pools[random() % pools.size()];
  const std::size_t field_index = random() % one.choices.size();
  switch (random() % 5) {
    case 0: one.choices.at(field_index) ^= 1U; break;
    case 1: std::swap(one.choices.at(field_index), other.choices.at(field_index)); break;
    case 2: std::swap(one.runners, other.runners); break;
    case 3: std::swap(one.is_drained, other.is_drained); break;
    default: one.choices = other.choices;
  }
}

TEST_CASE("a random change has an entry whenever a job can observe it") {
  std::mt19937 random(10);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must be repeatable.
  int observable_count = 0;
  for (int iteration = 0; iteration < 300; ++iteration) {
    RandomPools old_pools(2 + random() % 3);
    for (RandomPool& pool : old_pools) {
      for (std::size_t& field_index : pool.choices) field_index = random() % 4 == 0 ? 1 : 0;
      pool.runners = static_cast<Count>(2 + random() % 3);
      pool.is_drained = random() % 6 == 0;
    }
    RandomPools new_pools = old_pools;
    mutate_pools(new_pools, random);
    const bool is_observable = count_runners_by_profile(old_pools) != count_runners_by_profile(new_pools);
    observable_count += is_observable ? 1 : 0;

    // An equivalent fleet with other names, another order, and one pool split in two.
    RandomPools equivalent = old_pools;
    equivalent.push_back(equivalent.front());
    equivalent.back().runners = 1;
    --equivalent.front().runners;
    std::shuffle(equivalent.begin(), equivalent.end(), random);

    const std::string before = format_random_fleet(old_pools, "p");
    const std::string after = format_random_fleet(new_pools, iteration % 2 == 0 ? "p" : "q");
    CAPTURE(before, after);
    if (is_observable) CHECK(FleetComparison(before, after).count_entries() > 0);
    if (iteration % 4 == 0) CHECK(FleetComparison(before, format_random_fleet(equivalent, "t")).count_entries() == 0);
  }
  CHECK(observable_count > 100);
}

}  // namespace
}  // namespace fleetc
