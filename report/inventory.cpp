// The documents of `show` and `machines`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compiler/capacity/quota_ledger.h"
#include "compiler/model/descriptions.h"
#include "compiler/model/reservations.h"
#include "report/history_formatting.h"
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {
namespace {

Cell make_name_cell(std::string name) { return {make_name(std::move(name))}; }

Cell make_list_cell(std::vector<std::string> names) {
  constexpr std::size_t max_names = 6;
  const std::size_t omitted_count = names.size() - std::min(names.size(), max_names);
  names.resize(names.size() - omitted_count);
  return make_name_cell(fmt::to_string(fmt::join(names, ", ")) +
                        (omitted_count > 0 ? fmt::format(" and {} more", omitted_count) : ""));
}

Cell make_nodes_cell(const Fleet& fleet, std::span<const NodeRange> nodes) {
  return make_list_cell(fold_hostlists(fleet.nodes.get_hostlist(nodes)));
}

Cell make_pools_cell(const Fleet& fleet, std::span<const ClassId> runners) {
  std::vector<std::string> names;
  for (const ClassId id : runners) {
    if (names.empty() || names.back() != fleet.get_pool(id).name) names.push_back(fleet.get_pool(id).name);
  }
  return make_list_cell(std::move(names));
}

Cell make_runners_cell(const Supply& supply) {
  if (!supply.runners) return {supply.shared_quota ? "shared" : "?", Style::Dim};
  if (*supply.runners == 0) return {"0", Style::Red};
  return {fmt::format("{}{}", supply.autoscaled ? "up to " : "", *supply.runners)};
}

Cell make_gpus_cell(const Supply& supply) {
  if (!supply.gpus) return {supply.shared_quota ? "shared" : "?", Style::Dim};
  return {*supply.gpus == 0 ? "" : to_string(*supply.gpus)};
}

Cell make_drained_cell(const Fleet& fleet, std::span<const ClassId> runners) {
  Count nodes = 0;
  bool whole_pool = false;
  for (const ClassId id : runners) {
    if (!fleet.classes[id].drain) continue;
    nodes += count_nodes(fleet.classes[id].nodes);
    whole_pool |= fleet.classes[id].nodes.empty();
  }
  return {nodes > 0 ? fmt::to_string(nodes) : whole_pool ? "pool" : "", Style::Yellow};
}

std::string format_pool_machine(const Fleet& fleet, const Pool& pool) {
  if (!pool.machine) return pool.slots ? "slots" : "";
  const std::string name = describe_machines(fleet, pool);
  return pool.slots ? "slots on " + name : pool.slice.value == 1 ? name : to_string(pool.slice.value) + " of " + name;
}

TableBlock make_pool_table(const Capacity& capacity) {
  const Fleet& fleet = capacity.get_fleet();
  TableBlock table{"Pools",
                   {{"Pool"},
                    {"Runners", Align::Right},
                    {"Drained", Align::Right},
                    {"Site"},
                    {"Machine"},
                    {"A job gets"},
                    {"Market"},
                    {"Tags"}}};
  for (const Pool& pool : fleet.pools) {
    std::vector<ClassId> runners;
    for (const ClassId id : pool.classes) runners.push_back(id);
    table.rows.push_back({make_name_cell(pool.name),
                          make_runners_cell(capacity.compute_supply(runners)),
                          make_drained_cell(fleet, runners),
                          make_name_cell(pool.site ? fleet.sites[pool.site->value].name : ""),
                          {format_pool_machine(fleet, pool)},
                          {describe(fleet, pool.hardware)},
                          {describe_market(pool)},
                          {describe_tags(pool)}});
  }
  return table;
}

TableBlock make_label_table(const Capacity& capacity) {
  const Fleet& fleet = capacity.get_fleet();
  TableBlock table{
      "Labels",
      {{"Label"}, {"Runners", Align::Right}, {"GPUs", Align::Right}, {"Drained", Align::Right}, {"Pools"}, {"Note"}}};
  for (const Label& label : fleet.labels) {
    const Supply supply = capacity.compute_supply(label.carriers);
    table.rows.push_back({make_name_cell(label.name),
                          make_runners_cell(supply),
                          make_gpus_cell(supply),
                          make_drained_cell(fleet, label.carriers),
                          make_pools_cell(fleet, label.carriers),
                          {label.replaced_by ? "replaced by " + label.replaced_by->value : label.description}});
  }
  return table;
}

TableBlock make_external_table(const Capacity& capacity) {
  TableBlock table{"External labels", {{"Pattern"}, {"Note"}}};
  for (const External& external : capacity.get_fleet().externals)
    table.rows.push_back({make_name_cell(external.name), {external.description}});
  return table;
}

TableBlock make_drain_table(const Capacity& capacity) {
  const Fleet& fleet = capacity.get_fleet();
  TableBlock table{"Drains", {{"Out of service"}, {"Until"}, {"Reason"}}};
  for (const Drain& drain : fleet.drains) {
    table.rows.push_back({drain.pool ? make_name_cell("pool " + drain.name) : make_nodes_cell(fleet, drain.nodes),
                          {drain.until ? to_string(*drain.until) : ""},
                          {drain.reason}});
  }
  return table;
}

Cell make_bar_cell(const QuotaUsage& use) {
  constexpr int width = 20;
  const double share = use.limit > 0     ? use.charged.to_double() / static_cast<double>(use.limit)
                       : use.charged > 0 ? 1
                                         : 0;
  const int filled = std::max(static_cast<int>(std::min(share, 1.0) * width), use.charged > 0 ? 1 : 0);
  std::string bar;
  for (int i = 0; i < width; ++i) bar += i < filled ? "█" : "░";
  return {fmt::format("{} {:3.0f}%", bar, share * 100), use.charged > use.limit ? Style::Red
                                                        : share >= 0.9          ? Style::Yellow
                                                                                : Style::Green};
}

std::string format_quota_remark(const Capacity& capacity, QuotaId id, const QuotaUsage& use) {
  const Fleet& fleet = capacity.get_fleet();
  const std::span<const QuotaLedger::Member> members = capacity.get_ledger(id, Estimate::Pessimistic).get_members();
  const std::string pools = format_count(static_cast<Count>(members.size()), "pool");
  if (use.largest)
    return fmt::format("shared by {}; the largest, {}, is charged", pools, fleet.pools[*use.largest].name);
  if (!use.limited_by.empty()) {
    std::vector<std::string> names;
    names.reserve(use.limited_by.size());
    for (const QuotaId other : use.limited_by) names.push_back(fleet.quotas[other].name);
    return "the maximum that can run within " + format_list(names);
  }
  if (members.empty() || use.charged > use.limit) return "";
  return (members.size() == 1 ? fleet.pools[members.front().pool].name : pools) + " may grow into the rest";
}

TableBlock make_quota_table(const Capacity& capacity) {
  const Fleet& fleet = capacity.get_fleet();
  TableBlock table{"Quotas", {{"Quota"}, {"Charged", Align::Right}, {"Limit"}, {"Use"}, {"Note"}}};
  for (const QuotaId id : fleet.quotas.get_ids()) {
    const Quota& quota = fleet.quotas[id];
    for (const QuotaUsage& use : capacity.compute_quota_usage(id)) {
      table.rows.push_back({make_name_cell(quota.name),
                            {(use.known ? "" : "at least ") + to_string(use.charged)},
                            {format_resource_amount(use.limit, use.resource)},
                            make_bar_cell(use),
                            {format_quota_remark(capacity, id, use)}});
    }
  }
  return table;
}

std::string format_cost_remark(const Fleet& fleet, const HourlyCost& cost) {
  if (!cost.get_total()) {
    std::string unknowns = format_unknown_cost(fleet, cost.unpriced, cost.unbounded);
    std::erase(unknowns, '`');
    return cost.known_total == 0
               ? unknowns
               : fmt::format("{}; the others cost up to {}", unknowns, format_money(cost.known_total));
  }
  Fraction sum;
  for (const std::optional<Fraction>& alone : cost.pool_costs) sum += *alone;
  return sum > cost.known_total ? "less than the sum, as pools share quotas or machines" : "";
}

TableBlock make_cost_table(const Capacity& capacity) {
  const Fleet& fleet = capacity.get_fleet();
  TableBlock table{"Cost of an hour at the maximum size",
                   {{"Pool"}, {"Machines", Align::Right}, {"Price", Align::Right}, {"Cost", Align::Right}, {"Note"}}};
  if (!has_prices(fleet)) return table;
  Budget budget;
  const HourlyCost cost = compute_hourly_cost(capacity, budget);
  const Cell unknown{"?", Style::Dim};
  const auto make_money_cell = [&unknown](std::optional<Fraction> amount) {
    return amount ? Cell{format_money(*amount)} : unknown;
  };
  for (const PoolId id : fleet.pools.get_ids()) {
    table.rows.push_back({make_name_cell(fleet.pools[id].name),
                          cost.machines[id] ? Cell{fmt::to_string(*cost.machines[id])} : unknown,
                          make_money_cell(get_price(fleet, fleet.pools[id])),
                          make_money_cell(cost.pool_costs[id]),
                          {}});
  }
  const std::string total =
      cost.get_total() ? (cost.is_upper_bound ? "at most " : "") + format_money(*cost.get_total()) : "unknown";
  table.rows.push_back({{"Total", Style::Bold}, {}, {}, {total, Style::Bold}, {format_cost_remark(fleet, cost)}});
  return table;
}

// A row for each pool among `matches`, and for each distinct remark within it.
template <class Remark>
void add_match_rows(const Capacity& capacity, std::span<const Match> matches, Remark remark, TableBlock& table) {
  const Fleet& fleet = capacity.get_fleet();
  std::map<std::pair<PoolId, std::string>, std::vector<Match>> groups;
  for (const Match& match : matches) groups[{fleet.classes[match.runners].pool, remark(match)}].push_back(match);
  for (const auto& [key, group] : groups) {
    const std::optional<NodeId> only = group.front().only_node;
    const std::vector<ClassId> runners = get_class_ids(group);
    const Pool& pool = fleet.pools[key.first];
    const Cell count = only ? Cell{"1"} : make_runners_cell(capacity.compute_supply(runners));
    table.rows.push_back(
        {make_name_cell(pool.name),
         count,
         only ? make_name_cell(fleet.nodes.get_name(*only)) : make_nodes_cell(fleet, fleet.collect_nodes(runners)),
         {describe(fleet, pool.hardware)},
         {key.second}});
  }
}

std::string format_route_summary(Router& router, const Demand& demand, const Route& route) {
  if (route.rejection) return fmt::format("No runner would start: {}.", route.rejection->message);
  if (route.has_unknown_group) return fmt::format("The fleet has no runner group {}.", quote_code(demand.group->value));
  if (route.non_fleet_runner && route.non_fleet_match == NonFleetMatch::Certain &&
      route.offers.front().hosted == nullptr)
    return fmt::format("It would start {}.", route.non_fleet_runner->name);
  for (std::size_t i = 0; i < demand.labels.size(); ++i) {
    if (route.offers[i].is_offered()) continue;
    const std::optional<std::string> suggestion = router.suggest_label(demand.labels[i].value);
    return fmt::format("The fleet has no runner with the label {}{}", quote_code(demand.labels[i].value),
                       suggestion ? fmt::format("; did you mean {}?", quote_code(*suggestion)) : ".");
  }
  if (route.non_fleet_match == NonFleetMatch::Certain)
    return route.non_fleet_runner ? "A GitHub-hosted runner can take it." : "An external runner can take it.";
  if (route.non_fleet_match == NonFleetMatch::Possible) return "A runner outside the fleet may be able to take it.";
  return route.serving.empty() ? "No runner in service would take it." : "";
}

}  // namespace

Document build_inventory_document(const Capacity& capacity) {
  Document document{"Runner inventory"};
  for (const auto build_table :
       {make_pool_table, make_label_table, make_external_table, make_drain_table, make_quota_table, make_cost_table})
    document.add_block(build_table(capacity));
  if (document.blocks.empty()) document.add_block(Paragraph{{"The fleet has no pools and no labels."}});
  return document;
}

Document build_route_document(Router& router, const Demand& demand) {
  const Capacity& capacity = router.get_capacity();
  const Fleet& fleet = capacity.get_fleet();
  const Route& route = router.route_demand(demand);
  TableBlock matching{"Would take it", {{"Pool"}, {"Runners", Align::Right}, {"Nodes"}, {"A job gets"}, {"Unsure"}}};
  add_match_rows(
      capacity, route.serving,
      [](const Match& match) { return match.is_certain() ? "" : fmt::format("its {} is unknown", match.unknown); },
      matching);

  TableBlock misses{"Would not", matching.columns};
  misses.columns.back().heading = "Why not";
  const auto format_unavailability = [&fleet](const Match& match) {
    const std::optional<DrainId> drain = fleet.classes[match.runners].drain;
    if (match.exhausted_quota)
      return fmt::format("quota {} leaves it no runner", fleet.quotas[*match.exhausted_quota].name);
    if (fleet.get_pool(match.runners).is_outside_reservation)
      return describe_reservation(fleet.get_pool(match.runners));
    return drain ? "drained: " + fleet.drains[*drain].reason : "has no runners";
  };
  add_match_rows(capacity, route.out_of_service, format_unavailability, misses);
  for (const NearMiss& miss : router.find_near_misses(demand, route)) {
    std::vector<Match> matches;
    matches.reserve(miss.runners.size());
    for (const ClassId id : miss.runners) matches.push_back({id});
    std::string lacks = "lacks " + format_list(miss.missing);
    std::erase(lacks, '`');
    add_match_rows(capacity, matches, [&lacks](const Match& /*match*/) { return lacks; }, misses);
  }
  for (std::vector<Cell>& row : misses.rows) row[1] = {};
  Document document;
  if (std::string summary = format_route_summary(router, demand, route); !summary.empty())
    document.add_block(Paragraph{{std::move(summary)}});
  document.add_block(std::move(matching));
  document.add_block(std::move(misses));
  return document;
}

Document build_machines_document(const Fleet& library, std::span<const Machine* const> machines) {
  TableBlock table{
      "", {{"Machine"}, {"Arch"}, {"CPUs", Align::Right}, {"Memory", Align::Right}, {"Accelerators"}, {"Devices"}}};
  for (const Machine* machine : machines) {
    const Hardware& hardware = machine->hardware;
    const Accelerator* model = hardware.accelerator ? &library.accelerators[*hardware.accelerator] : nullptr;
    std::string accelerators = model == nullptr ? "" : fmt::format("{} x {}", to_string(*hardware.gpus), model->name);
    if (model != nullptr && model->memory) accelerators += fmt::format(" ({})", to_string(*model->memory));
    std::string devices;
    for (const Device& device : hardware.devices) devices += fmt::format("{} x {} ", device.count, device.name);
    table.rows.push_back({{machine->name},
                          {std::string(to_string(*hardware.arch))},
                          {fmt::to_string(*hardware.cpus)},
                          {to_string(*machine->nominal_memory)},
                          {accelerators},
                          {devices}});
  }
  Document document;
  document.add_block(std::move(table));
  return document;
}

}  // namespace fleetc
