// A replay as sentences and tables, which the terminal and Markdown share.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/history_formatting.h"
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {
namespace {

// In each, a pair of backticks marks a name.
using Sentences = std::vector<std::string>;

Sentences format_introduction(const ReplayReport& report) {
  const Replay& replay = report.replay;
  Sentences text = {"The history holds no job that ran."};
  if (!report.history.jobs.empty()) {
    text.front() = fmt::format("Replayed {} of {} over {}, starting on {}.", replay.count_jobs(RunnerSource::Fleet),
                               format_count(std::ssize(report.history.jobs), "job"),
                               to_string(replay.end - replay.begin), to_string(get_date(replay.begin)));
  }
  Sentences others;
  for (const auto& [runner_source, description] :
       {std::pair(RunnerSource::Hosted, "hosted by GitHub"), std::pair(RunnerSource::External, "external"),
        std::pair(RunnerSource::None, "that no runner would take")}) {
    if (replay.count_jobs(runner_source) > 0)
      others.push_back(fmt::format("{} {}", replay.count_jobs(runner_source), description));
  }
  if (!others.empty()) text.push_back(fmt::format("Not replayed: {}.", format_list(others)));
  if (const std::string left_out = format_excluded_records(report.history); !left_out.empty())
    text.push_back(fmt::format("Records left out: {}.", left_out));
  if (report.history.max_cancelled_job_wait > Seconds(0))
    text.push_back(
        fmt::format("A job that never started waited {}.", to_string(report.history.max_cancelled_job_wait)));
  return text;
}

void add_wait_cells(const std::optional<WaitStats>& waits, std::optional<Style> style, std::vector<Cell>& row) {
  for (const auto statistic : {&WaitStats::p50, &WaitStats::p95, &WaitStats::max})
    row.push_back({waits ? to_string(*waits.*statistic) : "", style});
}

TableBlock make_wait_table(const ReplayReport& report) {
  TableBlock table{"Waits", {{"Labels"}}};
  for (const char* heading : {"Jobs", "Median", "95th", "Longest", "Real median", "Real 95th", "Real longest"})
    table.columns.push_back({heading, Align::Right});
  for (const RequestStats& request : report.replay.requests) {
    if (request.runner_source != RunnerSource::Fleet) continue;
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {{make_name(report.history.label_sets[request.label_set].get_name())}, {fmt::to_string(request.jobs)}};
    add_wait_cells(request.waits, std::nullopt, row);
    add_wait_cells(request.observed_waits, Style::Dim, row);
  }
  return table;
}

// Generated labels can be as numerous as the jobs, so only the most frequent are listed.
TableBlock make_not_replayed_table(const ReplayReport& report) {
  constexpr std::size_t max_rows = 20;
  TableBlock table{"Not replayed", {{"Labels"}, {"Taken by"}}};
  for (const char* heading : {"Jobs", "Real median", "Real 95th", "Real longest"})
    table.columns.push_back({heading, Align::Right});
  std::vector<RequestStats> requests = report.replay.requests;
  std::erase_if(requests, [](const RequestStats& request) { return request.runner_source == RunnerSource::Fleet; });
  std::ranges::stable_sort(requests, {}, [](const RequestStats& request) {
    return std::pair(request.runner_source != RunnerSource::None, -request.jobs);
  });
  for (const RequestStats& request : std::span(requests).first(std::min(requests.size(), max_rows))) {
    const Cell runner_source =
        request.runner_source == RunnerSource::None
            ? Cell{"no runner", Style::Red}
            : Cell{request.runner_source == RunnerSource::Hosted ? "GitHub" : "an external runner"};
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {{make_name(report.history.label_sets[request.label_set].get_name())},
           runner_source,
           {fmt::to_string(request.jobs)}};
    add_wait_cells(request.observed_waits, Style::Dim, row);
  }
  if (requests.size() > max_rows) {
    table.rows.emplace_back(table.columns.size()).front().text =
        fmt::format("and {} more, which --format json lists", requests.size() - max_rows);
  }
  return table;
}

// Each bar is the mean load in a part of the period. A full bar is the pool's peak, and a dot is no load at all.
Cell make_chart_cell(const PoolLoad& load) {
  constexpr std::array<std::string_view, 9> bars = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr double rounding_error = 1e-9;
  if (load.peak == 0) return {};
  std::string chart;
  for (const double busy : load.mean_busy) {
    const double height = std::ceil(busy / static_cast<double>(load.peak) * (bars.size() - 1) - rounding_error);
    chart += bars.at(std::min(static_cast<std::size_t>(std::max(height, 0.0)), bars.size() - 1));
  }
  return {make_name(chart), Style::Cyan};
}

Cell make_suggestion_cell(const ReplayReport& report, PoolId id) {
  if (!report.sizing || !report.sizing->sizes[id]) return {};
  const Count size = *report.sizing->sizes[id];
  const std::optional<Count> current_size = report.replay.pools[id].size;
  if (!current_size || size == current_size) return {fmt::to_string(size)};
  return {fmt::format("{} ({:+})", size, size - *current_size), size > current_size ? Style::Yellow : Style::Green};
}

TableBlock make_load_table(const ReplayReport& report) {
  TableBlock table{"Pools", {{"Pool"}}};
  for (const char* heading : {"Size", "Suggested", "Jobs", "Runner-hours", "Peak", "Use", "Cost"})
    table.columns.push_back({heading, Align::Right});
  table.columns.push_back({"Load over time"});
  const char* unknown_cost = has_prices(report.fleet) ? "?" : "";
  for (const PoolId id : report.fleet.pools.get_ids()) {
    const PoolLoad& load = report.replay.pools[id];
    const std::optional<double> use = report.replay.compute_utilization(id);
    table.rows.push_back({{make_name(report.fleet.pools[id].name)},
                          {load.size ? fmt::to_string(*load.size) : "?"},
                          make_suggestion_cell(report, id),
                          {fmt::to_string(load.jobs)},
                          {fmt::format("{:.1f}", to_hours(load.busy).to_double())},
                          {fmt::to_string(load.peak)},
                          {use ? fmt::format("{:.0f}%", *use * 100) : ""},
                          {load.cost ? format_money(*load.cost, 2) : unknown_cost},
                          make_chart_cell(load)});
  }
  return table;
}

std::string format_cost_sentence(const ReplayReport& report) {
  if (const std::optional<Fraction> total = report.replay.compute_total_cost())
    return fmt::format("The period costs {} in all.", format_money(*total, 2));
  std::vector<PoolId> unpriced;
  std::vector<PoolId> unbounded;
  for (const PoolId id : report.fleet.pools.get_ids()) {
    if (!report.replay.pools[id].cost)
      (get_price(report.fleet, report.fleet.pools[id]) ? unbounded : unpriced).push_back(id);
  }
  return fmt::format("The total cost is unknown, since {}.", format_unknown_cost(report.fleet, unpriced, unbounded));
}

void add_sizing_sentences(const ReplayReport& report, const Sizing& sizing, Sentences& text) {
  text.push_back(
      fmt::format("A last replay at the suggested sizes{} gives 95th-percentile waits of at most {}; the target is {}.",
                  sizing.blocking_quotas.empty() ? "" : ", with quotas raised to allow them,",
                  to_string(sizing.max_p95), to_string(sizing.target)));
  Sentences names;
  for (const LabelSetId id : sizing.unattainable) names.push_back(quote_code(report.history.label_sets[id].get_name()));
  std::ranges::sort(names);
  if (!names.empty())
    text.push_back(fmt::format("That leaves out {}: no size helps jobs that ask for one node.", format_list(names)));
  if (report.replay.count_jobs(RunnerSource::None) > 0)
    text.emplace_back("It leaves out any jobs whose labels are missing or drained, as no size helps those.");
  for (const auto& [id, excess] : sizing.blocking_quotas) {
    const std::string reason =
        excess ? fmt::format("it holds {}, and they take {}", format_resource_amount(excess->limit, excess->resource),
                             to_string(excess->charged))
               : "its pools would have to wait for each other";
    text.push_back(
        fmt::format("But quota {} forbids these sizes: {}.", quote_code(report.fleet.quotas[id].name), reason));
  }
}

// Unknown properties are assumed to match the jobs, so the report warns that real waits may be longer.
Sentences format_assumptions(const ReplayReport& report) {
  std::map<std::string_view, std::vector<PoolId>> by_fact;
  for (const PoolId id : report.fleet.pools.get_ids()) {
    const PoolLoad& load = report.replay.pools[id];
    if (load.jobs > 0 && !load.size) by_fact["size"].push_back(id);
    if (load.jobs > 0 && !load.assumed_field.empty()) by_fact[load.assumed_field].push_back(id);
  }
  Sentences text;
  for (const auto& [fact, pools] : by_fact) {
    text.push_back(fmt::format("The waits may be too short, since {}.",
                               format_pools_clause(report.fleet, pools, fmt::format("no known {}", fact))));
  }
  return text;
}

Sentences format_conclusion(const ReplayReport& report) {
  Sentences text = format_assumptions(report);
  if (has_prices(report.fleet)) text.push_back(format_cost_sentence(report));
  if (report.sizing) add_sizing_sentences(report, *report.sizing, text);
  text.emplace_back(
      "In this model, arrivals do not shift when an earlier job waits longer, runners take no time to start, and the "
      "oldest job goes first, though GitHub promises no order.");
  return text;
}

}  // namespace

Document build_document(const ReplayReport& report) {
  Document document{"Replay"};
  document.add_block(Paragraph{format_introduction(report)});
  for (const auto build_table : {make_wait_table, make_not_replayed_table, make_load_table})
    document.add_block(build_table(report));
  document.add_block(Paragraph{format_conclusion(report)});
  return document;
}

}  // namespace fleetc
