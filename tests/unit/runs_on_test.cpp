#include <fmt/format.h>

#include "fleetc/routing.h"
#include "support/text.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

constexpr std::string_view runs_on_config = R"(
base: &base { cpu: [2, 16], family: c7a+m7a }
images:
  own-windows: { platform: windows, arch: x64, name: win }
runners:
  big: { <<: *base, cpu: 16, ram: "32+64", image: ubuntu24-full-x64 }
  gpu: { family: [g5.xlarge, g6.xlarge] }
  win: { <<: *base, image: own-windows }
  impossible: { cpu: 3, family: c7a }
  future: { cpu: 8, family: [c7a, c99z] }
  2cpu-linux-arm64: { family: c7g }
pools:
  warm: { runner: big }
)";

Compilation compile_with_config(std::string_view config, const std::string& rest, const std::string& job = "") {
  const auto files = std::make_shared<MemoryFiles>();
  if (!config.empty()) files->set_file("/.github/runs-on.yml", std::string(config));
  files->set_file("/.github/workflows/ci.yml", "on: push\njobs:\n  j:\n    " + job + "\n");
  return compile_text("read runs-on\n" + rest, {.files = files, .run_audits = true});
}

Lines check_query(const std::string& labels, std::string_view config = runs_on_config) {
  return list_diagnostics(compile_with_config(config, "audit workflows", "runs-on: " + labels), Severity::Note);
}

TEST_CASE("RunsOn: every form of query resolves its runner around an unknown run id") {
  const std::string form = GENERATE(
      "runs-on=${{ github.run_id }}/runner=NAME/cpu=16",
      "runs-on=${{ github.run_id }}-tests-${{ github.run_attempt }},runner=NAME,spot=false",
      "['runs-on=${{ github.run_id }}', runner=NAME, 'tag=${{ vars.A }}']",
      "['runs-on=${{github.run_id}}/runner=NAME/family=m6+c6']",
      "[runs-on, runner=NAME, 'run-id=${{ github.run_id }}']", "runs-on/runner=NAME/run-id=${{ github.run_id }}",
      "runner=NAME/runs-on=${{ format('{0}-x', github.sha) }}/new-key=1");
  CAPTURE(form);
  const auto insert_runner_name = [&](const char* name) {
    return std::string(form).replace(form.find("NAME"), 4, name);
  };
  CHECK(check_query(insert_runner_name("big")).empty());
  const bool has_family = form.find("family") != std::string::npos;
  CHECK(check_query(insert_runner_name("bgi")) == Lines{has_family ? "not-checked ci.yml/j" : "label-unknown bgi"});
}

TEST_CASE("RunsOn: what cannot be proved is not an error") {
  const Lines unchecked = {"not-checked ci.yml/j"};
  const Lines no_machine = {"job-unroutable ci.yml/j"};
  using Row = std::pair<std::string, Lines>;
  for (const auto& [query, expected] : {Row{"runner=2cpu-linux-x64", {}},
                                        Row{"runner=64cpu-linux", {}},
                                        Row{"runner=96cpu-linux-x64", unchecked},
                                        Row{"runner=2cpu-linxu-x64", {"label-unknown 2cpu-linxu-x64"}},
                                        Row{"runner=${{ vars.A }}", unchecked},
                                        Row{"runner=cpu-${{ vars.A }}", {"label-unknown cpu-*"}},
                                        Row{"runner=big/${{ vars.A }}", unchecked},
                                        Row{"runner=big/cpu=${{ vars.A }}", unchecked},
                                        Row{"cpu=4/ram=16", {}},
                                        Row{"spot=false", {}},
                                        Row{"pool=warm", {}},
                                        Row{"pool=cold", unchecked},
                                        Row{"runner=impossible", no_machine},
                                        Row{"runner=impossible/cpu=2+4", {}},
                                        Row{"runner=impossible/family=c7a+c99z", unchecked},
                                        Row{"family=g4dn.12xlarge", {}},
                                        Row{"family=g5", {}},
                                        Row{"family=g4dn.12xlarge/cpu=2", no_machine},
                                        Row{"family=c7g/image=ubuntu24-full-x64", no_machine},
                                        Row{"family=c7g+c7a", {}},
                                        Row{"family=m7i/cpu=2/ram=4", no_machine},
                                        Row{"runner=big/cpu=many", no_machine},
                                        Row{"runner=big/image=onw-windows", unchecked}}) {
    CAPTURE(query);
    CHECK(check_query("runs-on=${{ github.run_id }}/" + query) == expected);
  }
  CHECK(check_query("runs-on=1/runner=elsewhere", "_extends: .github-private") == unchecked);
  CHECK(check_query("runs-on=1/runner=4cpu-linux-arm64", "").empty());
  CHECK(check_query("runs-on=1/runner=win\n    container: debian") == Lines{"job-not-linux ci.yml/j"});
  CHECK(check_query("runner=big") == Lines{"label-unknown runner=big"});
}

TEST_CASE("RunsOn: hardware is what all candidates have in common") {
  const Lines unknown = {"not-checked j"};
  const Lines too_large = {"job-too-large j"};
  using Row = std::tuple<std::string, std::string, Lines>;
  for (const auto& [query, requirements, expected] :
       {Row{"runner=big", "cpus = 16, memory = 30GiB, arch = x64", {}}, Row{"runner=big", "memory = 40GiB", too_large},
        Row{"runner=big/family=m7a", "memory = 40GiB", {}}, Row{"runner=big", "gpus = 1", too_large},
        Row{"runner=win", "cpus = 4", too_large}, Row{"runner=gpu", "gpus = 1, gpu-memory = 24GB", {}},
        Row{"runner=gpu", "accelerator = l4", unknown}, Row{"family=g6.xlarge", "accelerator = l4, cpus = 4", {}},
        Row{"family=c7a", "cpus = 2", {}}, Row{"family=c7/cpu=2", "arch = x64", {}},
        Row{"family=c7/ami=ami-1", "arch = x64", unknown},
        Row{"family=c7/image=ubuntu24-full-arm64", "arch = arm64", {}}, Row{"runner=future", "cpus = 8", {}},
        Row{"runner=future", "gpus = 1", unknown}, Row{"runner=2cpu-linux-arm64", "cpus = 2, memory = 3GiB", {}},
        Row{"runner=8cpu-linux-x64", "cpus = 9", too_large}, Row{"ram=0.5+2", "memory = 1GiB", too_large}}) {
    CAPTURE(query, requirements);
    const std::string job = fmt::format("job j {{ runs-on = \"runs-on=1/{}\", {} }}", query, requirements);
    CHECK(list_diagnostics(compile_with_config(runs_on_config, job), Severity::Note) == expected);
  }
}

TEST_CASE("RunsOn: a malformed config gets a diagnostic at the invalid value") {
  using Row = std::tuple<std::string_view, Code, std::string_view>;
  for (const auto& [config, code, text] :
       {Row{"runners: [a]", Code::BadValue, "[a]"}, Row{"runners: {a: 4}", Code::BadValue, "4"},
        Row{"runners: {a: {cpu: lots}}", Code::BadValue, "lots"},
        Row{"runners: {a: {family: {b: c}}}", Code::BadValue, "{b: c}"},
        Row{"runners: {a: {famliy: c7a}}", Code::SettingIgnored, "famliy"},
        Row{"runner: {}", Code::SettingIgnored, "runner"}, Row{"- a", Code::BadValue, "- a"}}) {
    CAPTURE(config);
    const Compilation compilation = compile_with_config(config, "");
    REQUIRE(compilation.diagnostics.size() == 1);
    CHECK(compilation.diagnostics.begin()->code == code);
    const Span span = compilation.diagnostics.begin()->span;  // The copy in `sources` is redacted.
    CHECK(config.substr(span.begin, span.end - span.begin) == text);
  }
  CHECK_FALSE(compile_with_config("a: [", "").ok());
  CHECK(check_query("runs-on=1/runner=a", "runners: {a: {cpu: '${CPUS}', family: c7a}}") ==
        Lines{"not-checked ci.yml/j"});
}

}  // namespace
}  // namespace fleetc
