#include "compiler/workflows/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "compiler/workflows/evaluation/matrix.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc::github {

void WorkflowFileChecker::report_errors(const EvaluatedChain& followed) {
  Diagnostics& diagnostics = context_.diagnostics;
  const WorkflowJob& job = followed.chain.get_job(followed.chain.get_last_level());
  if (followed.demands.oversized_matrix) {
    diagnostics
        .add_diagnostic(Code::Limit, job.matrix->excerpt.get_use_span(), "",
                        fmt::format("this matrix makes more than {} jobs, which GitHub refuses", Combination::max_jobs))
        .set_help("shorten its lists, or split the job");
  }
  for (const ValidationError& error : followed.demands.errors) error.report_error(diagnostics);
  for (const Request& request : followed.requests) {
    if (!request.error) continue;
    diagnostics.add_diagnostic(Code::WorkflowInvalid, job.get_span(), "", request.error->message)
        .set_help(request.error->help)
        .notes = request.error->notes;
  }
  for (const Expression* condition : followed.demands.ignored_conditions) {
    diagnostics
        .add_diagnostic(Code::WorkflowInvalid, condition->excerpt.get_use_span(), "",
                        "this `if` has text beside its `${{ }}`, so it is always true")
        .set_help("remove the `${{` and `}}`, which an `if` does not need")
        .severity = Severity::Warning;
  }
}

bool WorkflowFileChecker::check_job(const AuditedJob& job, Chains chains) {
  std::vector<UncheckedReason> reasons;
  for (const EvaluatedChain* followed : chains) {
    const Call& call = followed->chain.get_call(followed->chain.get_last_level());
    if (call.callee != nullptr) continue;
    if (followed->demands.is_truncated) {
      reasons.push_back({"it has too many conditions and combinations to follow",
                         "simplify its `if` and `runs-on`, or those of its callers", true});
    } else if (followed->has_unknown_requests()) {
      reasons.push_back(followed->chain.get_job(followed->chain.get_last_level()).uses
                            ? call.unchecked
                            : UncheckedReason{"it does not say where it runs"});
    }
    if (!followed->demands.errors.empty()) reasons.push_back({"GitHub refuses a part of it"});
    for (const Request& request : followed->requests) check_request(job, request, reasons);
  }
  if (job.may_request_more) checker_.record_unknown_demand();
  if (reasons.empty()) return true;
  report_unchecked(job, std::move(reasons));
  return false;
}

// The locations of default labels such as `self-hosted` are not part of the key, unless there is no other label.
WorkflowFileChecker::CacheKey WorkflowFileChecker::make_cache_key(const Request& request) {
  const Demand& demand = request.demand;
  const auto is_default = [](const Located<std::string>& label) { return is_default_label(label.value); };
  const bool only_defaults = std::ranges::all_of(demand.labels, is_default);
  CacheKey key = {{request.key, Span()}, {demand.repository, Span()}};
  for (const Located<std::string>& label : demand.labels) {
    key.emplace_back(label.value, is_default(label) && !only_defaults ? Span() : label.location.span);
  }
  if (demand.group) key.emplace_back("group", demand.group->location.span);
  if (demand.requirements.gpus) key.emplace_back("gpus", demand.requirements.gpus->location.span);
  if (!request.lacks_container) key.emplace_back("container", Span());
  if (request.needs_linux) key.emplace_back("linux", request.needs_linux->location.span);
  return key;
}

void WorkflowFileChecker::check_request(const AuditedJob& job, const Request& request,
                                        std::vector<UncheckedReason>& reasons) {
  const DemandSource source{.origin_notes = request.origin_notes,
                            .subject = job.subject,
                            .needs_linux = request.needs_linux,
                            .lacks_container = request.lacks_container,
                            .reports_unchecked = false};
  if (!request.unchecked_reasons.empty()) {
    checker_.check_labels(request.demand, source);
    reasons.append_range(request.unchecked_reasons);
    reasons.append_range(request.unknowns);
    return;
  }
  const auto [entry, is_new] = results_.try_emplace(make_cache_key(request));
  CachedResult& cached = entry->second;
  if (is_new) {
    DemandCheckResult result = checker_.check_demand(request.demand, source);
    cached = {result.depends_on_placeholder, std::move(result.unchecked_reasons)};
  }
  if (cached.depends_on_placeholder) reasons.append_range(request.unknowns);
  if (!cached.unchecked_reasons.empty()) reasons.push_back({cached.unchecked_reasons});
}

// Sorts `reasons`, so that the reported one does not depend on the order in which they were found.
void WorkflowFileChecker::report_unchecked(const AuditedJob& job, std::vector<UncheckedReason> reasons) {
  constexpr std::size_t max_helps = 3;
  std::ranges::sort(reasons, {}, [](const UncheckedReason& unchecked) {
    return std::tuple(!unchecked.is_out_of_budget, unchecked.help.empty(), unchecked.assumptions.empty(),
                      std::string_view(unchecked.reason), unchecked.assumptions, unchecked.read_span);
  });
  const UncheckedReason& first = reasons.front();
  Diagnostic& diagnostic = context_.diagnostics.add_diagnostic(
      Code::NotChecked, job.span, job.subject,
      fmt::format("job {} is not fully checked: {}", quote_code(job.id), first.reason));
  if (first.is_out_of_budget) diagnostic.severity = Severity::Warning;
  if (first.read_span.is_known() && !job.span.contains(first.read_span))
    diagnostic.add_note("it is read here", first.read_span);
  std::vector<std::string> assumptions;
  for (const UncheckedReason& unchecked : reasons) {
    if (!unchecked.assumptions.empty()) assumptions.push_back(unchecked.assumptions.back());
  }
  sort_unique(assumptions);
  const std::string suggestions =
      assumptions.size() == 1 ? format_list(first.assumptions, "or") : format_list(assumptions, "and", max_helps);
  diagnostic.set_help(first.assumptions.empty() ? first.help : "state what it can be, with " + suggestions);
}

}  // namespace fleetc::github
