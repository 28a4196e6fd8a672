#include "emitters/actionlint/label_list.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/output/emit.h"
#include "compiler/routing/external_labels.h"
#include "compiler/routing/provider.h"

namespace fleetc {
namespace {

// The label's own description, or else the one that its pools share.
std::string_view get_label_comment(const Fleet& fleet, const Label& label, std::span<const ClassId> carriers) {
  if (!label.description.empty()) return label.description;
  const std::string& description = fleet.get_pool(carriers.front()).description;
  const auto has_same_description = [&](ClassId runners) { return fleet.get_pool(runners).description == description; };
  return std::ranges::all_of(carriers, has_same_description) ? std::string_view(description) : "";
}

}  // namespace

LabelList plan_label_list(const Fleet& fleet, const Emit& emit, std::span<const std::string> extra_patterns,
                          Context& context) {
  LabelList list;
  std::unordered_set<std::string> listed_patterns;
  const auto add_pattern = [&](std::string pattern, std::string_view comment) {
    context.budget.consume_work(cost::value + (pattern.size() + comment.size()) / cost::bytes_per_unit);
    if (listed_patterns.insert(pattern).second) list.entries.push_back({std::move(pattern), std::string(comment)});
  };

  for (const auto& [id, carriers] : get_included_carriers(fleet, emit, context.budget)) {
    add_pattern(escape_glob(fleet.labels[id].name), get_label_comment(fleet, fleet.labels[id], carriers));
  }
  for (const PoolId id : emit.pools) {
    const Pool& pool = fleet.pools[id];
    // `x86` is a default label that actionlint does not know.
    if (pool.default_labels && pool.arch == Arch::X86) add_pattern("x86", "");
    if (!pool.name_labels || !pool.nodes) continue;
    for (const NameRun& run : fleet.nodes.get_hostlist({&pool.nodes->value, 1})) {
      for_each_name(run, [&](std::string_view name) { add_pattern(escape_glob(name), pool.description); });
    }
  }
  for (const External& external : fleet.externals) {
    add_pattern(external.name, external.description);
    for (const std::string& parameter : external.parameters) add_pattern(parameter, "");
  }
  for (const auto& provider : fleet.providers) {
    for (std::string& pattern : provider->get_label_patterns()) add_pattern(std::move(pattern), "");
  }
  for (const std::string& pattern : extra_patterns) add_pattern(pattern, "");
  return list;
}

}  // namespace fleetc
