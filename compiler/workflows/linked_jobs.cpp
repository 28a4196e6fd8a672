#include "compiler/workflows/linked_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "compiler/workflows/chains.h"
#include "grammar/syntax_text.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

std::vector<const EvaluatedChain*> find_chains_through(const WorkflowJob& job,
                                                       const std::vector<EvaluatedChain>& chains) {
  std::vector<const EvaluatedChain*> matching;
  for (const EvaluatedChain& each : chains) {
    for (std::size_t level = 0; level <= each.chain.get_last_level(); ++level) {
      if (&each.chain.get_job(level) == &job) matching.push_back(&each);
    }
  }
  return matching;
}

constexpr std::size_t max_allocations = 256;

// The number of running copies for each request key.
using Allocation = std::map<std::string, Concurrency>;

// Returns the extreme ways to divide `demands.concurrency` among the requests: those that fill the requests in some
// order. Every other way fits the fleet if these do. Sets `is_truncated` if there are more than `max_allocations`.
std::set<Allocation> list_allocations(const JobDemands& demands, bool& is_truncated) {
  std::set<Allocation> complete;
  std::set<Allocation> visited;
  const auto extend_allocation = [&](this const auto& self, const Allocation& allocation, Count remaining) -> void {
    if (!visited.insert(allocation).second) return;
    if (remaining == 0) complete.insert(allocation);
    for (const auto& [request, concurrency] : demands.concurrencies) {
      is_truncated |= complete.size() > max_allocations || visited.size() > 16 * max_allocations;
      if (is_truncated || remaining == 0) return;
      if (allocation.contains(request)) continue;
      Allocation extended = allocation;
      const Count copies = *(extended[request] = std::min(remaining, concurrency.value_or(0)));
      if (copies > 0) self(extended, remaining - copies);
    }
  };
  extend_allocation({}, *demands.concurrency);
  return complete;
}

// Returns whether `max-parallel` keeps the requests of `demands` from all running at once.
bool is_throttled(const JobDemands& demands) {
  Count total = 0;
  for (const auto& [request, concurrency] : demands.concurrencies) total += concurrency.value_or(0);
  return demands.has_disjoint_requests && demands.concurrency && total > *demands.concurrency;
}

// Returns one variant of `stage` for each combination of the allocations of its throttled chains.
std::vector<AuditedJob> summarize_allocations(const WorkflowFile& file, const WorkflowJob& job, Chains stage,
                                              bool& is_truncated) {
  std::vector<const EvaluatedChain*> chains(stage.begin(), stage.end());
  std::deque<EvaluatedChain> throttled;
  std::vector<std::vector<Allocation>> allocations;
  std::size_t variant_count = 1;
  for (const EvaluatedChain*& each : chains) {
    // The matrix of a caller decides the requests of several chains together.
    const bool is_independent = stage.size() == 1 || each->chain.get_job(each->chain.get_last_level()).matrix;
    if (is_truncated || !is_independent || !is_throttled(each->demands)) continue;
    const std::set<Allocation> found = list_allocations(each->demands, is_truncated);
    is_truncated |= variant_count * found.size() > max_allocations;
    if (is_truncated) continue;
    variant_count *= found.size();
    allocations.emplace_back(found.begin(), found.end());
    each = &throttled.emplace_back(*each);
  }
  std::vector<AuditedJob> variants;
  for (std::size_t variant = 0; variant < variant_count; ++variant) {
    for (std::size_t index = 0, digits = variant; index < throttled.size(); digits /= allocations[index++].size()) {
      const Allocation& allocation = allocations[index][digits % allocations[index].size()];
      for (auto& [request, copies] : throttled[index].demands.concurrencies)
        copies = allocation.contains(request) ? allocation.at(request) : 0;
    }
    std::erase_if(variants.emplace_back(summarize_job(file, job, chains)).label_sets,
                  [](const RequestedLabels& requested) { return requested.concurrency == 0; });
  }
  return variants;
}

LinkedJob summarize_link(const WorkflowFile& file, const WorkflowJob& job, Chains chains) {
  LinkedJob linked{summarize_job(file, job, chains), {}};
  // The concurrency of a single label set already accounts for sequential jobs.
  if (linked.whole.label_sets.size() < 2) return linked;
  for (const auto& stage : list_stages(chains))
    linked.stages.append_range(summarize_allocations(file, job, stage, linked.is_truncated));
  return linked;
}

}  // namespace

JobLinks::JobLinks(const Fleet& fleet) : fleet_(fleet) {
  for (const JobId id : fleet.jobs.get_ids()) {
    if (!fleet.jobs[id].workflow) continue;
    const Path path = fleet.jobs[id].workflow->value;
    links_.push_back({id, path.parent_path().parent_path(), path.parent_path().filename(), path.filename()});
  }
}

const Job* JobLinks::find_first_own_job(std::string_view own_repository) const {
  const auto own = std::ranges::find_if(links_, [&](const Link& link) {
    return link.repository.empty() || equals_ignoring_case(link.repository, own_repository);
  });
  return own != links_.end() ? &fleet_.jobs[own->job] : nullptr;
}

void JobLinks::resolve_links(WorkflowDirectory& directory, const std::vector<EvaluatedChain>& chains) {
  for (Link& link : links_) {
    const bool is_in_directory = link.repository.empty()
                                     ? directory.is_own()
                                     : equals_ignoring_case(link.repository, directory.get_repository());
    if (!is_in_directory || found_.contains(link.job)) continue;
    link.repository_is_read = true;
    const WorkflowFile* file = directory.open_file(link.file, {});
    link.file_has_error |= file != nullptr && !file->workflow;
    if (file != nullptr && file->workflow && file->workflow->job_indices.contains(fold_case(link.id))) {
      const WorkflowJob& job = file->workflow->jobs[file->workflow->job_indices.at(fold_case(link.id))];
      found_.emplace(link.job, summarize_link(*file, job, find_chains_through(job, chains)));
      continue;
    }
    for (const WorkflowFile& other : directory.get_files()) {
      for (std::size_t job = 0; job < other.calls.size(); ++job) {
        link.candidates.push_back(Path(link.repository) / other.name / other.workflow->jobs[job].name.get_text());
      }
    }
  }
}

LinkedJobs JobLinks::finalize_links(const AuditedWorkflows& audited, CompileContext& context) {
  for (const Link& link : links_) {
    if (found_.contains(link.job)) continue;
    const Job& job = fleet_.jobs[link.job];
    const std::string& name = job.workflow->value;
    const SourceLocation& location = job.workflow->location;
    const bool has_unread_ref = std::ranges::any_of(audited.unread, [&](const UnreadWorkflows& unread) {
      return unread.file.empty() && equals_ignoring_case(unread.repository, link.repository);
    });
    if (!link.repository_is_read || link.file_has_error || has_unread_ref) {
      context.diagnostics.add_diagnostic(Code::NotChecked, location, job.name,
                                         fmt::format("job {} is not checked: the workflow of {} could not be read",
                                                     quote_code(job.name), quote_code(name)));
      continue;
    }
    const std::vector<std::string_view> candidates(link.candidates.begin(), link.candidates.end());
    add_suggestion(
        context.diagnostics
            .add_diagnostic(Code::UnknownName, location, name, "there is no workflow job " + quote_code(name))
            .set_help("name the job that replaced it, or remove this `job`"),
        context.sources, name, suggest_name(name, candidates));
  }
  return std::move(found_);
}

}  // namespace fleetc::github
