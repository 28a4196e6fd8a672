#include <fmt/format.h>

#include "compiler/routing/external_labels.h"
#include "fleetc/nodes.h"
#include "fleetc/routing.h"
#include "support/name_index.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

struct RoutingCase {
  std::string fleet;
  Lines expected_diagnostics;
  std::string job = {};  // The fields of a workflow's job `j`, if there is one.
  std::string today = "2026-08-01";
};

Compilation compile_routing_case(const RoutingCase& routing_case) {
  const auto files = std::make_shared<MemoryFiles>();
  files->set_file("/.github/workflows/ci.yml", "on: push\njobs:\n  j: {" + routing_case.job + "}\n");
  return compile_text(routing_case.fleet + (routing_case.job.empty() ? "" : "\naudit workflows"),
                      {.files = files, .today = Date::parse_iso(routing_case.today), .run_audits = true});
}

void expect_routing(std::initializer_list<RoutingCase> rows, bool with_unused = false) {
  for (const RoutingCase& routing_case : rows) {
    CAPTURE(routing_case.fleet, routing_case.job, routing_case.today);
    Lines actual = list_diagnostics(compile_routing_case(routing_case), Severity::Note);
    std::erase_if(actual, [&](const std::string& line) { return line.starts_with("label-unused") != with_unused; });
    CHECK(actual == routing_case.expected_diagnostics);
  }
}

TEST_CASE("hosted runners have an OS, an architecture and a retirement date") {
  const std::string old_mac = "job j { runs-on = macos-14 }";
  expect_routing({{"job j { runs-on = macos-latest, arch = x64 }", {"job-too-large j"}},
                  {"job j { runs-on = macos-latest-large, arch = x64 }", {}},
                  {"job j { runs-on = ubuntu-latest, gpus = 1 }", {"job-too-large j"}},
                  {"job j { runs-on = ubuntu-latest, cpus = 4 }", {"not-checked j"}},
                  {"external ubuntu-26.04-arm\njob j { runs-on = ubuntu-26.04-arm, arch = x64 }", {"job-too-large j"}},
                  {"job j { runs-on = ubuntu-latest-8-cores }", {"label-unknown ubuntu-latest-8-cores"}},
                  {"external ubuntu-latest-*\njob j { runs-on = ubuntu-latest-8-cores }", {}},
                  {old_mac, {}, "", "2026-09-02"},
                  {old_mac, {"label-retiring macos-14"}, "", "2026-09-03"},
                  {old_mac, {"label-retiring macos-14"}, "", "2026-11-02"},
                  {old_mac, {"label-unknown macos-14"}, "", "2026-11-03"},
                  {old_mac + "\nexternal macos-*", {"label-unknown macos-14"}, "", "2026-11-03"},
                  {old_mac + "\nexternal macos-*\nexternal macos-14", {}, "", "2026-11-03"},
                  {old_mac + "\npool macos-14 { max = 1 }", {}, "", "2026-11-03"},
                  {"external ubuntu-26.04\npool p { os = linux }\njob j { runs-on = windows }", {"job-unroutable j"}}});
}

TEST_CASE("the successor of a hosted image has the same platform and is not retiring") {
  for (const HostedLabel& hosted : get_hosted_labels()) {
    if (!hosted.last_day) continue;
    CAPTURE(hosted.name);
    const HostedLabel* next = find_hosted_label(hosted.find_stable_successor(Date{2030, 1, 1}));
    REQUIRE(next != nullptr);
    CHECK((next->os == hosted.os && next->arch == hosted.arch && !next->last_day));
  }
}

TEST_CASE("runners that differ in OS or architecture are a warning, and only Linux runs containers") {
  const std::string two = "pool a { max = 1, os = linux, arch = x64, labels = x }\npool b { max = 1, labels = x, ";
  expect_routing({{two + "os = macos }", {"job-mixed ci.yml/j"}, "runs-on: x"},
                  {two + "os = linux, arch = arm64 }", {"job-mixed ci.yml/j"}, "runs-on: x"},
                  {two + "os = linux }", {}, "runs-on: x"},
                  {two + "os = macos }", {}, "runs-on: [x, linux], container: debian"},
                  {two + "os = macos }\ndrain b { pool = true, reason = r }", {}, "runs-on: x, container: debian"},
                  {two + "os = macos }", {"job-not-linux ci.yml/j"}, "runs-on: x, services: {db: {image: redis}}"},
                  {"pool p", {"not-checked ci.yml/j", "job-not-linux ci.yml/j"}, "runs-on: [p, windows], container: c"},
                  {"pool p", {}, "runs-on: p, container: debian"},
                  {"", {}, "runs-on: macos-15, container: ''"}});
}

TEST_CASE("a partly unknown label is an error only if nothing could complete it") {
  const Lines unchecked = {"not-checked ci.yml/j"};
  const auto format_runs_on = [](const std::string& labels) { return "runs-on: " + labels; };
  const std::string pool = "pool east-cpu { os = linux, default-labels = false }";
  expect_routing({{pool, unchecked, format_runs_on("'${{ vars.A }}CPU'")},
                  {pool, {"label-unknown *cpu]"}, format_runs_on("'${{ vars.A }}cpu]'")},
                  {pool, {"label-unknown west-*"}, format_runs_on("'west-${{ vars.A }}'")},
                  {pool, {"job-unroutable ci.yml/j"}, format_runs_on("[self-hosted, 'east-${{ vars.A }}']")},
                  {pool, unchecked, format_runs_on("[self-hosted, '${{ vars.A }}']")},
                  {pool, unchecked, format_runs_on("'ubuntu-${{ vars.A }}'")},
                  {pool, {"label-unknown ubuntu-20.*"}, format_runs_on("'ubuntu-20.${{ vars.A }}'")},
                  {"external depot-*-arm", unchecked, format_runs_on("'depot-${{ vars.A }}'")},
                  {"external depot-*-arm", {"label-unknown *-risc"}, format_runs_on("'${{ vars.A }}-risc'")},
                  {"external depot-*", {}, format_runs_on("'depot-${{ vars.A }}'")},
                  {"pool p { nodes = n_[0-3], name-labels = true }", unchecked, format_runs_on("'n_${{ vars.A }}'")},
                  {"pool p { nodes = n_[0-3] }", {"label-unknown n_*"}, format_runs_on("'n_${{ vars.A }}'")},
                  {pool, unchecked, format_runs_on("'job-${{ github.run_id }}'")},
                  {pool, unchecked, format_runs_on("['runs-on=${{ github.run_id }}', runner=big]")}});
}

TEST_CASE("the labels beside a provider's are its parameters") {
  const std::string codebuild = "external codebuild-app-* { parameters = [image:*, instance-size:*] }";
  const std::string es = R"(external "1ES.Pool=big" { parameters = ["JobId=*"] })";
  expect_routing(
      {{codebuild, {}, "runs-on: ['codebuild-app-${{ github.run_id }}', 'image:${{ vars.A }}', 'instance-size:large']"},
       {codebuild, {"label-unknown size:large"}, "runs-on: ['codebuild-app-${{ github.run_id }}', 'size:large']"},
       {codebuild, {"label-unknown codebuild-apq-*"}, "runs-on: 'codebuild-apq-${{ github.run_id }}'"},
       {codebuild, {"label-unknown image:arm"}, "runs-on: 'image:arm'"},
       {es, {}, "runs-on: [self-hosted, 1ES.Pool=big, 'JobId=${{ github.run_id }}']"},
       {es,
        {"label-unknown 1ES.Pool=bug", "label-unknown JobId=*"},
        "runs-on: [1ES.Pool=bug, 'JobId=${{ github.run_id }}']"}});
}

TEST_CASE("a fleet that declares an outside group lists all its groups") {
  const std::string fleet = "external large { kind = group }\npool p { max = 1 }\npool q { max = 1, group = gpu }\n";
  expect_routing({{fleet + "job j { group = org/Large }", {}},
                  {fleet + "job j { group = large, runs-on = ubuntu-latest }", {}},
                  {fleet + "job j { group = gpu }", {}},
                  {fleet + "job j { group = lrage }", {"group-unknown lrage"}},
                  {fleet + "job j { group = Default, runs-on = p }", {"not-checked j"}},
                  {fleet + "job j { runs-on = large }", {"label-unknown large"}},
                  {fleet, {"not-checked ci.yml/j"}, "runs-on: {group: '${{ vars.A }}'}"}});
}

TEST_CASE("pools for different repositories do not add up") {
  const std::string fleet =
      "pool a { max = 2, labels = x, repositories = acme/a }\npool b { max = 3, labels = x, repositories = acme/b }\n";
  const auto add_job = [&](const std::string& fields) { return fleet + "job j { runs-on = x, " + fields + " }"; };
  expect_routing(
      {{add_job("parallel = 2"), {}},
       {add_job("parallel = 3"), {"not-checked j"}},
       {add_job("parallel = 4"), {"job-short j"}},
       {add_job("parallel = 3, repository = Acme/B"), {}},
       {add_job("parallel = 3, repository = acme/a"), {"job-short j"}},
       {add_job("hosts = 2"), {"job-too-large j"}},
       {add_job("repository = acme/c"), {"job-unroutable j"}},
       {add_job("parallel = 4, repository = acme/a") + "\npool o { max = 2, labels = x, repositories = acme/* }", {}}});
}

TEST_CASE("only its start label starts a pool's runners") {
  const std::string pool = "pool big { os = linux, labels = [big, ssd], start-label = big }";
  expect_routing({{pool, {}, "runs-on: [self-hosted, ssd, big]"},
                  {pool, {"job-unroutable ci.yml/j"}, "runs-on: ssd"},
                  {pool, {"job-unroutable ci.yml/j"}, "runs-on: [self-hosted, linux]"},
                  {pool, {"label-case Big", "job-unroutable ci.yml/j"}, "runs-on: Big"},
                  {pool, {"not-checked ci.yml/j"}, "runs-on: [ssd, 'b${{ vars.A }}']"}});
}

TEST_CASE("a pool with unknown fields gives notes and no errors") {
  expect_routing(
      {{"pool p { max = 1, unknown = labels }\njob j { runs-on = x }", {"not-checked j"}},
       {"pool p { max = 1, unknown = labels }\njob j { runs-on = p }", {}},
       {"pool p { max = 1, unknown = labels }\njob j { runs-on = macos-13 }", {"label-unknown macos-13"}},
       {"pool p { max = 1, unknown = group }\npool q { group = g }\njob j { runs-on = p, group = g }",
        {"not-checked j"}},
       {"pool p { max = 1, unknown = repositories }\njob j { runs-on = p, repository = a/b }", {"not-checked j"}}});
}

TEST_CASE("the top of a pod's estimated memory is not checked") {
  const auto make_memory_case = [](const std::string& pool, const std::string& memory, Lines expected) {
    return RoutingCase{fmt::format("machine m {{ like = aws.g5.8xlarge, usable-memory = 110GiB }}\n"
                                   "pool p {{ max = 1, {} }}\njob j {{ runs-on = p, memory = {} }}",
                                   pool, memory),
                       std::move(expected)};
  };
  const std::string pod = "machine = aws.g5.8xlarge, kubernetes = true";
  expect_routing({make_memory_case(pod, "104GiB", {}), make_memory_case(pod, "105GiB", {"not-checked j"}),
                  make_memory_case(pod, "123GiB", {"job-too-large j"}),
                  make_memory_case("machine = aws.g5.8xlarge", "120GiB", {}),
                  make_memory_case(pod + ", memory = 115GiB", "115GiB", {}),
                  make_memory_case("machine = m, kubernetes = true", "110GiB", {})});
  const Compilation compilation = compile_routing_case(make_memory_case(pod, "110GiB", {}));
  CHECK_THAT(compilation.diagnostics.begin()->message, Catch::Contains("`usable-memory`"));
}

TEST_CASE("a label is unused only if nothing could ask for it") {
  const std::string pools = "pool east-cpu { os = linux }\npool west-gpu { os = windows }";
  expect_routing({{pools, {"label-unused west-gpu"}, "runs-on: '${{ vars.A }}-cpu'"},
                  {pools, {"label-unused west-gpu"}, "runs-on: [self-hosted, linux]"},
                  {pools, {}, "runs-on: '${{ vars.A }}'"},
                  {pools, {}, "uses: acme/other/.github/workflows/ci.yml@main"},
                  {"pool p { labels = [a, b] }", {}, "runs-on: a"},
                  {"pool p { repositories = acme/other }", {}, "runs-on: ubuntu-latest"}},
                 true);
}

TEST_CASE("a suggestion corrects a typo, and never names other hardware") {
  using Row = std::tuple<std::string_view, std::string_view, bool>;
  for (const auto& [input, candidate, is_suggested] : {Row{"cluster:mi325x-tw", "cluster:mi300x-tw", false},
                                                       Row{"linux-h100", "linux-a100", false},
                                                       Row{"linux-b200", "linux-gb200", false},
                                                       Row{"gpu-a10", "gpu-a10g", false},
                                                       Row{"gpu-t4", "gpu-l4", false},
                                                       Row{"linux-amd64", "linux-arm64", false},
                                                       Row{"linux-x64", "linux-x86", false},
                                                       Row{"build-arm", "build-amd", false},
                                                       Row{"linux-4gpu", "linux-4cpu", false},
                                                       Row{"linux.4xlarge", "linux.8xlarge", false},
                                                       Row{"linux.xlarge", "linux.2xlarge", false},
                                                       Row{"macos-large", "macos-xlarge", false},
                                                       Row{"windows-test", "windows-latest", false},
                                                       Row{"x-lin", "x-win", false},
                                                       Row{"windows-11", "windows-11-arm", false},
                                                       Row{"linux-x64", "linux-x64-a100", false},
                                                       Row{"ubuntu-lastest", "ubuntu-latest", true},
                                                       Row{"ubuntu-2404", "ubuntu-24.04", true},
                                                       Row{"ubuntu-24.4", "ubuntu-24.04", true},
                                                       Row{"linux.4xlrage", "linux.4xlarge", true},
                                                       Row{"linxu-h100", "linux-h100", true},
                                                       Row{"linux_h100", "linux-h100", true},
                                                       Row{"selfhosted", "self-hosted", true},
                                                       Row{"h100-8gpus", "h100-8gpu", true},
                                                       Row{"gb300-nv", "cluster:gb300-nv", true}}) {
    CAPTURE(input, candidate);
    CHECK(suggest_name(input, {&candidate, 1}).has_value() == is_suggested);
  }
}

TEST_CASE("a space that may separate hostlists is rejected") {
  Budget budget;
  for (const char* text : {"n[1-2] m3", "n1 m3", "login n[1-2]", "n[1, 2] login", "a\tb"})
    CHECK_FALSE(parse_hostlist(text, budget).has_value());
  for (const char* name : {"Mac mini", "Mac mini 2", "n1 m3", "Mac M2 Pro", "a\tb"}) {
    const Hostlist one = {NameRun::parse_name(name)};
    CHECK(parse_hostlist(fold_hostlists(one).front(), budget).value() == one);
  }
  CHECK(count_names(parse_hostlist("Mac mini [1-2]", budget).value()) == 2);
}

TEST_CASE("the work of routing grows with jobs plus pools") {
  const bool has_repositories = GENERATE(false, true);
  const auto measure_work = [has_repositories](int size) {
    std::string fleet;
    for (int i = 0; i < size; ++i) {
      const std::string repository = has_repositories ? fmt::format("acme/r{}", i) : "acme/*";
      fleet += fmt::format("pool pool{} {{ max = 1, os = linux, machine = aws.m5.large, repositories = {} }}\n", i,
                           repository);
      fleet += fmt::format("job j{} {{ runs-on = linux, memory = {}MiB, repository = {} }}\n", i, i + 1, repository);
    }
    const Compilation compilation = compile_text(fleet);
    REQUIRE(compilation.diagnostics.empty());
    return limits::work - compilation.budget.get_remaining_work();
  };
  CHECK(measure_work(1000) < 11 * measure_work(100));
}

}  // namespace
}  // namespace fleetc
