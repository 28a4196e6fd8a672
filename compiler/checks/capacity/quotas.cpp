#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/capacity/quota_ledger.h"
#include "compiler/checks/capacity/supply.h"
#include "compiler/checks/shared_messages.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string format_pool_share(const Pool& pool, Count runners) {
  if (pool.hosts) return fmt::format("{} ({})", quote_code(pool.name), format_count(pool.hosts->value, "host"));
  const std::string slice = pool.slice.value == 1 ? "" : " x " + to_string(pool.slice.value);
  return fmt::format("{} ({}{})", quote_code(pool.name), format_count(runners, "runner"), slice);
}

// Itemizes the charge for the named nodes and the `autoscaled` runners by machine type, largest first.
std::vector<std::string> format_charge_breakdown(const Fleet& fleet, const QuotaLedger& ledger, Resource resource,
                                                 std::span<const PoolRunners> autoscaled) {
  std::vector<std::map<PoolId, Count>> by_line(ledger.get_lines().size());
  Charge charge(ledger);
  for (const auto& [pool, runners] : autoscaled) {
    const auto member = std::ranges::lower_bound(ledger.get_members(), pool, {}, &QuotaLedger::Member::pool);
    charge.start_runners(static_cast<std::size_t>(member - ledger.get_members().begin()), runners);
    by_line[member->line][pool] = runners;
  }
  std::vector<std::pair<Fraction, std::string>> terms;
  for (std::size_t i = 0; i < ledger.get_lines().size(); ++i) {
    const QuotaLedger::Line& line = ledger.get_lines()[i];
    const Fraction amount = ledger.get_per_machine(i, resource) * charge.get_machines(i);
    if (amount == 0) continue;
    for (const PoolId pool : line.fixed_pools) by_line[i][pool] = fleet.pools[pool].size().value_or(0);
    std::vector<std::string> pools;
    for (const auto& [pool, runners] : by_line[i]) pools.push_back(format_pool_share(fleet.pools[pool], runners));
    const auto names = transform_to_vector(line.machines, [&fleet](MachineId id) { return fleet.machines[id].name; });
    const std::string machine = names.empty()       ? "an unknown machine"
                                : names.size() == 1 ? names.front()
                                                    : "the largest of " + format_list(names);
    terms.emplace_back(amount, fmt::format("{} x {} for {}", charge.get_machines(i), machine, format_list(pools)));
  }
  std::ranges::sort(
      terms, [](const auto& a, const auto& b) { return a.first != b.first ? a.first > b.first : a.second < b.second; });
  constexpr std::size_t max_terms = 20;
  if (terms.size() > max_terms) {
    Fraction rest;
    for (const auto& term : std::span(terms).subspan(max_terms - 1)) rest += term.first;
    terms[max_terms - 1] = {rest, fmt::format("on {} more types of machine", terms.size() - max_terms + 1)};
    terms.resize(max_terms);
  }
  std::size_t width = 0;
  for (const auto& term : terms) width = std::max(width, format_resource_amount(term.first, resource).size());
  return transform_to_vector(terms, [&](const auto& term) {
    return fmt::format("{:>{}}: {}", format_resource_amount(term.first, resource), width, term.second);
  });
}

void report_excess(const Fleet& fleet, const QuotaLedger& ledger, const QuotaUsage& use, Diagnostics& diagnostics) {
  const Quota& quota = ledger.get_quota();
  const bool fixed_exceeds_limit = quota.overcommit && ledger.get_fixed_charge(use.resource) > use.limit;
  std::string consumers = fixed_exceeds_limit ? "its named nodes take" : "its pools take";
  if (use.largest && !fixed_exceeds_limit) {
    consumers = fmt::format("pool {}{} takes", quote_code(fleet.pools[*use.largest].name),
                            ledger.get_fixed_charge(use.resource) > 0 ? ", beside the named nodes," : " alone");
  }
  Diagnostic& diagnostic = diagnostics.add_diagnostic(
      Code::QuotaExceeded, get_limit(quota, use.resource)->location, quota.name,
      fmt::format("quota {} holds {}, but {} {}{}", quote_code(quota.name),
                  format_resource_amount(use.limit, use.resource), consumers, use.known ? "" : "at least ",
                  to_string(fixed_exceeds_limit ? ledger.get_fixed_charge(use.resource) : use.charged)));
  diagnostic.details = format_charge_breakdown(
      fleet, ledger, use.resource, std::span(use.autoscaled).first(fixed_exceeds_limit ? 0 : use.autoscaled.size()));
  if (!use.limited_by.empty()) {
    diagnostic.add_note("that is the maximum that can run within " + list_names(fleet.quotas, use.limited_by),
                        fleet.quotas[use.limited_by.front()].location.span);
  }
  const bool could_compete = !quota.overcommit && std::ranges::count_if(quota.pools, [&](PoolId pool) {
                                                    return !fleet.pools[pool].nodes;
                                                  }) > 1;
  diagnostic.set_help(format_waiver_help(
      could_compete ? "raise the quota, shrink a pool, set `overcommit = true` if the pools compete for it"
                    : "raise the quota, shrink a pool",
      Code::QuotaExceeded, quota.name));
}

void report_unknown_charge(const Fleet& fleet, const Quota& quota, const QuotaUsage& use, Diagnostics& diagnostics) {
  const Resource resource = use.resource;
  std::vector<std::string> causes;
  if (use.undecided) causes.emplace_back("a bounded search could not decide how many machines its pools take");
  for (const PoolId id : quota.pools) {
    const Pool& pool = fleet.pools[id];
    if (!may_use_resource(fleet, pool, resource)) continue;
    const bool lacks_cpus = std::ranges::any_of(
        pool.machines, [&fleet](const auto& machine) { return !fleet.machines[machine.value].hardware.cpus; });
    const char* fact = pool.slots && !pool.hosts                  ? "has `slots` but no `hosts`"
                       : resource == Resource::Hosts              ? nullptr
                       : !pool.machine                            ? "has no `machine`"
                       : resource == Resource::Cpus && lacks_cpus ? "has a machine without `cpus`"
                                                                  : nullptr;
    if (fact != nullptr) causes.push_back(fmt::format("pool {} {}", quote_code(pool.name), fact));
  }
  std::map<std::string_view, std::vector<ClassId>> by_unknown_field;
  for (const auto& [id, field] : quota.possible_pools) {
    if (!may_use_resource(fleet, fleet.pools[id], resource)) continue;
    for (const ClassId runners : fleet.pools[id].classes) by_unknown_field[field].push_back(runners);
  }
  for (const auto& [field, runners] : by_unknown_field)
    causes.push_back(format_unknown_fact(quote_code(field), fleet.describe_runners(runners)));
  diagnostics.add_diagnostic(Code::NotChecked, get_limit(quota, resource)->location, quota.name,
                             fmt::format("`{}` of quota {} is not checked: {}", to_string(resource),
                                         quote_code(quota.name), format_list(causes)));
}

}  // namespace

void check_quotas(const Capacity& capacity, Diagnostics& diagnostics) {
  const Fleet& fleet = capacity.get_fleet();
  for (const QuotaId id : fleet.quotas.get_ids()) {
    const Quota& quota = fleet.quotas[id];
    if (quota.pools.empty() && quota.possible_pools.empty()) {
      diagnostics
          .add_diagnostic(Code::SettingIgnored, quota.location, quota.name,
                          fmt::format("quota {} covers no pool, so it limits nothing", quote_code(quota.name)))
          .set_help(format_waiver_help("correct its scope", Code::SettingIgnored, quota.name))
          .severity = Severity::Warning;
    }
    run_at_span(quota.location.span, [&] {
      for (const QuotaUsage& use : capacity.compute_quota_usage(id)) {
        if (use.charged > use.limit) {
          Packer& packer = capacity.get_ledger(id, Estimate::Pessimistic).get_packer();
          report_excess(fleet, {fleet, quota, Members::Autoscaled, Estimate::Pessimistic, packer}, use, diagnostics);
        } else if (!use.known) {
          report_unknown_charge(fleet, quota, use, diagnostics);
        }
      }
    });
  }
}

}  // namespace fleetc
