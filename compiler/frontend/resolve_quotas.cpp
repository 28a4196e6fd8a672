#include <algorithm>
#include <set>

#include "compiler/frontend/object_builder.h"
#include "compiler/model/drains.h"
#include "stdlib/library.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Intersects `scope` with `pools`, or initializes it with them if it is unset.
void narrow_scope(std::optional<std::vector<PoolId>>& scope, std::vector<PoolId> pools) {
  sort_unique(pools);
  if (scope) std::erase_if(pools, [&scope](PoolId pool) { return !std::ranges::binary_search(*scope, pool); });
  scope = std::move(pools);
}

// The scope fields whose value can differ between the machines of a pool, or be unknown. An absent field matches all.
struct FactScope {
  std::optional<std::vector<SiteId>> sites;
  std::optional<std::set<MachineId>> machines;
  std::optional<std::set<AcceleratorId>> accelerators;
};

// Returns nullopt if `variant` is outside the scope. Otherwise returns a field that is unknown for it, or "" if none
// is.
std::optional<std::string_view> match_variant(const Fleet& fleet, const Quota& quota, const FactScope& scope,
                                              const Pool& variant) {
  std::string_view unknown_field;
  const auto matches_field = [&](std::string_view field, bool is_known, auto is_listed) {
    if (!is_known) unknown_field = field;
    return !is_known || is_listed();
  };
  const std::string_view cloud = get_cloud(fleet, variant);
  const auto is_cloud = [cloud](const std::string& name) { return equals_ignoring_case(name, cloud); };
  const std::optional<AcceleratorId> accelerator = variant.hardware.accelerator;
  const bool has_no_gpus =
      (variant.machine ? fleet.machines[variant.machine->value].hardware : variant.hardware).gpus == 0;
  const bool is_match =
      (!scope.machines || matches_field("machine", variant.machine.has_value(),
                                        [&] { return scope.machines->contains(variant.machine->value); })) &&
      (!scope.sites || variant.site ||
       (may_be_at_sites(fleet, variant, *scope.sites) && matches_field("site", false, [] { return true; }))) &&
      (quota.markets.empty() ||
       matches_field("market", variant.market.has_value(),
                     [&] { return std::ranges::contains(quota.markets, variant.market->value); })) &&
      (!scope.accelerators ||
       matches_field("accelerator", accelerator || has_no_gpus,
                     [&] { return accelerator && scope.accelerators->contains(*accelerator); })) &&
      (quota.clouds.empty() ||
       matches_field("cloud", !cloud.empty(), [&] { return std::ranges::any_of(quota.clouds, is_cloud); }));
  return is_match ? std::optional(unknown_field) : std::nullopt;
}

// Removes the pools and machines that `scope` excludes from `quota`. A pool with a certain match on one machine and an
// unknown one on another is in both `pools` and `possible_pools`.
void apply_fact_scope(const Fleet& fleet, const FactScope& scope, Quota& quota, Budget& budget) {
  for (const PoolId id : std::exchange(quota.pools, {})) {
    const std::span<const Pool> variants = fleet.pools[id].get_variants();
    const std::size_t site_count = scope.sites && !fleet.pools[id].site ? scope.sites->size() : 0;
    budget.consume_work(variants.size() * (1 + quota.clouds.size() + quota.markets.size() + site_count) * cost::step,
                        quota.location.span);
    bool is_certain = false;
    std::string_view unknown_field;
    std::vector<std::pair<PoolId, MachineId>> excluded;
    for (const Pool& variant : variants) {
      const std::optional<std::string_view> match = match_variant(fleet, quota, scope, variant);
      is_certain |= match == "";
      unknown_field = std::max(unknown_field, match.value_or(""));
      if (!match && variants.size() > 1) excluded.emplace_back(id, variant.machine->value);
    }
    if (is_certain) quota.pools.push_back(id);
    if (!unknown_field.empty()) quota.possible_pools.push_back({id, unknown_field});
    if (excluded.size() < variants.size()) quota.excluded_machines.insert_range(excluded);
  }
}

// Returns the clouds that a quota may name, in lower case: those of the fleet's sites and machines, and those of the
// library if the cloud of a pool is unknown.
std::set<std::string> collect_clouds(const Fleet& fleet) {
  std::set<std::string> clouds;
  for (const Site& site : fleet.sites) clouds.insert(fold_case(site.cloud));
  for (const Machine& machine : fleet.machines) clouds.insert(fold_case(machine.cloud));
  if (std::ranges::any_of(fleet.pools, [&fleet](const Pool& pool) { return get_cloud(fleet, pool).empty(); })) {
    for (const std::string_view name : list_library_names(LibrarySection::Machines))
      clouds.emplace(name.substr(0, name.find('.')));
  }
  clouds.erase("");
  return clouds;
}

void report_unknown_cloud(const Item& name, const std::set<std::string>& clouds, FrontEnd& front) {
  if (front.skipped.has_skipped()) return;
  const std::vector<std::string_view> names(clouds.begin(), clouds.end());
  front
      .report_diagnostic(Code::UnknownName, name.location, name.text,
                         "no site or machine of the fleet is in the cloud " + quote_code(name.text))
      .set_help(format_suggestion(name.text, names,
                                  names.empty()
                                      ? "state that `cloud` on a site"
                                      : "state that `cloud` on a site, or write " + format_names(names, "or")));
}

}  // namespace

void Resolver::resolve_quotas() {
  if (declarations_.get_records(Kind::Quota).empty()) return;
  Table<std::vector<PoolId>, Site> at_site(fleet_.sites.size());
  Table<std::vector<PoolId>, Machine> on_machine(fleet_.machines.size());
  std::vector<PoolId> without_site;
  std::vector<PoolId> without_machine;
  for (const PoolId id : fleet_.pools.get_ids()) {
    if (!fleet_.pools[id].site) without_site.push_back(id);
    if (!fleet_.pools[id].machine) without_machine.push_back(id);
    if (const auto& site = fleet_.pools[id].site) at_site[site->value].push_back(id);
    for (const Located<MachineId>& machine : fleet_.pools[id].machines) on_machine[machine.value].push_back(id);
  }
  // Only machines in use are matched, so that `aws.*` loads nothing from the library.
  NameIndex machines_in_use(collect_names(fleet_.machines));
  NameIndex accelerators_in_use(collect_names(fleet_.accelerators));
  std::optional<std::set<std::string>> clouds;

  for (const Record* record : declarations_.get_records(Kind::Quota)) {
    auto quota = build_object<Quota>(*record, *this);
    std::optional<std::vector<PoolId>> scope;
    std::vector<PoolId> pools;
    const auto add_pools = [&](const std::vector<PoolId>& added) {
      budget_.consume_work(added.size() * cost::match, quota.location.span);
      pools.insert(pools.end(), added.begin(), added.end());
    };
    if (record->find_field("pools") != nullptr) scope = match_pools(record->get_items("pools"));
    FactScope facts;
    if (record->find_field("site") != nullptr) {
      facts.sites.emplace();
      for (const auto& site : declarations_.match_records(Kind::Site, record->get_items("site")))
        add_pools(at_site[facts.sites->emplace_back(SiteId{site.value->index})]);
      add_pools(without_site);
      narrow_scope(scope, std::exchange(pools, {}));
    }
    const auto match_hardware = [&]<class T>(std::string_view field, Kind kind, NameIndex& in_use,
                                             std::optional<std::set<T>>& ids) {
      if (record->find_field(field) != nullptr) ids.emplace();
      for (const Item& pattern : record->get_items(field)) {
        const std::vector<std::uint32_t>& matches = in_use.find_matches(pattern.text, budget_);
        if (matches.empty() || !has_wildcard(pattern.text)) declarations_.expect_match(kind, pattern);
        budget_.consume_work(matches.size() * cost::match, quota.location.span);
        for (const std::uint32_t index : matches) ids->insert(T{index});
      }
    };
    match_hardware("machines", Kind::Machine, machines_in_use, facts.machines);
    match_hardware("accelerator", Kind::Accelerator, accelerators_in_use, facts.accelerators);
    if (facts.machines) {
      for (const MachineId machine : *facts.machines) add_pools(on_machine[machine]);
      add_pools(without_machine);
      narrow_scope(scope, std::exchange(pools, {}));
    }
    for (const Item& cloud : record->get_items("cloud")) {
      if (!clouds) clouds = collect_clouds(fleet_);
      if (!clouds->contains(fold_case(cloud.text))) report_unknown_cloud(cloud, *clouds, front_);
    }
    quota.pools = scope ? std::move(*scope) : list_all_pools(quota.location.span);
    if (facts.sites || facts.machines || facts.accelerators || !quota.clouds.empty() || !quota.markets.empty())
      apply_fact_scope(fleet_, facts, quota, budget_);

    if (!quota.cpus && !quota.gpus && !quota.hosts && !record->has_error) {
      front_.report_diagnostic(Code::MissingField, quota.location, quota.name, "this `quota` limits nothing")
          .set_help("add `cpus`, `gpus` or `hosts`");
    }
    fleet_.quotas.add_row(std::move(quota));
  }
}

std::vector<PoolId> Resolver::list_all_pools(Span use_span) {
  budget_.consume_work(fleet_.pools.size() * cost::match, use_span);
  std::vector<PoolId> pools;
  for (const PoolId id : fleet_.pools.get_ids()) pools.push_back(id);
  return pools;
}

}  // namespace fleetc
