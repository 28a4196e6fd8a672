// Packing, nested quotas and failure domains, at sizes that are too large for the brute-force oracle.
#include "fleetc/capacity.h"

#include <fmt/format.h>

#include <random>

#include "compiler/model/packing.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

Lines collect_diagnostics(const std::string& fleet) {
  Lines found = list_diagnostics(fleet, Severity::Note);
  std::erase_if(found, [](const std::string& line) { return line.starts_with("label-"); });
  return found;
}

// Dynamic programming over the minimum capacity that each subset of `runners` uses, filling machines in sequence.
Count count_machines_exactly(const Slices& slices, const std::vector<Count>& runners) {
  std::vector<std::size_t> strides = {1};
  for (const Count count : runners) strides.push_back(strides.back() * static_cast<std::size_t>(count + 1));
  std::vector<Count> used_capacity(strides.back(), Capacity::unbounded);
  used_capacity[0] = 0;
  for (std::size_t state = 1; state < used_capacity.size(); ++state) {
    for (std::size_t i = 0; i < runners.size(); ++i) {
      if (state % strides[i + 1] < strides[i]) continue;
      const Count before = used_capacity[state - strides[i]];
      const Count remaining = slices.denominator - before % slices.denominator;
      used_capacity[state] = std::min(
          used_capacity[state], before + (slices.numerators[i] > remaining ? remaining : 0) + slices.numerators[i]);
    }
  }
  return Fraction(used_capacity.back(), slices.denominator).ceil();
}

TEST_CASE("packing is exact") {
  std::mt19937 generator(1);
  const auto generate_count = [&generator](Count maximum) {
    return static_cast<Count>(generator() % static_cast<unsigned>(maximum)) + 1;
  };
  Packer packer;
  for (int trial = 0; trial < 400; ++trial) {
    const Count whole = std::array{8, 12, 16, 24, 96}.at(generator() % 5);
    const Slices slices({{generate_count(whole / 2), whole},
                         {generate_count(whole / 2), whole},
                         {generate_count(whole / 2), whole},
                         {generate_count(whole), whole}});
    std::vector<Count> runners;
    runners.reserve(slices.numerators.size());
    for (std::size_t i = 0; i < slices.numerators.size(); ++i) runners.push_back(generate_count(12) - 1);
    CAPTURE(slices.denominator, slices.numerators, runners);
    const MachineCount small_result = packer.count_machines(slices, runners);
    REQUIRE((small_result.minimum == count_machines_exactly(slices, runners) &&
             small_result.maximum == small_result.minimum));
    for (Count& count : runners) count = generate_count(100'000);
    const MachineCount large_result = packer.count_machines(slices, runners);
    REQUIRE(large_result.minimum == large_result.maximum);
  }
}

TEST_CASE("a runner does not span machines") {
  using Row = std::tuple<std::string, int>;
  const auto [pools, hosts] =
      GENERATE(Row{"pool a { like = m, slice = 3/8, max = 8 }", 4},
               Row{"pool a { like = m, slice = 3/4, nodes = a_[1-1000] }", 1000},
               Row{"pool a { like = m, slice = 3/4, max = 500 }\npool b { like = m, slice = 3/8, max = 501 }", 751},
               Row{"pool a { like = m, slice = 5/8, max = 500 }\npool b { like = m, slice = 3/8, max = 500 }", 500},
               // Filling each machine with the largest runners that fit would take 1100.
               Row{"machine c { cpus = 120 }\nfor s, n in [[61, 600], [32, 600], [31, 600], [28, 1200]] {\n"
                   "pool p${s} { machine = c, slice = ${s}/120, max = ${n} } }",
                   900});
  const std::string fleet = "pool m { machine = aws.p5.48xlarge, max = 0 }\n" + pools + "\nquota q { hosts = ";
  CAPTURE(pools);
  CHECK(collect_diagnostics(fleet + fmt::format("{} }}", hosts)).empty());
  CHECK(collect_diagnostics(fleet + fmt::format("{} }}", hosts - 1)) == Lines{"quota-exceeded q"});
}

TEST_CASE("stated hosts hold whole runners") {
  CHECK(collect_diagnostics("pool a { slice = 3/8, max = 6, hosts = 3 }").empty());
  CHECK(collect_diagnostics("pool a { slice = 3/8, max = 7, hosts = 3 }") == Lines{"hosts-exceeded a"});
  const std::string pool = "pool a { slice = 3/8, hosts = 3 }\n";
  CHECK(collect_diagnostics(pool + "job j { runs-on = a, parallel = 6 }").empty());
  CHECK(collect_diagnostics(pool + "job j { runs-on = a, parallel = 7 }") == Lines{"job-short j"});
}

TEST_CASE("jobs on non-dividing slices are spread over several quotas") {
  const auto check_fleet = [](int small_jobs) {
    return collect_diagnostics(fmt::format(R"(
      for r in [1, 2, 3, 4, 5, 6] {{
        site r${{r}}
        for n in [3, 6] {{ pool r${{r}}-${{n}} {{ site = r${{r}}, machine = aws.p5.48xlarge, slice = ${{n}}/8, labels = g${{n}} }} }}
        quota q${{r}} {{ site = r${{r}}, hosts = 100, overcommit = true }}
      }}
      job big {{ runs-on = g6, parallel = 350 }}
      job small {{ runs-on = g3, parallel = {} }}
      peak all {{ jobs = * }})",
                                           small_jobs));
  };
  CHECK(check_fleet(500).empty());
  CHECK(check_fleet(501) == Lines{"peak-short all"});
}

TEST_CASE("an outer quota is charged only for what the inner quotas allow") {
  const std::string sites = R"(
    for s in [east, west, north] {
      site ${s}
      pool ${s}-1 { site = ${s}, machine = aws.p5.48xlarge, slice = 1/8, max = 320 }
      pool ${s}-8 { site = ${s}, machine = aws.p5.48xlarge, max = 40 }
      pool ${s}-l4 { site = ${s}, machine = aws.g6.12xlarge, max = 30 }
      quota ${s} { site = ${s}, hosts = 50, overcommit = true }
    }
  )";
  CHECK(collect_diagnostics(sites + "quota all { gpus = 1200 }").empty());
  CHECK(collect_diagnostics(sites + "quota all { gpus = 1199 }") == Lines{"quota-exceeded all"});

  const std::string unsized_fleet =
      sites + "quota all { gpus = 1216 }\nsite south\npool rest { site = south, machine = aws.p5.48xlarge }\n";
  CHECK(collect_diagnostics(unsized_fleet + "job j { runs-on = rest, parallel = 2 }").empty());
  CHECK(collect_diagnostics(unsized_fleet + "job j { runs-on = rest, parallel = 3 }") == Lines{"job-short j"});

  Compilation large_quota = compile_text(sites + "quota all { gpus = 9000 }");
  CHECK(Capacity(large_quota.fleet, large_quota.budget).compute_quota_usage({3}).front().charged == 1200);
}

TEST_CASE("two exceeded quotas are both reported") {
  CHECK(collect_diagnostics("pool p { max = 3 }\nquota a { hosts = 2 }\nquota b { hosts = 2 }") ==
        Lines{"quota-exceeded a", "quota-exceeded b"});
}

TEST_CASE("a machine failure removes one host from a scheduler") {
  const auto check_fleet = [](std::string_view pool, std::string_view job) {
    return collect_diagnostics(fmt::format(
        "pool a {{ nodes = a_[0-3], slots = true{} }}\njob j {{ runs-on = a, survive = node{} }}", pool, job));
  };
  CHECK(check_fleet(", hosts = 1", "") == Lines{"single-point j"});
  CHECK(check_fleet(", hosts = 2", "").empty());
  CHECK(check_fleet(", hosts = 4", ", hosts = 4") == Lines{"single-point j"});
  CHECK(check_fleet(", hosts = 5", ", hosts = 4").empty());
  CHECK(check_fleet("", "") == Lines{"not-checked j"});
}

TEST_CASE("pools without a site may be at any site") {
  const auto check_fleet = [](std::string_view first, std::string_view second, std::string_view extra_pools = "") {
    return collect_diagnostics(
        fmt::format("site e\nsite w\npool a {{ max = 2, labels = x{} }}\npool b {{ max = 2, labels = x{} }}\n"
                    "{}\njob j {{ runs-on = x, survive = site }}",
                    first, second, extra_pools));
  };
  CHECK(check_fleet("", "") == Lines{"not-checked j"});
  CHECK(check_fleet(", site = e", "") == Lines{"not-checked j"});
  CHECK(check_fleet(", site = e", ", site = w").empty());
  CHECK(check_fleet(", site = e", ", site = w", "pool c { max = 2, labels = x }").empty());
}

TEST_CASE("the work is linear in the number of failure domains") {
  constexpr int size = 3000;
  std::string peaks = fmt::format("job wide {{ runs-on = x, parallel = {} }}\n", 2 * size - 6);
  std::string sites = fmt::format("job all {{ runs-on = x, parallel = {}, survive = site }}\n", 2 * size - 2);
  for (int i = 0; i < size; ++i) {
    peaks += fmt::format(
        "pool p{0} {{ max = 2, labels = x }}\njob j{0} {{ runs-on = x, parallel = 2 }}\n"
        "peak k{0} {{ jobs = [j{0}, j{1}, wide], survive = pool }}\n",
        i, i / 2);
    sites += fmt::format(
        "site s{0}\npool a{0} {{ site = s{0}, labels = x }}\npool b{0} {{ site = s{0}, labels = x }}\n"
        "quota q{0} {{ site = s{0}, hosts = 2, overcommit = true }}\n"
        "job j{0} {{ runs-on = x, parallel = 3, survive = site }}\n",
        i);
  }
  CHECK(collect_diagnostics(peaks).empty());
  CHECK(collect_diagnostics(sites).empty());
}

}  // namespace
}  // namespace fleetc
