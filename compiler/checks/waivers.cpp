#include "compiler/checks/waivers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The diagnostics of one code, indexed by lower-case subject: most subjects are labels, which ignore case.
struct Subjects {
  std::vector<const Diagnostic*> diagnostics;
  std::vector<std::string> folded;
  // Whether the entry is a qualified name of a workflow job. Only a pattern with a `/` matches those, so that `ci*`
  // does not waive every job of `ci.yml`.
  std::vector<bool> is_qualified;
  std::optional<NameIndex> index;
};

// A workflow job has the names `OWNER/NAME/FILE/ID`, `FILE/ID` and `ID`. Any other subject has one name.
std::vector<std::string_view> list_subject_names(std::string_view subject) {
  const std::size_t before_id = subject.rfind('/');
  const std::string_view file = subject.substr(0, before_id);
  if (before_id == std::string_view::npos || !(file.ends_with(".yml") || file.ends_with(".yaml"))) return {subject};
  return {subject.substr(before_id + 1), subject.substr(file.rfind('/') + 1), subject};
}

bool matches_repository_pattern(std::string_view pattern, std::string_view repository) {
  return !repository.empty() && matches_pattern(fold_case(pattern), fold_case(repository));
}

bool applies_to_repository(const Allow& allow, std::string_view repository) {
  return allow.repositories.empty() ||
         std::ranges::any_of(allow.repositories, [repository](const std::string& pattern) {
           return matches_repository_pattern(pattern, repository);
         });
}

// The repositories whose workflows were audited, and those whose audit is incomplete.
struct SeenRepositories {
  SeenRepositories(const std::optional<AuditedWorkflows>& workflows, std::string_view own_repository)
      : seen{own_repository} {
    if (!workflows) return;
    is_selection = workflows->is_selection;
    for (const AuditedJob& job : workflows->jobs) {
      seen.insert(job.repository);
      if (job.may_request_more) incomplete.insert(job.repository);
    }
    for (const UnreadWorkflows& unread : workflows->unread) incomplete.insert(unread.repository);
  }

  // Whether a run with more checkouts might need the waiver.
  bool may_be_needed(const Allow& allow) const {
    if (is_selection && (allow.repositories.empty() || std::ranges::any_of(allow.repositories, has_wildcard)))
      return true;
    const auto is_unseen = [this](const std::string& pattern) {
      return std::ranges::none_of(seen,
                                  [&](std::string_view name) { return matches_repository_pattern(pattern, name); });
    };
    return std::ranges::any_of(allow.repositories, is_unseen) ||
           std::ranges::any_of(incomplete, [&](std::string_view name) { return applies_to_repository(allow, name); });
  }

  std::set<std::string_view> seen;
  std::set<std::string_view> incomplete;
  bool is_selection = false;
};

}  // namespace

void check_deadlines(CompileContext& context) {
  if (!context.options.today) return;
  for (const Deadline& deadline : context.build_config.deadlines) {
    if (deadline.until.value >= *context.options.today) continue;
    context.diagnostics
        .add_diagnostic(Code::Overdue, deadline.until.location, deadline.name,
                        fmt::format("{} {} was to stay only until {}", deadline.kind, quote_code(deadline.name),
                                    to_string(deadline.until.value)))
        .set_help("remove it or move the date; it stays in force until you do");
  }
}

void apply_waivers(const std::optional<AuditedWorkflows>& workflows, Stages ran, Stages skipped,
                   CompileContext& context) {
  const std::vector<Allow>& allows = context.build_config.allows;
  if (allows.empty()) return;
  const SeenRepositories repositories(workflows, context.options.repository);
  std::map<Code, Subjects> by_code;
  for (const Allow& allow : allows) by_code[allow.code];
  for (const Diagnostic& diagnostic : context.diagnostics) {
    const auto subjects = by_code.find(diagnostic.code);
    if (subjects == by_code.end()) continue;
    const std::vector<std::string_view> names = list_subject_names(diagnostic.subject);
    for (const std::string_view name : names) {
      subjects->second.diagnostics.push_back(&diagnostic);
      subjects->second.folded.push_back(fold_case(name));
      subjects->second.is_qualified.push_back(name != names.front());
    }
  }
  std::unordered_set<const Diagnostic*> waived;
  std::vector<const Allow*> unused;
  for (const Allow& allow : allows) {
    Subjects& subjects = by_code[allow.code];
    if (!subjects.index)
      subjects.index.emplace(std::vector<std::string_view>(subjects.folded.begin(), subjects.folded.end()));
    bool used = false;
    for (const std::string& pattern : allow.subjects) {
      for (const std::uint32_t match : subjects.index->find_matches(fold_case(pattern), context.budget)) {
        if (subjects.is_qualified[match] && !pattern.contains('/')) continue;
        const Diagnostic* diagnostic = subjects.diagnostics[match];
        if (!applies_to_repository(
                allow, diagnostic->repository.empty() ? context.options.repository : diagnostic->repository))
          continue;
        waived.insert(diagnostic);
        used = true;
      }
    }
    const Stages raised_by = info(allow.code).raised_by;
    if (used || (raised_by & ran) == 0 || (raised_by & skipped) != 0) continue;
    if ((raised_by & stage::workflows) == 0 || !repositories.may_be_needed(allow)) unused.push_back(&allow);
  }
  context.diagnostics.remove_if([&waived](const Diagnostic& diagnostic) { return waived.contains(&diagnostic); });
  for (const Allow* allow : unused) {
    context.diagnostics
        .add_diagnostic(Code::AllowUnused, allow->location, allow->name,
                        fmt::format("this waiver of `{}` matches no diagnostic", allow->name))
        .set_help("remove it, or correct its `subjects`");
  }
}

}  // namespace fleetc
