#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "compiler/analysis/diff/changes.h"

namespace fleetc {
namespace {

using DiagnosticPointers = std::vector<const Diagnostic*>;

DiagnosticPointers collect_diagnostics(const Compilation& compilation) {
  DiagnosticPointers diagnostics;
  for (const Diagnostic& diagnostic : compilation.diagnostics) diagnostics.push_back(&diagnostic);
  return diagnostics;
}

// Diagnostics match if their code and subject are equal. Among several such, the strictest level pairs them first.
enum class MatchLevel : std::uint8_t { SameLine, SameMessage, SameSubject };

std::string make_diagnostic_key(const Diagnostic& diagnostic, const Compilation& side, MatchLevel level) {
  std::string key = fmt::format("{} {} {}@{} {}\n", info(diagnostic.code).name, to_string(diagnostic.severity),
                                diagnostic.repository, diagnostic.ref, diagnostic.subject);
  if (level != MatchLevel::SameSubject) key += diagnostic.message;
  if (level == MatchLevel::SameLine && diagnostic.span.is_known()) {
    constexpr std::size_t max_line_bytes = 200;
    const SourceFile& source = side.sources[diagnostic.span.file];
    key += Path(source.get_path()).filename().string();
    key += source.get_line(source.position(diagnostic.span.begin).line).substr(0, max_line_bytes);
  }
  return key;
}

// The workflow jobs that each diagnostic concerns. The subject of a label diagnostic is the label, so only its jobs
// distinguish it from the same error in another job.
class DiagnosticJobIndex {
 public:
  explicit DiagnosticJobIndex(const Compilation& side) : side_(side) {
    if (!side.workflows) return;
    std::multimap<Span, const Diagnostic*> by_span;
    for (const Diagnostic& diagnostic : side.diagnostics) by_span.emplace(diagnostic.span, &diagnostic);
    for (const AuditedJob& job : side.workflows->jobs) {
      std::set<Span> spans;
      for (const RequestedLabels& set : job.label_sets) {
        for (const Located<std::string>& label : set.demand.labels) spans.insert(label.location.span);
      }
      for (const Span span : spans) {
        for (auto [entry, end] = by_span.equal_range(span); entry != end; ++entry) link_to_job(*entry->second, job);
      }
    }
  }

  // Returns whether `diagnostic` concerns a job that has no such diagnostic in `other`, or `nullopt` if either side has
  // no job to compare.
  std::optional<bool> is_missing_from(const DiagnosticJobIndex& other, const Diagnostic& diagnostic) const {
    const auto own = by_diagnostic_.find(&diagnostic);
    const auto others = other.by_key_.find(make_diagnostic_key(diagnostic, side_, MatchLevel::SameSubject));
    if (own == by_diagnostic_.end() || others == other.by_key_.end()) return std::nullopt;
    return !std::ranges::all_of(own->second, [&](const JobName& job) { return others->second.contains(job); });
  }

 private:
  void link_to_job(const Diagnostic& diagnostic, const AuditedJob& job) {
    const bool is_own_job = job.subject == job.file + "/" + job.id;
    if (diagnostic.ref != job.ref ||
        !(diagnostic.repository.empty() ? is_own_job : diagnostic.repository == job.repository))
      return;
    by_diagnostic_[&diagnostic].insert(get_job_name(job));
    by_key_[make_diagnostic_key(diagnostic, side_, MatchLevel::SameSubject)].insert(get_job_name(job));
  }

  const Compilation& side_;
  std::unordered_map<const Diagnostic*, std::set<JobName>> by_diagnostic_;
  std::unordered_map<std::string, std::set<JobName>> by_key_;
};

void remove_matched_pairs(const Compilation& before, const Compilation& after, MatchLevel level, FleetDiff& diff) {
  std::unordered_map<std::string, std::size_t> unpaired;
  std::unordered_map<std::string, std::size_t> paired;
  for (const Diagnostic* diagnostic : diff.fixed) ++unpaired[make_diagnostic_key(*diagnostic, before, level)];
  std::erase_if(diff.introduced, [&](const Diagnostic* diagnostic) {
    const std::string key = make_diagnostic_key(*diagnostic, after, level);
    if (paired[key] == unpaired[key]) return false;
    ++paired[key];
    return true;
  });
  std::erase_if(diff.fixed, [&](const Diagnostic* diagnostic) {
    std::size_t& remaining_count = paired[make_diagnostic_key(*diagnostic, before, level)];
    if (remaining_count == 0) return false;
    --remaining_count;
    return true;
  });
}

// Returns the diagnostics of `side` that the other side lacks: compared by job if possible, or else `unpaired`.
DiagnosticPointers find_exclusive_diagnostics(const Compilation& side, const DiagnosticPointers& unpaired,
                                              const DiagnosticJobIndex& jobs, const DiagnosticJobIndex& other) {
  const std::unordered_set<const Diagnostic*> unpaired_set(unpaired.begin(), unpaired.end());
  DiagnosticPointers diagnostics = collect_diagnostics(side);
  std::erase_if(diagnostics, [&](const Diagnostic* diagnostic) {
    return !jobs.is_missing_from(other, *diagnostic).value_or(unpaired_set.contains(diagnostic));
  });
  return diagnostics;
}

}  // namespace

void diff_diagnostics(const Compilation& before, const Compilation& after, FleetDiff& diff) {
  diff.introduced = collect_diagnostics(after);
  if (!after.resolved) return;
  diff.fixed = collect_diagnostics(before);
  if (!before.resolved) return;
  for (const MatchLevel level : {MatchLevel::SameLine, MatchLevel::SameMessage, MatchLevel::SameSubject}) {
    remove_matched_pairs(before, after, level, diff);
  }
  const DiagnosticJobIndex old_jobs(before);
  const DiagnosticJobIndex new_jobs(after);
  diff.introduced = find_exclusive_diagnostics(after, diff.introduced, new_jobs, old_jobs);
  diff.fixed = find_exclusive_diagnostics(before, diff.fixed, old_jobs, new_jobs);
}

}  // namespace fleetc
