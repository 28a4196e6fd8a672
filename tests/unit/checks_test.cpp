#include <fmt/format.h>

#include "compiler/routing/external_labels.h"
#include "fleetc/capacity.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

struct CheckCase {
  std::string fleet;
  Lines expected_diagnostics;
};

void expect_diagnostics(const CheckCase& check_case) {
  CAPTURE(check_case.fleet);
  Lines actual = list_diagnostics(check_case.fleet, Severity::Note);
  std::erase_if(actual, [](const std::string& line) { return line.starts_with("label-unused"); });
  CHECK(actual == check_case.expected_diagnostics);
}

TEST_CASE("default labels, groups and externals route as on GitHub, and the unknown is not guessed") {
  expect_diagnostics(GENERATE(
      CheckCase{"pool p { max = 1, os = linux, arch = x64 }\njob j { runs-on = [Self-Hosted, Linux, X64, p] }", {}},
      CheckCase{"pool p { max = 1 }\njob j { runs-on = [linux, p] }", {"not-checked j"}},
      CheckCase{"pool p { max = 1 }\njob j { runs-on = [linux, windows, p] }", {"job-unroutable j"}},
      CheckCase{"pool p { max = 1, os = linux }\njob j { runs-on = [windows, p] }", {"job-unroutable j"}},
      CheckCase{"pool p { max = 1, default-labels = false }\njob j { runs-on = [self-hosted, p] }",
                {"job-unroutable j"}},
      CheckCase{"pool p { max = 1, machine = aws.m5.large, slots = true }\njob j { runs-on = [arm64, p] }",
                {"not-checked j"}},
      CheckCase{"pool p { max = 1, group = gpu }\njob j { group = org/GPU }", {}},
      CheckCase{"pool p { max = 1, group = gpu }\npool q { max = 1 }\njob j { runs-on = q, group = gpu }",
                {"job-unroutable j"}},
      CheckCase{"pool q { max = 1 }\njob j { runs-on = q, group = gpu }", {"not-checked j"}},
      CheckCase{"pool p { nodes = n_[0-3], name-labels = true }\njob j { runs-on = [p, n_1] }", {}},
      CheckCase{"pool p { nodes = n_[0-3], name-labels = true }\njob j { runs-on = n_1, parallel = 2 }",
                {"job-short j"}},
      CheckCase{"pool p { nodes = n_[0-3], name-labels = true }\njob j { runs-on = [n_1, n_2] }", {"job-unroutable j"}},
      CheckCase{"pool p { nodes = n_[0-3] }\njob j { runs-on = n_1 }", {"label-unknown n_1"}},
      CheckCase{"external depot-*\njob j { runs-on = depot-8 }\njob h { runs-on = ubuntu-latest }", {}},
      CheckCase{"external depot-*\njob j { runs-on = depot-8, gpus = 1 }", {"not-checked j"}},
      CheckCase{"external depot-*\njob j { runs-on = Depot-8 }", {"label-case Depot-8"}},
      CheckCase{"external depot-*\npool p { max = 1 }\njob j { runs-on = [depot-8, p] }", {"not-checked j"}},
      CheckCase{"external p\npool p { max = 1 }\njob j { runs-on = p, parallel = 2 }", {"not-checked j"}},
      CheckCase{"external depot-*\njob j { runs-on = [depot-8, nope] }", {"label-unknown nope"}},
      CheckCase{"pool p { max = 1 }\njob j { runs-on = [ubuntu-latest, p] }", {"job-unroutable j"}},
      CheckCase{"job j { runs-on = ubuntu-20.04 }", {"label-unknown ubuntu-20.04"}}));
}

TEST_CASE("every matching runner must be large enough") {
  const auto make_case = [](const std::string& pool, const std::string& requirements, Lines expected) {
    return CheckCase{fmt::format("pool p {{ max = 1, {} }}\njob j {{ runs-on = p, {} }}", pool, requirements),
                     std::move(expected)};
  };
  const Lines too_large = {"job-too-large j"};
  const Lines unknown = {"not-checked j"};
  for (const CheckCase& check_case :
       {make_case("machine = aws.m5.large", "memory = 7864MiB, cpus = 2, arch = x64", {}),
        make_case("machine = aws.m5.large", "memory = 8GiB", too_large),
        make_case("machine = aws.m5.large", "arch = arm64", too_large),
        make_case("machine = aws.m5.large", "gpus = 1, accelerator = h100, gpu-memory = 80GB", too_large),
        make_case("machine = aws.p5.48xlarge", "accelerator = [a100-*, h*], gpu-memory = 80GB", {}),
        make_case("machine = aws.p5.48xlarge", "accelerator = b200", too_large),
        make_case("machine = aws.p5.48xlarge, slice = 1/8", "gpus = 2", too_large),
        make_case("machine = aws.p5.48xlarge, slice = 1/8, slots = true", "gpus = 8", {}),
        make_case("machine = aws.g6f.large", "gpu-memory = 24GB", too_large),
        make_case("os = linux", "gpus = 1", unknown), make_case("os = linux", "gpus = 0", {}),
        make_case("os = linux", "hosts = 2", too_large), make_case("slots = true", "hosts = 2", unknown),
        make_case("slots = true, hosts = 2", "hosts = 2", {}),
        make_case("slots = true, hosts = 2", "hosts = 3", too_large)}) {
    expect_diagnostics(check_case);
  }
}

TEST_CASE("quotas with unknown inputs are reported as unchecked, and stated hosts are charged as written") {
  expect_diagnostics(GENERATE(
      CheckCase{"pool p { max = 3 }\nquota q { cpus = 1 }", {"not-checked q"}},
      CheckCase{"pool p { machine = aws.m5.large }\nquota q { machines = aws.m6i.*, hosts = 2 }",
                {"setting-ignored q"}},
      CheckCase{"pool p { max = 3 }\nquota q { hosts = 2 }", {"quota-exceeded q"}},
      CheckCase{"pool p { max = 3, slots = true }\nquota q { hosts = 2 }", {"not-checked q"}},
      CheckCase{"pool p { max = 1, hosts = 3 }\nquota q { hosts = 2 }", {"quota-exceeded q"}},
      CheckCase{"pool p { max = 3 }\npool o { max = 2, machine = aws.m5.large }\nquota q { cpus = 3 }",
                {"quota-exceeded q"}},
      CheckCase{"pool p\njob j { runs-on = p, parallel = 5 }", {"not-checked j"}},
      CheckCase{"pool p { machine = aws.m5.large }\nquota q { gpus = 0 }\njob j { runs-on = p }", {"not-checked j"}},
      CheckCase{"pool p { hosts = 2, slice = 1/2 }\njob j { runs-on = p, parallel = 5 }", {"job-short j"}},
      CheckCase{
          "pool p\npool s { nodes = s_0, slots = true }\nquota q { hosts = 4 }\njob j { runs-on = p, parallel = 5 }",
          {"not-checked q", "job-short j"}},
      CheckCase{
          "pool p\npool s { nodes = s_0, slots = true }\nquota q { hosts = 4 }\njob j { runs-on = p, parallel = 4 }",
          {"not-checked q", "not-checked j"}}));
}

TEST_CASE("a label is misleading only where known hardware contradicts it") {
  using Row = std::tuple<std::string, std::string, bool>;
  const auto [label, machine, misleading] = GENERATE(
      Row{"linux-x86-a100-8gpu", "aws.p4de.24xlarge", false}, Row{"linux-x86_64-h100", "aws.p4de.24xlarge", true},
      Row{"a100-4gpu", "aws.p4de.24xlarge", true}, Row{"a10", "aws.p4de.24xlarge", true},
      Row{"p4-large", "aws.p4de.24xlarge", false}, Row{"a10", "aws.g5.xlarge", false},
      Row{"b200", "aws.p6e-gb200.36xlarge", false}, Row{"gb200", "aws.p6-b200.48xlarge", true},
      Row{"a100-or-h100", "aws.p5.48xlarge", false}, Row{"no-h100", "aws.m5.large", false},
      Row{"h100", "aws.m5.large", true}, Row{"linux-arm64", "aws.m5.large", true},
      Row{"linux.arm", "aws.m7g.large", false}, Row{"windows-2cpu", "aws.m5.large", true},
      Row{"farm640", "aws.m5.large", false}, Row{"x86", "aws.m5.large", false}, Row{"arm", "aws.m7g.large", false});
  CAPTURE(label, machine);
  CHECK(list_diagnostics(fmt::format("pool {} {{ os = linux, machine = {} }}", label, machine)).size() ==
        (misleading ? 1 : 0));
  CHECK(list_diagnostics("pool " + label).empty());
}

TEST_CASE("a shortage names the fewest jobs that cause it") {
  const Compilation compilation = compile_text(R"(
    pool a { max = 2, labels = [a, ab, any] }
    pool b { max = 2, labels = [ab, any] }
    pool c { max = 1, labels = [any] }
    job anywhere { runs-on = any, parallel = 2 }
    job narrow { runs-on = a, parallel = 2 }
    job wide { runs-on = ab, parallel = 3 }
    peak all { jobs = * })");
  REQUIRE(list_diagnostics(compilation) == Lines{"peak-short all"});
  const Diagnostic& diagnostic = *compilation.diagnostics.begin();
  CHECK(diagnostic.message ==
        "peak `all` is 1 runner short: jobs `narrow` and `wide` need 5 runners at once, but share 4");
  CHECK(diagnostic.notes.at(2).message == "they compete for pools `a` and `b`");
  CHECK(diagnostic.notes.back().message == "with its other jobs, the peak is 2 runners short");
}

TEST_CASE("large jobs are spread over several quotas") {
  const auto check_fleet = [](int small_jobs) {
    return list_diagnostics(fmt::format(R"(
      for r in [1, 2, 3, 4, 5, 6] {{
        site r${{r}}
        for n in [1, 8] {{ pool r${{r}}-${{n}} {{ site = r${{r}}, machine = aws.p5.48xlarge, slice = ${{n}}/8, labels = g${{n}} }} }}
        quota q${{r}} {{ site = r${{r}}, hosts = 100, overcommit = true }}
      }}
      job big {{ runs-on = g8, parallel = 350 }}
      job small {{ runs-on = g1, parallel = {} }}
      peak all {{ jobs = * }})",
                                        small_jobs),
                            Severity::Note);
  };
  CHECK(check_fleet(2000).empty());
  CHECK(check_fleet(2001) == Lines{"peak-short all"});
}

TEST_CASE("a thousand jobs that each survive a failure among a thousand pools are within the budget") {
  std::string fleet;
  for (int i = 0; i < 1000; ++i)
    fleet += fmt::format("pool p{0} {{ max = 2, labels = x }}\njob j{0} {{ runs-on = x, survive = node }}\n", i);
  CHECK(list_diagnostics(fleet, Severity::Note).empty());
}

TEST_CASE("identical jobs each get their own diagnostics, and one requirement distinguishes them") {
  const std::string pool = "pool p { max = 9, machine = aws.p5.48xlarge }\n";
  CHECK(list_diagnostics(pool + "for j in [a, b] { job ${j} { runs-on = P } }\njob c { runs-on = P }") ==
        Lines{"label-case P", "label-case P"});
  const std::string requirement = GENERATE("cpus = 999", "memory = 9TiB", "gpus = 9", "gpu-memory = 99GB",
                                           "accelerator = l4", "arch = arm", "hosts = 2");
  CHECK(list_diagnostics(
            fmt::format("{0}job a {{ runs-on = p }}\njob b {{ runs-on = p, {1} }}\njob c {{ runs-on = p, {1} }}", pool,
                        requirement)) == Lines{"job-too-large b", "job-too-large c"});
}

TEST_CASE("supply is not added up across a shared quota or an unknown") {
  Compilation compilation = compile_text(R"(
    for n in [1, 8] { pool g${n} { machine = aws.p5.48xlarge, slice = ${n}/8, labels = [g${n}, shared] } }
    quota q { pools = g*, hosts = 2, overcommit = true }
    pool slurm { machine = aws.p5.48xlarge, slots = true, nodes = s_[0-2] })");
  const Capacity capacity(compilation.fleet, compilation.budget);
  const auto get_supply = [&](std::uint32_t label) {
    return capacity.compute_supply(compilation.fleet.labels[{label}].carriers);
  };
  CHECK((get_supply(0).runners == 16 && get_supply(0).gpus == 16));
  CHECK((!get_supply(1).runners && !get_supply(1).gpus && get_supply(1).shared_quota));
  CHECK((get_supply(3).runners == 3 && !get_supply(3).gpus));
}

TEST_CASE("a waiver is unused only in a run that could have raised its code") {
  const std::string waiver = "allow label-unknown { subjects = gone-*, reason = r }\n";
  CHECK(list_diagnostics(waiver + "job j { runs-on = Gone-1 }").empty());
  CHECK(list_diagnostics(waiver) == Lines{"allow-unused label-unknown"});
  CHECK(list_diagnostics(waiver + "audit workflows").empty());
  CHECK(list_diagnostics("allow runner-offline { subjects = *, reason = r }").empty());
}

TEST_CASE("globs match as in actionlint") {
  using Row = std::tuple<std::string, std::string, bool>;
  const auto [glob, label, matches] = GENERATE(
      Row{"a*", "abc", true}, Row{"a*", "a/c", false}, Row{"*/*", "a/c", true}, Row{"a?c", "aéc", true},
      Row{"cpu[0-9]*", "cpu16", true}, Row{"[^0]", "0", false}, Row{"[!0]", "1", false}, Row{"b[1]", "b[1]", false},
      Row{"b\\[1]", "b[1]", true}, Row{"{a,b}", "a", false}, Row{"*-*-1", "a-b-c-1", true});
  CHECK(matches_glob(glob, label) == matches);
  CHECK(get_glob_literal(escape_glob(label)) == label);
  for (const char* malformed : {"a[", "a\\", "[]", "[a-]", "[^]"}) CHECK_FALSE(is_valid_glob(malformed));
}

}  // namespace
}  // namespace fleetc
