#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "compiler/checks/shared_messages.h"
#include "compiler/routing/external_labels.h"
#include "emitters/actionlint/label_list.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

// As of actionlint 1.7.12, which also omits the images that were retired before its release.
bool is_built_in(std::string_view label) {
  constexpr Date release{2026, 3, 30};
  constexpr std::array<std::string_view, 5> newer = {"ubuntu-26.04", "ubuntu-26.04-arm", "windows-11-vs2026-arm",
                                                     "xcode-27", "xcode-27-xlarge"};
  const HostedLabel* hosted = find_hosted_label(label);
  if (hosted == nullptr) return is_default_label(label) && parse_arch(label) != Arch::X86;
  return hosted->get_status(release) != HostedStatus::Retired && !std::ranges::contains(newer, hosted->name);
}

// Returns each valid label that the repository's own jobs request, with the span of its first use.
std::map<std::string_view, Span> collect_valid_labels(const AuditedWorkflows& workflows, Router& router,
                                                      const CompileContext& context) {
  const std::vector<std::string>& implied = router.get_fleet().implied_labels.on_some_runners;
  std::map<std::string_view, Span> labels;
  for (const AuditedJob& job : workflows.jobs) {
    if (!job.ref.empty() || !equals_ignoring_case(job.repository, context.options.repository)) continue;
    for (const auto& [demand, concurrency] : job.label_sets) {
      const Route& route = router.route_demand(demand);
      for (std::size_t i = 0; i < demand.labels.size(); ++i) {
        const auto& [label, location] = demand.labels[i];
        const bool exists = route.offers[i].is_offered() || std::ranges::contains(implied, fold_case(label));
        if (!exists || has_placeholder(label) || context.foreign_files.contains(location.span.file)) continue;
        Span& first = labels.try_emplace(label, location.span).first->second;
        first = std::min(first, location.span);
      }
    }
  }
  return labels;
}

}  // namespace

void check_unlisted_labels(const Emit& emit, const LabelList& list, const AuditedWorkflows& workflows, Router& router,
                           CompileContext& context) {
  std::map<std::string_view, Span> requested = collect_valid_labels(workflows, router, context);
  // A config in another directory may be for other workflows, and so may omit pools that these jobs use.
  const bool is_own_config = emit.path.value.parent_path() == context.project.get_root() / ".github";
  std::erase_if(requested, [&](const auto& label) {
    return is_built_in(label.first) || (!is_own_config && find_hosted_label(label.first) == nullptr);
  });
  if (requested.empty()) return;
  std::vector<External> entries;
  entries.reserve(list.entries.size());
  for (const LabelList::Entry& entry : list.entries) entries.push_back({{entry.pattern, emit.location}});
  const ExternalLabels listed_labels(entries);
  for (const auto& [label, span] : requested) {
    const External* entry = listed_labels.find(label, context.budget);
    const Offer offer = router.find_offer(label);
    // A custom label that is listed in another letter case has a warning of its own.
    if (entry != nullptr && (matches_glob(entry->name, label) || !(offer.is_default || offer.is_hosted))) continue;
    std::string remedy = offer.carriers.empty()
                             ? fmt::format("declare `external {}` and build again", write_text(escape_glob(label)))
                             : "add its pool to the emit's `pools`";
    if (entry != nullptr) remedy = "write it in the letter case of " + quote_code(entry->name);
    context.diagnostics
        .add_diagnostic(
            Code::LabelUnlisted, span, label,
            fmt::format("actionlint does not know {}, and the emitted config does not list it", quote_code(label)))
        .add_note("the config is emitted here", emit.location.span)
        .set_help(format_waiver_help(remedy, Code::LabelUnlisted, label));
  }
}

}  // namespace fleetc
