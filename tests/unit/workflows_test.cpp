// Tests the workflow audit through the library interface, on in-memory repositories.
#include <fmt/format.h>

#include <map>

#include "fleetc/compile.h"
#include "fleetc/routing.h"
#include "support/text.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

using WorkflowTexts = std::map<std::string, std::string>;

std::shared_ptr<MemoryFiles> make_workflow_files(const WorkflowTexts& workflows) {
  auto files = std::make_shared<MemoryFiles>();
  for (const auto& [name, text] : workflows) files->set_file("/.github/workflows/" + name, text);
  return files;
}

// Each key is `OWNER/NAME@BRANCH`, in lower case. The checked-out branch is `main`.
class BranchesInMemory final : public Checkouts {
 public:
  explicit BranchesInMemory(std::map<std::string, WorkflowTexts> branches) : branches_(std::move(branches)) {}

  std::vector<std::string> list_repositories() const override {
    std::vector<std::string> names;
    for (const auto& [key, files] : branches_) {
      if (key.ends_with("@main")) names.push_back(key.substr(0, key.find('@')));
    }
    return names;
  }
  std::optional<std::vector<std::string>> list_branches(std::string_view repository) const override {
    std::vector<std::string> names;
    for (const auto& [key, files] : branches_) {
      if (key.starts_with(fold_case(repository) + '@')) names.push_back(key.substr(key.find('@') + 1));
    }
    return names;
  }
  Checkout open_checkout(std::string_view repository, std::string_view ref) const override {
    Checkout checkout{fold_case(repository), std::string(ref.empty() ? "main" : ref)};
    const auto found = branches_.find(checkout.repository + '@' + checkout.ref);
    if (found != branches_.end()) checkout.files = make_workflow_files(found->second);
    checkout.root = "/";
    checkout.error = "it is not there";
    return checkout;
  }

 private:
  std::map<std::string, WorkflowTexts> branches_;
};

Compilation run_audit(const std::string& fleet, const WorkflowTexts& own,
                      std::map<std::string, WorkflowTexts> others = {}) {
  CompileOptions options{.files = make_workflow_files(own), .run_audits = true};
  options.checkouts = std::make_shared<BranchesInMemory>(std::move(others));
  options.repository = "acme/fleet";
  return compile_text(fleet, options);
}

// "SUBJECT@REF TOTAL: LABELS x COPIES, ..." for each job.
Lines summarize_jobs(const Compilation& compilation) {
  const auto format_optional_count = [](std::optional<Count> count) { return count ? std::to_string(*count) : "?"; };
  Lines lines;
  for (const AuditedJob& job : compilation.workflows.value().jobs) {
    std::string line = fmt::format("{}{}{} {}:", job.subject, job.ref.empty() ? "" : "@", job.ref,
                                   format_optional_count(job.concurrency));
    for (const RequestedLabels& requested : job.label_sets) {
      for (const Located<std::string>& label : requested.demand.labels)
        line += ' ' + (has_placeholder(label.value) ? "?" : label.value);
      line += " x" + format_optional_count(requested.concurrency);
    }
    lines.push_back(line);
  }
  return lines;
}

std::string summarize_job(const std::string& job) {
  return summarize_jobs(run_audit("audit workflows", {{"ci.yml", "on: push\njobs:\n  j: {" + job + "}"}}))
      .at(0)
      .substr(9);
}

// "REPOSITORY@REF SUBJECT in FILE" for each diagnostic with that code.
Lines list_diagnostic_locations(const Compilation& compilation, Code code) {
  Lines lines;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.code != code) continue;
    lines.push_back(fmt::format("{}@{} {} in {}", diagnostic.repository, diagnostic.ref, diagnostic.subject,
                                Path(compilation.sources[diagnostic.span.file].get_path()).filename().string()));
  }
  std::ranges::sort(lines);
  return lines;
}

std::string make_push_workflow(const std::string& jobs) { return "on: push\njobs: {" + jobs + "}"; }
std::string make_reusable_workflow(const std::string& jobs) {
  return "on: {workflow_call: {inputs: {runner: {type: string, default: usual}}}}\njobs: {" + jobs + "}";
}
constexpr const char* on_input = "run: {runs-on: '${{ inputs.runner }}'}";

TEST_CASE("a matrix gives the copies of each label set") {
  CHECK(summarize_job("runs-on: a") == "1: a x1");
  CHECK(summarize_job("runs-on: a, if: false") == "0:");
  CHECK(summarize_job("runs-on: a, strategy: {matrix: {x: [1, 2, 3], y: [1, 2]}}") == "6: a x6");
  CHECK(summarize_job("runs-on: a, strategy: {matrix: {x: [1, 2, 3], y: [1, 2]}, max-parallel: 4}") == "4: a x4");
  CHECK(summarize_job(
            "runs-on: a, strategy: {matrix: {x: [1, 2], y: [1, 2], exclude: [{x: 1, y: 1}], include: [{x: 2, z: "
            "1}, {x: 9}]}}") == "4: a x4");
  CHECK(summarize_job("runs-on: '${{ matrix.r }}', strategy: {matrix: {r: [a, b], x: [1, 2], include: [{r: c}]}}") ==
        "5: a x2 b x2 c x1");
  CHECK(summarize_job("runs-on: \"${{ vars.X && 'a' || 'b' }}\", strategy: {matrix: {x: [1, 2]}}") == "2: a x2 b x2");
}

TEST_CASE("a copy that a condition rules out is not counted") {
  const Compilation compilation = run_audit(
      "audit workflows", {{"ci.yml", make_push_workflow("a: {uses: ./.github/workflows/lib.yml, with: {runner: '${{ "
                                                        "matrix.r }}'}, strategy: {matrix: {r: [x, skip, y]}}}")},
                          {"lib.yml", make_reusable_workflow("run: {if: inputs.runner != 'skip', runs-on: a}")}});
  CHECK(summarize_jobs(compilation) == Lines{"lib.yml/run 2: a x2"});
  CHECK(
      summarize_job(
          "if: vars.X, runs-on: a, strategy: {matrix: {x: \"${{ fromJSON(vars.X && '[1, 2]' || '[1, 2, 3]') }}\"}}") ==
      "2: a x2");
  CHECK(summarize_job(
            "if: vars.X, runs-on: a, strategy: {matrix: {x: [1, 2, 3], exclude: [{x: '${{ vars.X && 2 }}'}]}}") ==
        "2: a x2");
}

TEST_CASE("a matrix that a script generates has unknown concurrency, unless max-parallel bounds it") {
  CHECK(summarize_job("runs-on: a, strategy: {matrix: '${{ fromJSON(vars.M) }}'}") == "?: a x?");
  CHECK(summarize_job("runs-on: a, strategy: {matrix: '${{ fromJSON(vars.M) }}', max-parallel: 3}") == "3: a x3");
}

TEST_CASE("callers multiply and add up, unless they wait for each other or are in different workflows") {
  const auto make_call = [](const std::string& extra_fields) {
    return "{uses: ./.github/workflows/lib.yml, " + extra_fields + "}";
  };
  const std::string three = make_call("strategy: {matrix: {x: [1, 2, 3]}}");
  const auto compute_concurrency = [](WorkflowTexts files) {
    files["lib.yml"] = make_reusable_workflow("run: {runs-on: a, strategy: {matrix: {y: [1, 2]}}}");
    return run_audit("audit workflows", files).workflows.value().jobs.at(0).concurrency;
  };
  CHECK(compute_concurrency({{"ci.yml", make_push_workflow("a: " + three)}}) == 6);
  CHECK(compute_concurrency(
            {{"ci.yml",
              make_push_workflow("a: " + make_call("strategy: {matrix: {x: [1, 2, 3]}, max-parallel: 2}"))}}) == 4);
  CHECK(compute_concurrency({{"ci.yml", make_push_workflow("a: " + three + ", b: " + make_call("name: b"))}}) == 8);
  CHECK(compute_concurrency({{"ci.yml", make_push_workflow("a: " + three + ", b: " + make_call("needs: a"))}}) == 6);
  CHECK(compute_concurrency(
            {{"ci.yml", make_push_workflow("a: " + make_call("name: a") + ", b: " + make_call("needs: a") +
                                           ", c: " + make_call("needs: a"))}}) == 4);
  CHECK(compute_concurrency(
            {{"ci.yml", make_push_workflow("a: " + three)}, {"nightly.yml", make_push_workflow("a: " + three)}}) == 6);
}

TEST_CASE("a call to another repository is followed at its ref, through nested calls and outputs") {
  const std::string picker =
      "on: {workflow_call: {outputs: {r: {value: '${{ jobs.p.outputs.r }}'}}}}\n"
      "jobs: {p: {runs-on: ubuntu-latest, outputs: {r: picked}}}";
  const Compilation compilation = run_audit(
      "audit workflows",
      {{"ci.yml", make_push_workflow("old: {uses: acme/infra/.github/workflows/job.yml@v1},"
                                     "new: {uses: ACME/Infra/.github/workflows/job.yml@main, with: {runner: given}},"
                                     "absent: {uses: acme/infra/.github/workflows/job.yml@v0},"
                                     "pick: {uses: acme/infra/.github/workflows/pick.yml@main},"
                                     "use: {needs: pick, runs-on: '${{ needs.pick.outputs.r }}'}")}},
      {{"acme/infra@v1", {{"job.yml", make_reusable_workflow("run: {runs-on: old}")}}},
       {"acme/infra@main",
        {{"job.yml", make_reusable_workflow(
                         "call: {uses: ./.github/workflows/inner.yml, with: {runner: '${{ inputs.runner }}'}}")},
         {"inner.yml", make_reusable_workflow(on_input)},
         {"pick.yml", picker}}}});
  CHECK(summarize_jobs(compilation) == Lines{"ci.yml/old 1: old x1", "ci.yml/new 1: given x1", "ci.yml/absent ?:",
                                             "ci.yml/pick 1: ubuntu-latest x1", "ci.yml/use 1: picked x1"});
  CHECK(list_diagnostic_locations(compilation, Code::LabelUnknown) ==
        Lines{"@ given in ci.yml", "@ old in job.yml", "@ picked in pick.yml"});
  CHECK(list_diagnostic_locations(compilation, Code::NotChecked) == Lines{"@ ci.yml/absent in ci.yml"});
}

TEST_CASE("a repository is audited at each of its refs, and diagnostics name both") {
  const std::map<std::string, WorkflowTexts> app = {
      {"acme/app@main", {{"ci.yml", make_push_workflow("t: {runs-on: new}")}}},
      {"acme/app@release/1", {{"ci.yml", make_push_workflow("t: {runs-on: old}")}}},
      {"acme/app@topic", {{"ci.yml", make_push_workflow("t: {runs-on: odd}")}}}};
  const Compilation compilation = run_audit(
      "pool new {}\nrepository Acme/App { refs = [main, release/*, stable/*] }\nrepository acme/gone", {}, app);
  CHECK(summarize_jobs(compilation) ==
        Lines{"acme/app/ci.yml/t@main 1: new x1", "acme/app/ci.yml/t@release/1 1: old x1"});
  CHECK(list_diagnostic_locations(compilation, Code::LabelUnknown) == Lines{"acme/app@release/1 old in ci.yml"});
  CHECK(list_diagnostic_locations(compilation, Code::NotChecked) ==
        Lines{"@ Acme/App in main.fleet", "@ acme/gone in main.fleet"});
  CHECK(compilation.workflows.value().unread.size() == 2);
  CHECK(summarize_jobs(run_audit("repository acme/*\nrepository acme/app", {}, app)) ==
        Lines{"acme/app/ci.yml/t@main 1: new x1"});
}

TEST_CASE("a shared workflow knows which repository runs it, and its errors are reported for each caller") {
  const WorkflowTexts caller = {{"ci.yml", make_push_workflow("t: {uses: acme/infra/.github/workflows/job.yml@main}")}};
  const std::map<std::string, WorkflowTexts> others = {
      {"acme/a@main", caller},
      {"acme/b@main", caller},
      {"acme/c@main", caller},
      {"acme/infra@main",
       {{"job.yml", make_reusable_workflow(
                        "run: {runs-on: \"${{ github.repository == 'acme/c' && 'cpu' || inputs.runner }}\"}")}}}};
  CHECK(list_diagnostic_locations(run_audit("pool cpu {}\nrepository acme/?", {}, others), Code::LabelUnknown) ==
        Lines{"acme/a@main usual in job.yml", "acme/b@main usual in job.yml"});
  const std::string waiver = "allow label-unknown { subjects = usual, repositories = acme/a, reason = archived }";
  CHECK(list_diagnostic_locations(run_audit("pool cpu {}\nrepository acme/?\n" + waiver, {}, others),
                                  Code::LabelUnknown) == Lines{"acme/b@main usual in job.yml"});
}

TEST_CASE("a reusable workflow is checked through its callers, wherever they are in the order of names") {
  for (const std::string caller : {"acme/a", "acme/z"}) {
    std::map<std::string, WorkflowTexts> others = {
        {"acme/infra@main", {{"job.yml", make_reusable_workflow(on_input)}}}};
    CHECK(list_diagnostics(run_audit("pool cpu {}\nrepository acme/*", {}, others), Severity::Note) ==
          Lines{"label-unknown usual", "not-checked acme/infra/job.yml/run"});
    others[caller + "@main"] = {
        {"ci.yml", make_push_workflow("t: {uses: acme/infra/.github/workflows/job.yml@main, with: {runner: cpu}}")}};
    CHECK(list_diagnostics(run_audit("pool cpu {}\nrepository acme/*", {}, others), Severity::Note).empty());
  }
}

TEST_CASE("calls between repositories may not form a cycle") {
  const auto make_caller = [](const std::string& repository) {
    return WorkflowTexts{
        {"job.yml", make_reusable_workflow("t: {uses: " + repository + "/.github/workflows/job.yml@main}")}};
  };
  const Compilation compilation = run_audit(
      "repository acme/a", {}, {{"acme/a@main", make_caller("acme/b")}, {"acme/b@main", make_caller("acme/a")}});
  CHECK(list_diagnostic_locations(compilation, Code::Cycle) == Lines{"acme/a@main job.yml in job.yml"});
}

TEST_CASE("a declared job may take its labels from another repository") {
  const std::map<std::string, WorkflowTexts> app = {
      {"acme/app@main", {{"ci.yml", make_push_workflow("t: {runs-on: gpu, strategy: {matrix: {x: [1, 2, 3]}}}")}}}};
  const std::string job = "repository acme/app\njob t { workflow = acme/app/ci.yml/t }\n";
  CHECK(list_diagnostics(run_audit(job + "pool gpu { max = 3 }", {}, app)).empty());
  CHECK(list_diagnostics(run_audit(job + "pool gpu { max = 2 }", {}, app)) == Lines{"job-short t"});
  CHECK(list_diagnostics(run_audit(job + "pool gpu { max = 2 }", {}), Severity::Note) ==
        Lines{"not-checked acme/app", "not-checked t"});
}

}  // namespace
}  // namespace fleetc
