#include "compiler/analysis/uses/reach.h"

#include <algorithm>

#include "compiler/model/optional_sum.h"
#include "support/algorithms.h"
#include "support/patterns.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::optional<Count> count_waves(std::optional<Count> at_once, std::optional<Count> runners) {
  if (!at_once || runners.value_or(0) == 0) return std::nullopt;
  return (*at_once + *runners - 1) / *runners;
}

bool is_fully_unknown(const Demand& demand) {
  const auto is_unknown = [](const Located<std::string>& text) {
    return text.value.find_first_not_of(unknown_placeholder) == std::string::npos;
  };
  return std::ranges::all_of(demand.labels, is_unknown) && (!demand.group || is_unknown(*demand.group));
}

Reach compute_reach(const Route& route) {
  Reach reach{.serving = get_class_ids(route.serving),
              .has_non_fleet_match = route.non_fleet_match != NonFleetMatch::None};
  for (const std::vector<Match>* matches : {&route.serving, &route.out_of_service}) {
    for (const Match& match : *matches) {
      (match.is_certain() ? reach.certain : reach.possible).push_back(match.runners);
      reach.is_one_node |= match.only_node.has_value();
    }
  }
  for (std::vector<ClassId>* runners : {&reach.certain, &reach.possible, &reach.serving}) sort_unique(*runners);
  reach.is_hosted = reach.has_non_fleet_match && reach.certain.empty() && !route.offers.empty() &&
                    std::ranges::all_of(route.offers, &Offer::is_hosted);
  return reach;
}

}  // namespace

bool can_expand_to(std::string_view label, std::string_view name) {
  if (!has_placeholder(label) || label.contains(run_id_placeholder)) return false;
  return matches_pattern(format_label(fold_case(label)), fold_case(name));
}

ReachCache::ReachCache(const Compilation& compilation)
    : router_(compilation.fleet, budget_, compilation.options.today) {}

const Reach& ReachCache::get_reach(const Demand& demand) {
  if (is_fully_unknown(demand)) return anywhere_;
  const Route& route = router_.route_demand(demand);
  const auto [entry, is_new] = reaches_.try_emplace(&route);
  if (is_new) entry->second = compute_reach(route);
  return entry->second;
}

std::optional<Count> ReachCache::count_runners(const std::vector<const Reach*>& reaches) {
  const auto [entry, is_new] = runners_.try_emplace(reaches);
  if (!is_new) return entry->second;
  std::vector<ClassId> classes;
  std::vector<ClassId> single_nodes;
  for (const Reach* reach : reaches) {
    if (reach->is_anywhere || reach->has_non_fleet_match || !reach->possible.empty()) return std::nullopt;
    budget_.consume_work(reach->serving.size() * cost::match);
    std::ranges::copy(reach->serving, std::back_inserter(reach->is_one_node ? single_nodes : classes));
  }
  sort_unique(classes);
  entry->second = router_.get_capacity().compute_supply(classes).runners;
  const auto is_counted = [&classes](ClassId runners) { return std::ranges::binary_search(classes, runners); };
  add_optional(entry->second, std::ssize(single_nodes) - std::ranges::count_if(single_nodes, is_counted));
  return entry->second;
}

Concurrency ReachCache::compute_concurrency(std::span<const RequestedLabels* const> sets,
                                            std::optional<Count> max_parallel) {
  Concurrency concurrency{.at_once = 0};
  std::vector<const Reach*> reaches;
  Count max_set_waves = 0;
  for (const RequestedLabels* set : sets) {
    reaches.push_back(&get_reach(set->demand));
    add_optional(concurrency.at_once, set->concurrency);
    max_set_waves = std::max(max_set_waves, count_waves(set->concurrency, count_runners({reaches.back()})).value_or(0));
  }
  if (concurrency.at_once && max_parallel) concurrency.at_once = std::min(concurrency.at_once, max_parallel);
  sort_unique(reaches);
  concurrency.runners = count_runners(reaches);
  concurrency.waves = count_waves(concurrency.at_once, concurrency.runners);
  if (concurrency.waves) concurrency.waves = std::max(*concurrency.waves, max_set_waves);
  return concurrency;
}

}  // namespace fleetc
