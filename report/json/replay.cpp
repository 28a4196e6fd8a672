#include <functional>

#include "report/json/values.h"

namespace fleetc {
namespace {

Json make_excluded_records_json(const ExcludedCounts& left_out) {
  return {{"skipped", left_out.skipped},       {"reports", left_out.reports}, {"never_started", left_out.never_started},
          {"unfinished", left_out.unfinished}, {"copied", left_out.copied},   {"repeated", left_out.repeated}};
}

Json make_request_json(const History& history, const RequestStats& request) {
  const LabelSet& label_set = history.label_sets[request.label_set];
  return {{"labels", label_set.labels},
          {"group", make_nullable_string(label_set.group)},
          {"served_by", to_string(request.runner_source)},
          {"jobs", request.jobs},
          {"wait_seconds", make_json(request.waits)},
          {"observed_wait_seconds", make_json(request.observed_waits)}};
}

Json make_pool_load_json(const ReplayReport& report, PoolId id) {
  const PoolLoad& load = report.replay.pools[id];
  const std::optional<double> use = report.replay.compute_utilization(id);
  return {{"name", report.fleet.pools[id].name},
          {"size", make_json(load.size)},
          {"jobs", load.jobs},
          {"runner_hours", make_json(to_hours(load.busy))},
          {"peak", load.peak},
          {"use", use ? Json(*use) : Json()},
          {"cost", make_json(load.cost)},
          {"suggested_max", make_json(report.sizing ? report.sizing->sizes[id] : std::nullopt)}};
}

Json make_sizing_json(const ReplayReport& report, const Sizing& sizing) {
  const auto get_quota_name = [&](const BlockingQuota& each) { return report.fleet.quotas[each.quota].name; };
  const auto get_labels = [&](LabelSetId id) { return report.history.label_sets[id].labels; };
  return {{"target_seconds", sizing.target.count()},
          {"longest_p95_seconds", sizing.max_p95.count()},
          {"forbidden_by_quotas", build_json_array(sizing.blocking_quotas, get_quota_name)},
          {"beyond_reach", build_json_array(sizing.unattainable, get_labels)}};
}

}  // namespace

std::string render_json(const ReplayReport& report) {
  const Replay& replay = report.replay;
  const bool has_jobs = !report.history.jobs.empty();
  const Json root = {
      {"begin", has_jobs ? Json(to_string(replay.begin)) : Json()},
      {"end", has_jobs ? Json(to_string(replay.end)) : Json()},
      {"left_out", make_excluded_records_json(report.history.excluded)},
      {"requests", build_json_array(replay.requests, std::bind_front(make_request_json, std::cref(report.history)))},
      {"pools",
       build_json_array(report.fleet.pools.get_ids(), std::bind_front(make_pool_load_json, std::cref(report)))},
      {"cost", make_json(replay.compute_total_cost())},
      {"suggestion", report.sizing ? make_sizing_json(report, *report.sizing) : Json()}};
  return serialize_json(root, 2) + '\n';
}

}  // namespace fleetc
