#include "compiler/analysis/diff/diff.h"

#include <algorithm>
#include <set>

#include "compiler/analysis/diff/changes.h"
#include "compiler/analysis/diff/declarations.h"
#include "compiler/plugin/format.h"
#include "fleetc/capacity.h"
#include "fleetc/routing.h"
#include "support/name_index.h"

namespace fleetc {
namespace {

struct FleetMetrics {
  NamedValues<LabelSupply> labels;
  PerResource<NamedValues<QuotaHeadroom>> quotas;
};

// All named nodes count as one pool, so that splitting their pool changes nothing.
std::vector<std::optional<Count>> compute_pool_sizes(std::span<const ClassId> carriers, const Capacity& capacity) {
  std::vector<std::optional<Count>> sizes;
  Count named_count = 0;
  for (const ClassId runners : carriers) {
    if (!capacity.get_fleet().classes[runners].is_in_service()) continue;
    const std::optional<Count> count = capacity.compute_supply({&runners, 1}).runners;
    if (capacity.get_fleet().get_pool(runners).nodes) {
      named_count += count.value_or(0);
    } else {
      sizes.push_back(count);
    }
  }
  if (named_count > 0) sizes.emplace_back(named_count);
  std::ranges::sort(sizes, std::greater());
  return sizes;
}

std::string get_external_name(const External& external) {
  return get_glob_literal(external.name).value_or(external.name);
}

FleetMetrics make_unknown_metrics(const std::set<std::string>& labels) {
  FleetMetrics metrics;
  for (const std::string& name : labels) metrics.labels[name] = {};
  return metrics;
}

// `labels` are those of both fleets, because a label of the other fleet may exist in this one in another letter case,
// or match an `external` pattern.
FleetMetrics compute_metrics(ReachCache& reach_cache, const std::set<std::string>& labels) {
  FleetMetrics metrics;
  const Capacity& capacity = reach_cache.get_capacity();
  const Fleet& fleet = capacity.get_fleet();
  for (const std::string& name : labels) {
    const Offer offer = reach_cache.get_router().find_offer(name);
    if (offer.external != nullptr && !has_wildcard(name)) metrics.labels[name].external = true;
    if (offer.carriers.empty()) continue;
    const Supply supply = capacity.compute_supply(offer.carriers);
    LabelSupply& entry = metrics.labels[name];
    entry = {supply.runners, supply.gpus, entry.external, supply.shared_quota.has_value()};
    if (!supply.runners) entry.pool_sizes = compute_pool_sizes(offer.carriers, capacity);
  }
  for (const External& external : fleet.externals) metrics.labels[get_external_name(external)].external = true;
  for (const QuotaId quota : fleet.quotas.get_ids()) {
    for (const QuotaUsage& use : capacity.compute_quota_usage(quota)) {
      metrics.quotas[use.resource][fleet.quotas[quota].name] = {use.limit, use.get_headroom()};
    }
  }
  return metrics;
}

std::set<std::string> collect_label_names(const Compilation& before, const Compilation& after) {
  std::set<std::string> names;
  for (const Compilation* side : {&before, &after}) {
    if (!side->resolved) continue;
    for (const Label& label : side->fleet.labels) names.insert(label.name);
    for (const External& external : side->fleet.externals) names.insert(get_external_name(external));
  }
  return names;
}

std::vector<QuotaChange> diff_quotas(const FleetMetrics& before, const FleetMetrics& after) {
  std::vector<QuotaChange> changes;
  for (const Resource resource : all_resources) {
    for (Change<QuotaHeadroom>& change : diff_values(before.quotas[resource], after.quotas[resource])) {
      changes.push_back({std::move(change), resource});
    }
  }
  std::ranges::stable_sort(changes, {}, &QuotaChange::name);
  return changes;
}

}  // namespace

FleetDiff diff_fleets(const Compilation& before, const Compilation& after) {
  std::optional<ReachCache> old_cache;
  std::optional<ReachCache> new_cache;
  if (before.resolved) old_cache.emplace(before);
  if (after.resolved) new_cache.emplace(after);
  const std::set<std::string> labels = collect_label_names(before, after);
  const FleetMetrics old_metrics = old_cache ? compute_metrics(*old_cache, labels) : make_unknown_metrics(labels);
  const FleetMetrics new_metrics = new_cache ? compute_metrics(*new_cache, labels) : make_unknown_metrics(labels);
  FleetDiff diff{diff_values(old_metrics.labels, new_metrics.labels)};
  diff_diagnostics(before, after, diff);
  if (old_cache && new_cache) {
    diff.quotas = diff_quotas(old_metrics, new_metrics);
    diff.declarations = diff_values(describe_declarations(before, after), describe_declarations(after, before));
    diff_runners(before.fleet, after.fleet, new_cache->get_budget(), diff);
    std::ranges::sort(diff.declarations, {}, &Change<std::string>::name);
    diff_jobs(before, after, *old_cache, *new_cache, diff);
  }
  for (const Format* format : after.formats->get_formats()) {
    if (format->diff_key.empty()) continue;
    FormatChanges& changes = diff.formats.emplace_back(FormatChanges{format->diff_title, format->diff_key});
    if (!before.resolved || !after.resolved) continue;
    changes.entries = diff_values(describe_entries(before, *format), describe_entries(after, *format));
  }
  return diff;
}

}  // namespace fleetc
