#include "compiler/checks/unserved_history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "compiler/routing/history_routes.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Joins the non-default labels, so that a waiver for `[self-hosted, old]` names only `old`.
std::string format_history_subject(const LabelSet& requested) {
  std::vector<std::string_view> custom;
  for (const std::string& label : requested.labels) {
    if (!is_default_label(label)) custom.push_back(label);
  }
  if (custom.empty()) custom.assign(requested.labels.begin(), requested.labels.end());
  return custom.empty() ? requested.group : fmt::to_string(fmt::join(custom, "+"));
}

// Returns the declaration closest to the cause, or the start of the entry file for a missing label.
SourceLocation locate_cause(const Fleet& fleet, const CompileContext& context, const Route& route) {
  if (route.out_of_service.empty()) return Span{context.fleet_files.front(), 0, 0};
  const Match& match = route.out_of_service.front();
  if (match.exhausted_quota) return fleet.quotas[*match.exhausted_quota].location;
  const RunnerClass& runners = fleet.classes[match.runners];
  return runners.drain ? fleet.drains[*runners.drain].location : fleet.pools[runners.pool].location;
}

void report_unserved(const LabelSet& requested, std::span<const Destination* const> unserved, const Fleet& fleet,
                     CompileContext& context) {
  Count jobs = 0;
  Time last_start = unserved.front()->last_start;
  std::vector<std::string> repositories;
  for (const Destination* destination : unserved) {
    if (!destination->repository.empty()) repositories.push_back(quote_code(destination->repository));
    jobs += destination->jobs;
    last_start = std::max(last_start, destination->last_start);
  }
  const Route& route = *unserved.front()->route;
  const std::string subject = format_history_subject(requested);
  Diagnostic& diagnostic = context.diagnostics.add_diagnostic(
      Code::HistoryUnserved, locate_cause(fleet, context, route), subject,
      fmt::format("{} ran on {}, last on {}, but no runner of the fleet would take {} now", format_count(jobs, "job"),
                  quote_code(requested.get_name()), to_string(get_date(last_start)), jobs == 1 ? "it" : "them"));
  std::vector<std::string> unknown;
  for (std::size_t i = 0; i < route.offers.size(); ++i) {
    if (!route.offers[i].is_offered()) unknown.push_back(quote_code(requested.labels[i]));
  }
  if (!unknown.empty()) diagnostic.add_note("the fleet has no runner with the label " + format_list(unknown, "or"));
  sort_unique(repositories);
  if (!repositories.empty()) diagnostic.add_note("the jobs came from " + format_list(repositories, "and"));
  if (route.rejection) diagnostic.add_note(route.rejection->message);
  add_out_of_service_notes(fleet, get_class_ids(route.out_of_service), diagnostic);
  diagnostic.set_help(format_waiver_help(
      unknown.empty() ? "keep a runner for these jobs" : "give a pool the label, declare it `external`",
      Code::HistoryUnserved, subject));
}

}  // namespace

void check_history(const History& history, DemandChecker& demands, CompileContext& context) {
  const Destinations destinations(history, demands.get_router());
  // Sorted by name, so that the output does not depend on the order of the records.
  std::map<std::string, std::vector<const Destination*>> unserved;
  for (const Destination& destination : destinations.all) {
    if (destination.jobs == 0 || destination.route == nullptr) continue;
    demands.record_route(*destination.route);
    if (destination.source == RunnerSource::None)
      unserved[history.label_sets[destination.label_set].get_name()].push_back(&destination);
  }
  for (const auto& [name, set_destinations] : unserved)
    report_unserved(history.label_sets[set_destinations.front()->label_set], set_destinations,
                    demands.get_router().get_fleet(), context);
}

}  // namespace fleetc
