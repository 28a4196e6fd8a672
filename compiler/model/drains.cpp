#include "compiler/model/drains.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "support/algorithms.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// A name that matches nothing is an error. Otherwise it would be reported as an outage with no effect.
[[noreturn]] void reject_without(const Drain& drain, std::string_view problem,
                                 const std::optional<std::string>& suggestion = {}) {
  throw std::invalid_argument(fmt::format("--without {}: {}{}", drain.name, problem,
                                          suggestion ? "; did you mean " + quote_code(*suggestion) + "?" : ""));
}

template <class T>
std::vector<Id<T>> find_without_matches(const Table<T>& table, std::string_view kind, std::string_view pattern,
                                        const Drain& drain) {
  std::vector<Id<T>> found;
  for (const Id<T> id : table.get_ids()) {
    if (table[id].name == pattern || matches_pattern(pattern, table[id].name)) found.push_back(id);
  }
  if (found.empty()) {
    reject_without(drain, fmt::format("the fleet has no {} {}", kind, quote_code(pattern)),
                   suggest_name(pattern, collect_names(table)));
  }
  return found;
}

NodeSet find_without_nodes(const Fleet& fleet, std::string_view hostlist, const Drain& drain, Budget& budget) {
  const auto parsed = parse_hostlist(hostlist, budget);
  if (!parsed) reject_without(drain, parsed.error());
  NodeTable::LookupResult found;
  for (const NameRun& run : *parsed) fleet.nodes.find_nodes(run, found);
  if (!found.missing.empty()) {
    std::optional<NameIndex> prefixes;
    reject_without(drain, "no pool has " + describe(found.missing),
                   fleet.nodes.suggest_node(found.missing.front().get_name(), prefixes));
  }
  return normalize_ranges(std::move(found.nodes));
}

// The pools that an item of `--without` covers.
struct WithoutScope {
  std::vector<PoolId> pools;
  std::vector<Quota::PossiblePool> possible_pools = {};
};

WithoutScope find_without_scope(const Fleet& fleet, std::string_view kind, std::string_view name, const Drain& drain,
                                Budget& budget) {
  if (kind == "pool") return {find_without_matches(fleet.pools, kind, name, drain)};
  WithoutScope scope;
  if (kind == "site") {
    const std::vector<SiteId> sites = find_without_matches(fleet.sites, kind, name, drain);
    scope.pools = find_pools_at_sites(fleet, sites, budget);
    for (const PoolId id : fleet.pools.get_ids()) {
      if (!fleet.pools[id].site) budget.consume_work(sites.size() * cost::step);
      if (may_be_at_sites(fleet, fleet.pools[id], sites)) scope.possible_pools.push_back({id, "site"});
    }
    return scope;
  }
  for (const QuotaId quota : find_without_matches(fleet.quotas, kind, name, drain)) {
    scope.pools.append_range(fleet.quotas[quota].pools);
    scope.possible_pools.append_range(fleet.quotas[quota].possible_pools);
  }
  sort_unique(scope.pools);
  return scope;
}

}  // namespace

void drain_pools(Fleet& fleet, Drain drain, std::span<const PoolId> pools, Budget& budget) {
  for (const PoolId id : pools) {
    budget.consume_work(cost::name_run + drain.reason.size() / cost::bytes_per_unit, drain.location.span);
    Pool& pool = fleet.pools[id];
    drain.name = pool.name;
    drain.pool = id;
    const DrainId added = fleet.drains.add_row(drain);
    pool.drain = pool.drain.value_or(added);
  }
}

std::vector<PoolId> find_pools_at_sites(const Fleet& fleet, std::vector<SiteId> sites, Budget& budget) {
  budget.consume_work(fleet.pools.size() * cost::step);
  std::ranges::sort(sites);
  std::vector<PoolId> pools;
  for (const PoolId id : fleet.pools.get_ids()) {
    const OptionalField<SiteId>& site = fleet.pools[id].site;
    if (site && std::ranges::binary_search(sites, site->value)) pools.push_back(id);
  }
  return pools;
}

bool may_be_at_sites(const Fleet& fleet, const Pool& pool, std::span<const SiteId> sites) {
  if (pool.site) return false;
  const std::string_view cloud = get_cloud(fleet, pool);
  return std::ranges::any_of(sites, [&](SiteId site) {
    return cloud.empty() || fleet.sites[site].cloud.empty() || equals_ignoring_case(fleet.sites[site].cloud, cloud);
  });
}

void apply_without(Fleet& fleet, std::span<const std::string> without, Context& context) {
  std::vector<std::pair<std::string_view, Quota::PossiblePool>> possible_losses;
  for (const std::string& item : without) {
    // Diagnostics point to a drain's span, so this drain needs a synthetic source.
    const std::string flag = "--without " + escape_unprintable(item);
    Drain drain{{item, Span::from_offsets(context.sources.add_file("<command line>", flag), 0, flag.size())}, flag};
    const std::string kind = item.substr(0, item.find(':'));
    if (kind.size() + 1 >= item.size() || (kind != "site" && kind != "pool" && kind != "node" && kind != "quota")) {
      reject_without(drain, "write site:NAME, pool:PATTERN, node:HOSTLIST or quota:NAME");
    }
    const std::string name = item.substr(kind.size() + 1);
    if (kind == "node") {
      drain.nodes = find_without_nodes(fleet, name, drain, context.budget);
      drain.name = name;
      fleet.drains.add_row(std::move(drain));
    } else {
      const WithoutScope scope = find_without_scope(fleet, kind, name, drain, context.budget);
      drain_pools(fleet, drain, scope.pools, context.budget);
      for (const Quota::PossiblePool& possible : scope.possible_pools) possible_losses.emplace_back(item, possible);
    }
  }
  for (const auto& [item, possible] : possible_losses) {
    const Pool& pool = fleet.pools[possible.pool];
    if (pool.drain) continue;
    context.budget.consume_work(cost::declaration, pool.location.span);
    context.diagnostics
        .add_diagnostic(Code::NotChecked, pool.location, pool.name,
                        fmt::format("`--without {}` leaves pool {} in service, but may cover it: its `{}` is unknown",
                                    item, quote_code(pool.name), possible.field))
        .set_help(fmt::format("state its `{}`, or add `--without pool:{}`", possible.field, pool.name));
  }
}

}  // namespace fleetc
