#include <array>

#include "report/json/values.h"

namespace fleetc {

// The overloads are `static`, because argument-dependent lookup skips an unnamed namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static Json make_json(const LabelSupply& supply) {
  Json json = {{"runners", make_json(supply.runners)},
               {"gpus", make_json(supply.gpus)},
               {"external", supply.external},
               {"shares_quota", supply.shares_quota}};
  for (const std::optional<Count>& part : supply.pool_sizes) json["runners_by_pool"].push_back(make_json(part));
  return json;
}

static Json make_json(const QuotaHeadroom& room) {
  return {{"limit", room.limit}, {"headroom", make_json(room.headroom)}};
}

static Json make_json(const DrainReason& drain) {
  return {{"reason", drain.reason}, {"until", make_json(drain.until)}};
}

template <class T>
static Json make_json(const Change<T>& change) {
  return {{"name", change.name}, {"before", make_json(change.before)}, {"after", make_json(change.after)}};
}

static Json make_json(const QuotaChange& change) {
  Json quota = make_json<QuotaHeadroom>(change);
  quota["resource"] = to_string(change.resource);
  return quota;
}

static Json make_json(const NodeChange& change) {
  constexpr std::array kinds = {"drained", "returned", "still-drained", "added", "removed", "relabelled"};
  const NodeEvent& event = change.event;
  return {{"change", kinds.at(static_cast<std::size_t>(event.kind))},
          {"nodes", change.hostlists},
          {"count", change.nodes},
          {"autoscaled_pools", change.autoscaled_pools},
          {"labels_gained", event.labels_gained},
          {"labels_lost", event.labels_lost},
          {"drain_before", make_json(event.drain_before)},
          {"drain_after", make_json(event.drain_after)}};
}

static Json make_json(const HardwareChange& change) {
  return {{"labels", change.labels}, {"nodes", change.hostlists}, {"before", change.before}, {"after", change.after}};
}

static Json make_json(const ConcurrencyChange& change) {
  Json json = make_json(change.job);
  json.update(
      {{"label_sets", change.label_sets}, {"before", make_json(change.before)}, {"after", make_json(change.after)}});
  return json;
}

static Json make_json(const ServiceLevel& service) {
  return {{"wait_seconds", make_json(service.waits)}, {"unserved_jobs", service.unserved}};
}

static Json make_json(const WaitChange& change) {
  return {{"labels", change.label_set->labels},
          {"jobs", change.jobs},
          {"before", make_json(change.before)},
          {"after", make_json(change.after)}};
}

static Json make_json(const FleetCost& side) { return side.cost ? make_json(side.cost->get_total()) : Json(); }
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

Json make_stranded_jobs_json(const FleetDiff& diff) {
  Json list = Json::array();
  for (const bool is_stranded : {true, false}) {
    for (const StrandedJobs& stranded : is_stranded ? diff.stranded : diff.no_longer_stranded) {
      list.push_back({{"label_set", stranded.label_set}, {"before", !is_stranded}, {"after", is_stranded}});
      for (const JobName& job : stranded.jobs) list.back()["jobs"].push_back(make_json(job));
    }
  }
  return list;
}

Json make_diagnostics_json(const std::vector<const Diagnostic*>& diagnostics, const Context& side, const Path& base) {
  DisplayPaths paths(side.sources, base);
  return build_json_array(diagnostics, [&](const Diagnostic* diagnostic) {
    return make_diagnostic_json(*diagnostic, side.sources, paths);
  });
}

}  // namespace

std::string render_json(const DiffReport& report) {
  const FleetDiff& diff = report.diff;
  const auto state = [](const Compilation& side) { return side.resolved ? "compiled" : "broken"; };
  Json json = {{"before", report.fleet_is_new ? "absent" : state(report.before)},
               {"after", state(report.after)},
               {"labels", make_json(diff.labels)},
               {"nodes", make_json(diff.nodes)},
               {"stranded", make_stranded_jobs_json(diff)},
               {"widths", make_json(diff.concurrency_changes)},
               {"hardware", make_json(diff.hardware)},
               {"quotas", make_json(diff.quotas)}};
  for (const FormatChanges& format : diff.formats) json[std::string(format.key)] = make_json(format.entries);
  json["declarations"] = make_json(diff.declarations);
  json["waits"] = report.waits ? make_json(report.waits->changes) : Json();
  json["hourly_cost"] = {{"before", report.costs ? make_json(report.costs->first) : Json()},
                         {"after", report.costs ? make_json(report.costs->second) : Json()}};
  json["findings_introduced"] = make_diagnostics_json(diff.introduced, report.after, report.base);
  json["findings_fixed"] = make_diagnostics_json(diff.fixed, report.before, report.base);
  return serialize_json(json, 2) + "\n";
}

}  // namespace fleetc
