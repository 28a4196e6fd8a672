#include "compiler/workflows/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/workflows/coverage.h"
#include "compiler/workflows/diagnostics.h"
#include "compiler/workflows/directories.h"
#include "compiler/workflows/linked_jobs.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace github {
namespace {

// An audited directory, and the declaration that requests the audit.
struct AuditedDirectory {
  WorkflowDirectory* directory = nullptr;
  Span declared_at;
};

class WorkflowAuditor {
 public:
  WorkflowAuditor(DemandChecker& checker, CompileContext& context)
      : checker_(checker),
        context_(context),
        config_(context.build_config),
        directories_(context),
        links_(checker.get_router().get_fleet()),
        groups_(checker.get_router().get_fleet()) {}

  WorkflowAuditResult run_audits() {
    for (const WorkflowAudit& audit : config_.workflow_audits)
      run_at_span(audit.location.span, [&] { audit_own_directory(audit); });
    for (const RepositoryRef& each : list_repository_refs(context_)) {
      run_at_span(each.declared->location.span, [&] { audit_repository(each); });
    }
    for (const AuditedDirectory& deferred : deferred_) check_and_release(deferred);
    std::ranges::stable_sort(result_.jobs, {}, [&](const AuditedJob& job) {
      return job.repository == context_.options.repository ? std::string_view() : job.repository;
    });
    // A `job` may take its labels from the fleet's own workflows although those are not audited.
    if (const Job* job = links_.find_first_own_job(context_.options.repository); job != nullptr && !has_audited_own_) {
      const Span span = job->workflow->location.span;
      const AuditedDirectory own{&directories_.open_own_directory(span), span};
      run_in_repository(own, [&] { read_directory(own); });
      run_in_repository(own, [&] { evaluate_directory(*own.directory); });
    }
    report_unread_assumptions();
    LinkedJobs linked = links_.finalize_links(result_, context_);
    if (config_.workflow_audits.empty() && config_.repositories.empty()) return {std::move(linked), std::nullopt};
    return {std::move(linked), std::move(result_)};
  }

 private:
  void audit_own_directory(const WorkflowAudit& audit) {
    WorkflowDirectory& directory = directories_.open_own_directory(audit.directory);
    if (!directory.is_present() && !directory.has_failed()) {
      context_.diagnostics
          .add_diagnostic(Code::Unreadable, audit.directory.location, audit.directory.text,
                          "there is no directory " + quote_code(audit.directory.text))
          .set_help("set `path` to the directory of the workflows, relative to this file");
    }
    if (!directory.is_present() || directory.has_failed()) record_unread({context_.options.repository});
    audit_directory({&directory, audit.directory.location.span});
  }

  void audit_repository(const RepositoryRef& each) {
    const Span span = each.declared->location.span;
    if (has_wildcard(each.repository)) {
      return report_unchecked(
          each, {"no checkout matches it", "supply them with `--checkouts DIR` or `--checkout OWNER/NAME=PATH`"});
    }
    if (has_wildcard(each.declared->name) &&
        (!context_.options.checkouts || context_.options.checkouts->is_selection())) {
      result_.is_selection = true;
      checker_.record_unknown_demand();
    }
    const auto [directory, unchecked] = directories_.open_repository(each.repository, each.ref, span);
    if (directory == nullptr) return report_unchecked(each, unchecked);
    // A repository that matches a wildcard may have no workflows, but an explicitly selected one must have them.
    const bool is_explicit = !has_wildcard(each.declared->name) || (result_.is_selection && !directory->is_own());
    if (directory->has_failed() || (!directory->is_present() && is_explicit)) {
      return report_unchecked(
          each, {"its checkout has no directory `.github/workflows` to read", "check the path of the checkout"});
    }
    audit_directory({directory, span});
  }

  void report_unchecked(const RepositoryRef& each, const UncheckedReason& unchecked) {
    if (!unchecked_refs_.emplace(fold_case(each.repository), each.ref).second) return;
    context_.diagnostics
        .add_diagnostic(Code::NotChecked, each.declared->location, each.repository,
                        fmt::format("repository {} is not checked: {}", quote_code(each.repository), unchecked.reason))
        .set_help(unchecked.help);
    record_unread({each.repository, each.ref});
  }

  void record_unread(UnreadWorkflows unread) {
    result_.unread.push_back(std::move(unread));
    checker_.record_unknown_demand();
  }

  // Runs `step` with its diagnostics attributed to the repository of `audited`, under a separate work budget.
  template <class Step>
  void run_in_repository(const AuditedDirectory& audited, const Step& step) {
    const WorkflowDirectory& directory = *audited.directory;
    const Budget budget = context_.budget;
    const Sources& sources = context_.sources;
    const auto earlier_sources = static_cast<std::uint32_t>(sources.get_ids().size());
    if (!directory.is_own())
      context_.diagnostics.set_repository(directory.get_repository(), directory.get_ref(), audited.declared_at);
    run_at_span(audited.declared_at, step);
    context_.diagnostics.set_repository("", "", {});
    context_.budget = budget;
    // The text of the loaded files stays in memory, so it is charged to the restored budget.
    for (std::uint32_t source = earlier_sources; source < sources.get_ids().size(); ++source) {
      context_.budget.consume_bytes(sources[FileId{source}].get_text().size(), audited.declared_at);
    }
  }

  // A reusable workflow is checked through its callers, which may be in a repository that has not been read yet. A
  // directory with an uncalled reusable workflow is therefore deferred until all are read.
  void audit_directory(const AuditedDirectory& audited) {
    WorkflowDirectory& directory = *audited.directory;
    if (!audited_
             .emplace(directory.is_own(), fold_case(directory.get_repository()), directory.get_ref(),
                      directory.get_relative_path())
             .second)
      return;
    has_audited_own_ |= directory.is_own();
    run_in_repository(audited, [&] { read_directory(audited); });
    const auto lacks_callers = [](const WorkflowFile& file) {
      return file.workflow && file.workflow->call && !file.is_called;
    };
    const bool keeps_order_of_refs =
        !deferred_.empty() && deferred_.back().directory->get_repository() == directory.get_repository();
    if (keeps_order_of_refs || std::ranges::any_of(directory.get_files(), lacks_callers))
      return deferred_.push_back(audited);
    check_and_release(audited);
  }

  void read_directory(const AuditedDirectory& audited) {
    audited.directory->read_all_files(audited.declared_at);
    for (WorkflowFile& file : audited.directory->get_files()) link_calls(file, directories_);
  }

  void check_and_release(const AuditedDirectory& audited) {
    run_in_repository(audited, [&] { check_directory(*audited.directory); });
    directories_.release_directory(*audited.directory);
  }

  std::vector<EvaluatedChain> evaluate_directory(WorkflowDirectory& directory) {
    std::vector<EvaluatedChain> chains = list_chains(directory, context_.budget);
    evaluate_chains(chains, {directory.get_repository(), config_.assumptions}, checker_.get_router(), context_);
    for (EvaluatedChain& each : chains) {
      for (Request& request : each.requests) request.demand.is_foreign = !directory.is_own();
      assumptions_read_.insert_range(each.demands.assumptions_read);
    }
    links_.resolve_links(directory, chains);
    return chains;
  }

  void check_directory(WorkflowDirectory& directory) {
    const std::vector<EvaluatedChain> chains = evaluate_directory(directory);
    report_file_errors(directory);
    std::map<const WorkflowJob*, std::vector<const EvaluatedChain*>> by_job;
    for (const EvaluatedChain& each : chains) by_job[&each.chain.get_job(each.get_own_level())].push_back(&each);
    for (const WorkflowFile& file : directory.get_files()) {
      if (!file.workflow) record_unread({directory.get_repository(), directory.get_ref(), file.name});
      WorkflowFileChecker file_checker(checker_, context_);
      for (std::size_t job_index = 0; job_index < file.calls.size(); ++job_index) {
        const WorkflowJob& job = file.workflow->jobs[job_index];
        for (const EvaluatedChain* each : by_job[&job]) file_checker.report_errors(*each);
        // The jobs of a local callee are counted in their own file.
        const WorkflowFile* callee = file.calls[job_index].callee;
        if (callee != nullptr && callee->directory == &directory) continue;
        AuditedJob& audited = result_.jobs.emplace_back(summarize_job(file, job, by_job[&job]));
        audited.coverage = run_at_span(audited.span, [&] {
          return file_checker.check_job(audited, by_job[&job])
                     ? classify_coverage(audited, checker_.get_router(), groups_, context_.budget)
                     : JobCoverage::Unchecked;
        });
      }
    }
  }

  // Reports the diagnostics of the files in `directory` and of the files that they call.
  void report_file_errors(WorkflowDirectory& directory) {
    std::vector<const WorkflowFile*> files;
    for (const WorkflowFile& file : directory.get_files()) files.push_back(&file);
    std::set<const WorkflowFile*> seen(files.begin(), files.end());
    for (std::size_t next = 0; next < files.size(); ++next) {
      if (!files[next]->diagnostics.empty()) context_.diagnostics.merge_from(files[next]->diagnostics);
      for (const Call& call : files[next]->calls) {
        if (call.target != nullptr && seen.insert(call.target).second) files.push_back(call.target);
      }
    }
  }

  void report_unread_assumptions() {
    const bool has_read_all = !result_.is_selection && result_.unread.empty() &&
                              std::ranges::none_of(result_.jobs, &AuditedJob::may_request_more);
    for (const Assumption& assumption : config_.assumptions) {
      if (assumptions_read_.contains(&assumption)) continue;
      Diagnostic& diagnostic = context_.diagnostics.add_diagnostic(
          Code::AssumeUnused, assumption.location, assumption.name,
          fmt::format("no job{} reads {} to decide where it runs", has_read_all ? "" : " that could be checked",
                      quote_code(assumption.name)));
      diagnostic.set_help("remove this `assume`, or correct its name or its `workflows`");
      if (!has_read_all) diagnostic.severity = Severity::Note;
    }
  }

  DemandChecker& checker_;
  CompileContext& context_;
  const BuildConfig& config_;
  WorkflowDirectories directories_;
  JobLinks links_;
  GroupIndex groups_;
  AuditedWorkflows result_;
  std::vector<AuditedDirectory> deferred_;
  std::set<std::tuple<bool, std::string, std::string, Path>> audited_;
  std::set<std::pair<std::string, std::string>> unchecked_refs_;
  std::set<const Assumption*> assumptions_read_;
  bool has_audited_own_ = false;
};

void adapt_to_workflow(Diagnostic& diagnostic, const Sources& sources) {
  if (diagnostic.code == Code::WorkflowInvalid)
    diagnostic.subject = Path(sources[diagnostic.span.file].get_path()).filename();
  // A fleet file's quotes would break the YAML string or the expression that contains the label.
  if (diagnostic.fix && diagnostic.fix->replacement.starts_with('"')) diagnostic.fix.reset();
}

}  // namespace
}  // namespace github

bool reads_workflows(const Fleet& fleet, const BuildConfig& config) {
  return !config.workflow_audits.empty() || !config.repositories.empty() || !config.assumptions.empty() ||
         std::ranges::any_of(fleet.jobs, [](const Job& job) { return job.workflow.has_value(); });
}

WorkflowAuditResult audit_workflows(DemandChecker& checker, CompileContext& context) {
  Diagnostics& diagnostics = context.diagnostics;
  const auto earlier_diagnostics = static_cast<std::ptrdiff_t>(diagnostics.size());
  WorkflowAuditResult result = github::WorkflowAuditor(checker, context).run_audits();
  std::for_each(diagnostics.begin() + earlier_diagnostics, diagnostics.end(),
                [&](Diagnostic& diagnostic) { github::adapt_to_workflow(diagnostic, context.sources); });
  return result;
}

}  // namespace fleetc
