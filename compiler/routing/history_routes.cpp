#include "compiler/routing/history_routes.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

namespace fleetc {
namespace {

Destination find_destination(const Origin& origin, const LabelSet& requested, Router& router) {
  if (origin.ran_on_github) return {origin.label_set, RunnerSource::Hosted};
  // The job's labels and group are not recorded, so it is not counted against the fleet.
  if (requested.recorded.empty() && requested.group.empty()) return {origin.label_set, RunnerSource::External};
  Demand demand;
  for (const std::string& label : requested.recorded) demand.labels.push_back({label, {}});
  if (!requested.group.empty()) demand.group = {requested.group, {}};
  demand.repository = origin.repository;
  const Route& route = router.route_demand(demand);
  // Any pool without a `group` might be in this group, which is not enough to attribute the job to the fleet.
  if (demand.group && !route.serving.empty() && !route.has_certain_match())
    return {origin.label_set, RunnerSource::External};
  if (!route.serving.empty()) return {origin.label_set, RunnerSource::Fleet, &route};
  if (route.non_fleet_match == NonFleetMatch::None) return {origin.label_set, RunnerSource::None, &route};
  const bool is_hosted =
      route.non_fleet_match == NonFleetMatch::Certain && std::ranges::any_of(route.offers, &Offer::is_hosted);
  return {origin.label_set, is_hosted ? RunnerSource::Hosted : RunnerSource::External, &route};
}

}  // namespace

std::string_view to_string(RunnerSource source) {
  constexpr std::array<std::string_view, 4> names = {"fleet", "hosted", "external", "nobody"};
  return names.at(std::to_underlying(source));
}

Destinations::Destinations(const History& history, Router& router) {
  const bool has_repository_limits =
      std::ranges::any_of(router.get_fleet().pools, [](const Pool& pool) { return !pool.repositories.empty(); });
  std::map<std::tuple<LabelSetId, bool, std::string_view>, Id<Destination>> cache;
  for (const Origin& origin : history.origins) {
    const std::string_view repository = has_repository_limits ? std::string_view(origin.repository) : "";
    const auto [entry, is_new] = cache.try_emplace({origin.label_set, origin.ran_on_github, repository});
    if (is_new) entry->second = all.add_row(find_destination(origin, history.label_sets[origin.label_set], router));
    all[entry->second].repository = repository;
    by_origin.add_row(entry->second);
  }
  for (const RecordedJob& job : history.jobs) {
    Destination& destination = all[by_origin[job.origin]];
    destination.last_start = destination.jobs++ == 0 ? job.started : std::max(destination.last_start, job.started);
  }
}

}  // namespace fleetc
