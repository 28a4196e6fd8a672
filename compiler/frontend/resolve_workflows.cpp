// Resolves `repository`, `assume`, and the `workflow` field of `job`.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "compiler/frontend/object_builder.h"
#include "support/text.h"

namespace fleetc {
namespace {

void resolve_repository(const Record& record, Resolver& resolver) {
  const std::vector<std::string_view> parts = split_text(record.name.text, '/');
  if (parts.size() == 2 && !parts[0].empty() && !parts[1].empty() &&
      record.name.text.find_first_of("@:") == std::string_view::npos) {
    return resolver.get_build_config().repositories.push_back(build_object<Repository>(record, resolver));
  }
  resolver.get_front_end()
      .report_diagnostic(Code::BadValue, record.name.location, record.name.text,
                         fmt::format("{} is not the name of a repository", quote_code(record.name.text)))
      .set_help("write `OWNER/NAME` or a pattern such as `acme/*`, and list its branches in `refs`");
}

void resolve_assumption(const Record& record, Resolver& resolver) {
  const std::string_view name = record.name.text;
  auto assumption = build_object<Assumption>(record, resolver);
  constexpr std::array<std::string_view, 9> contexts = {"vars.",   "inputs.",   "needs.",  "steps.", "jobs.",
                                                        "matrix.", "strategy.", "github.", "env."};
  if (std::ranges::none_of(contexts, [&](std::string_view context) { return fold_case(name).starts_with(context); })) {
    resolver.get_front_end()
        .report_diagnostic(Code::BadValue, record.name.location, name,
                           fmt::format("{} is nothing that a workflow reads", quote_code(name)))
        .set_help(
            "write it as in an expression: `vars.NAME`, `inputs.NAME`, `needs.JOB.outputs.NAME` or "
            "`steps.STEP.outputs.NAME`");
  } else if (!assumption.values.empty()) {
    resolver.get_build_config().assumptions.push_back(std::move(assumption));
  } else if (!record.has_error && record.find_field("values") != nullptr) {
    resolver.get_front_end()
        .report_diagnostic(Code::BadValue, record.find_field("values")->location, name, "this `assume` has no value")
        .set_help("list at least one; `\"\"` represents a value that is not set");
  }
}

void report_repeated_assumptions(Resolver& resolver) {
  std::map<std::pair<std::string, std::string>, const Assumption*> first_by_scope;
  for (const Assumption& assumption : resolver.get_build_config().assumptions) {
    for (const std::string& workflow :
         assumption.workflows.empty() ? std::vector<std::string>(1) : assumption.workflows) {
      const Assumption* first =
          first_by_scope.try_emplace({fold_case(assumption.name), fold_case(workflow)}, &assumption).first->second;
      if (first == &assumption) continue;
      resolver.get_front_end()
          .report_diagnostic(Code::Duplicate, assumption.location, assumption.name,
                             fmt::format("{} is assumed twice for the same workflows", quote_code(assumption.name)))
          .add_note("it is first assumed here", first->location.span)
          .set_help("list all its values in one `assume`");
    }
  }
}

void check_linked_job(const Job& job, Resolver& resolver) {
  const std::string& name = job.workflow->value;
  const auto report_error = [&](std::string message, std::string help) {
    resolver.get_front_end()
        .report_diagnostic(Code::BadValue, job.workflow->location, name, std::move(message))
        .set_help(std::move(help));
  };
  const std::vector<std::string_view> parts = split_text(name, '/');
  const std::string_view file = parts.size() == 2 || parts.size() == 4 ? parts[parts.size() - 2] : "";
  if (!(file.ends_with(".yml") || file.ends_with(".yaml")) || std::ranges::count(parts, std::string_view()) > 0 ||
      parts[0] == ".github") {
    return report_error(fmt::format("{} does not name a workflow job", quote_code(name)),
                        "write `FILE/ID`, as in `ci.yml/test`, or `OWNER/NAME/FILE/ID` for another repository");
  }
  if (!job.labels.empty() || job.group) {
    return report_error("this `job` takes its labels from its workflow, but states some too",
                        "remove its `runs-on` and `group`");
  }
  if (parts.size() == 2) return;
  const std::string repository = fmt::format("{}/{}", parts[0], parts[1]);
  const auto matches_repository = [&](const Repository& declared) {
    return matches_pattern(fold_case(declared.name), fold_case(repository));
  };
  if (std::ranges::none_of(resolver.get_build_config().repositories, matches_repository)) {
    report_error(fmt::format("the fleet does not say that {} runs on it", quote_code(repository)),
                 fmt::format("add `repository {}`", repository));
  }
}

}  // namespace

void Resolver::resolve_workflows() {
  for (const Record* record : declarations_.get_records(Kind::Repository)) resolve_repository(*record, *this);
  for (const Record* record : declarations_.get_records(Kind::Assume)) resolve_assumption(*record, *this);
  report_repeated_assumptions(*this);
  for (const Job& job : fleet_.jobs) {
    if (job.workflow) check_linked_job(job, *this);
  }
}

}  // namespace fleetc
