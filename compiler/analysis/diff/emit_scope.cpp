#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "compiler/analysis/diff/changes.h"

namespace fleetc {

EmitScopes::EmitScopes(const Compilation& side, const Compilation& other) : side_(side), other_(other.fleet) {
  for (const Label& label : other_.labels) other_labels_.insert(label.name);
  for (const Emit& emit : other.build_config.emits)
    other_emits_.emplace(other.project.format_path(emit.path.value), &emit);
}

std::string EmitScopes::describe_scope(const Emit& emit, std::span<const LabelId> omitted_labels) const {
  const Fleet& fleet = side_.fleet;
  const auto counterpart = other_emits_.find(side_.project.format_path(emit.path.value));
  const bool is_in_both = counterpart != other_emits_.end();
  const bool covers_all = emit.pools.size() == fleet.pools.size() &&
                          (!is_in_both || counterpart->second->pools.size() == other_.pools.size());
  std::string text = covers_all ? "" : describe_pools(emit, is_in_both);
  std::set<std::string_view> labels;
  for (const LabelId label : omitted_labels) {
    if (!is_in_both || other_labels_.contains(fleet.labels[label].name)) labels.insert(fleet.labels[label].name);
  }
  return labels.empty() ? text : fmt::format("{}, leaving out runners of [{}]", text, fmt::join(labels, ", "));
}

std::string EmitScopes::describe_pools(const Emit& emit, bool is_in_both) const {
  const Fleet& fleet = side_.fleet;
  std::set<std::string_view> labels;
  std::vector<NodeRange> nodes;
  for (const PoolId id : emit.pools) {
    const Pool& pool = fleet.pools[id];
    if (pool.nodes) nodes.push_back(pool.nodes->value);
    for (const Located<LabelId>& label : pool.labels) labels.insert(fleet.labels[label.value].name);
    for (const ClassId runners : pool.classes) {
      for (const LabelId label : fleet.classes[runners].labels) labels.insert(fleet.labels[label].name);
    }
  }
  Hostlist names = fleet.nodes.get_hostlist(normalize_ranges(std::move(nodes)));
  if (is_in_both) {
    std::erase_if(labels, [this](std::string_view label) { return !other_labels_.contains(label); });
    NodeTable::LookupResult found;
    for (const NameRun& run : names) other_.nodes.find_nodes(run, found);
    names = other_.nodes.get_hostlist(normalize_ranges(std::move(found.nodes)));
  }
  return fmt::format(", with runners of [{}]{}{}", fmt::join(labels, ", "), names.empty() ? "" : " and nodes ",
                     fmt::join(fold_sorted_hostlists(std::move(names)), ", "));
}

}  // namespace fleetc
