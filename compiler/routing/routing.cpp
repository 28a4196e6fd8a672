#include "fleetc/routing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "compiler/routing/groups.h"
#include "compiler/routing/label_matches.h"
#include "compiler/routing/provider.h"
#include "compiler/routing/repositories.h"
#include "fleetc/capacity.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Absent for no match, empty for a certain match, and otherwise the name of the unknown property.
using MatchResult = std::optional<std::string_view>;
constexpr std::string_view certain_match;

constexpr std::size_t kept_match_cost = sizeof(Match) / cost::bytes_per_unit;

template <class Property>
MatchResult match_property(const std::optional<Property>& actual, Property expected, std::string_view name) {
  if (!actual) return name;
  return actual == expected ? MatchResult(certain_match) : std::nullopt;
}

std::optional<Match> match_label(const Fleet& fleet, ClassId runners, const Offer& offer) {
  const bool is_listed = std::ranges::binary_search(offer.carriers, runners);
  const Match possible_match{runners, std::nullopt, "labels"};
  const auto match_unknown_labels = [&] {
    return std::ranges::binary_search(offer.possible_carriers, runners) ? std::optional(possible_match) : std::nullopt;
  };
  if (offer.expansion) return is_listed || offer.expansion->on_any_runner ? possible_match : match_unknown_labels();
  if (is_listed) return Match{runners};
  if (offer.node && fleet.get_class_id(*offer.node) == runners) return Match{runners, offer.node};
  const Pool& pool = fleet.get_pool(runners);
  if (!offer.is_default || !pool.default_labels) return match_unknown_labels();
  MatchResult result = certain_match;
  if (offer.os) result = match_property(pool.os, *offer.os, "os");
  if (offer.arch) result = match_property(pool.arch, *offer.arch, "arch");
  return result ? std::optional(Match{runners, std::nullopt, *result}) : std::nullopt;
}

std::optional<Match> match_labels(const Fleet& fleet, ClassId runners, std::span<const Offer> offers) {
  Match combined{runners};
  const Offer* assumed_os = nullptr;
  const Offer* assumed_arch = nullptr;
  for (const Offer& offer : offers) {
    const std::optional<Match> label_match = match_label(fleet, runners, offer);
    if (!label_match || (label_match->only_node && combined.only_node && label_match->only_node != combined.only_node))
      return std::nullopt;
    if (label_match->only_node) combined.only_node = label_match->only_node;
    if (label_match->is_certain()) continue;
    combined.unknown = label_match->unknown;
    if (label_match->unknown == "labels") continue;
    // A runner whose OS or architecture is unknown still has only one of each.
    const Offer*& assumed = offer.os ? assumed_os : assumed_arch;
    if (assumed != nullptr && (assumed->os != offer.os || assumed->arch != offer.arch)) return std::nullopt;
    assumed = &offer;
  }
  return combined;
}

bool may_be_on_any_runner(const Offer& offer) {
  return offer.is_default || (offer.expansion && offer.expansion->on_any_runner);
}

std::vector<ClassId> collect_carriers(const Fleet& fleet, const Offer& offer) {
  std::vector<ClassId> carriers(offer.carriers.begin(), offer.carriers.end());
  carriers.append_range(offer.possible_carriers);
  if (offer.node) carriers.push_back(fleet.get_class_id(*offer.node));
  sort_unique(carriers);
  return carriers;
}

// Some autoscalers start a runner only for a job that requests the pool's start label, in the same letter case.
bool starts_runner(const Pool& pool, const Demand& demand) {
  return !pool.start_label || std::ranges::any_of(demand.labels, [&pool](const Located<std::string>& label) {
    return has_placeholder(label.value) ? matches_pattern(format_label(label.value), pool.start_label->value)
                                        : label.value == pool.start_label->value;
  });
}

bool serves_demand(const Pool& pool, const Demand& demand) {
  return demand.repository.empty() || serves_repository(pool, demand.repository);
}

// Returns the offer of the only label of `demand`, ignoring duplicates and parameters, or null.
const Offer* find_sole_offer(const Demand& demand, const Route& route) {
  std::optional<std::size_t> sole;
  for (std::size_t i = 0; i < route.offers.size(); ++i) {
    if (route.offers[i].is_parameter) continue;
    if (sole && !equals_ignoring_case(demand.labels[i].value, demand.labels[*sole].value)) return nullptr;
    sole = i;
  }
  return sole ? &route.offers[*sole] : nullptr;
}

NonFleetRunner make_hosted_runner(const HostedLabel& hosted) {
  NonFleetRunner runner{"GitHub's " + quote_code(hosted.name), hosted.os};
  runner.hardware.arch = hosted.arch;
  if (!hosted.is_larger) runner.hardware.gpus = 0;
  return runner;
}

}  // namespace

std::vector<ClassId> get_class_ids(std::span<const Match> matches) {
  return transform_to_vector(matches, &Match::runners);
}

bool Route::has_unknown_label() const { return rejection || !std::ranges::all_of(offers, &Offer::is_offered); }

bool Route::has_certain_match() const { return std::ranges::any_of(serving, &Match::is_certain); }

class Router::State {
 public:
  State(const Fleet& routed_fleet, Budget& work_budget, std::optional<Date> date)
      : fleet(routed_fleet),
        budget(work_budget),
        today(date),
        offers(routed_fleet, work_budget, date),
        groups(routed_fleet) {
    for (const ClassId id : fleet.classes.get_ids()) all_classes.push_back(id);
    const auto is_limited = [](const Pool& pool) { return !pool.repositories.empty() || pool.unknown.repositories; };
    if (std::ranges::any_of(fleet.pools, is_limited)) repositories_.emplace(fleet);
    // An `external` for a GitHub-hosted label does not imply that there are more self-hosted runners.
    const auto is_self_hosted = [](const External& external) {
      return find_hosted_status(external.name).value_or(HostedStatus::Retired) == HostedStatus::Retired;
    };
    is_partial_ = fleet.pools.empty() || std::ranges::any_of(fleet.externals, is_self_hosted);
  }

  const Capacity& get_capacity() { return capacity_ ? *capacity_ : capacity_.emplace(fleet, budget); }

  const Route& route_demand(const Demand& demand) {
    std::string key = make_cache_key(demand);
    budget.consume_work(cost::value + key.size() / cost::bytes_per_unit, demand.location.span);
    if (const auto known = routes_.find(key); known != routes_.end()) return known->second;
    Route found = find_route(demand);
    return routes_.emplace(std::move(key), std::move(found)).first->second;
  }

  const Fleet& fleet;
  Budget& budget;
  std::optional<Date> today;
  OfferIndex offers;
  GroupIndex groups;
  std::vector<ClassId> all_classes;
  std::unordered_map<std::string_view, const Pool*> pools_by_name;  // Filled on first use.

 private:
  std::string make_cache_key(const Demand& demand) const {
    std::string key(1, demand.force_name_labels ? 'n' : '-');
    const auto append_field = [&key](char field, std::string_view text) {
      key.append(1, field).append(fmt::format_int(text.size()).c_str()).append(1, ' ').append(text);
    };
    for (const auto& label : demand.labels) append_field('l', label.value);
    if (demand.group) append_field('g', demand.group->value);
    if (demand.is_foreign && !fleet.providers.empty()) append_field('f', "");
    if (repositories_) append_field('r', demand.repository);
    return key;
  }

  Route find_route(const Demand& demand) {
    Route route;
    const RequestedGroup group = groups.find(demand.group, budget);
    route.has_unknown_group = group.kind == RequestedGroup::Kind::Unknown;
    route.depends_on_placeholder = group.kind == RequestedGroup::Kind::Dynamic && group.external == nullptr;
    if (query_providers(demand, route)) return route;
    route.offers = offers.find_offers(demand);
    route.depends_on_placeholder |= std::ranges::any_of(route.offers, [](const Offer& offer) {
      return offer.expansion && offer.external == nullptr && !offer.is_parameter;
    });
    find_matches(demand, group, route);
    if (repositories_ && demand.repository.empty()) mark_ambiguous_matches(fleet, route, budget);
    if (!route.has_unknown_label() && !route.has_unknown_group) match_non_fleet_runners(demand, group, route);
    return route;
  }

  // Returns false if `demand` is addressed to no provider. It is rejected only if no provider accepts it.
  bool query_providers(const Demand& demand, Route& route) {
    std::optional<ProviderResponse> response;
    for (const auto& provider : fleet.providers) {
      if (response && !response->rejection) break;
      if (auto next = provider->evaluate_demand(demand, budget)) response = std::move(next);
    }
    if (!response) return false;
    // A pool or an external may declare the runners that a provider cannot resolve.
    const auto is_declared = [](const Offer& offer) { return !offer.carriers.empty() || offer.external != nullptr; };
    if (!response->unknown_reason.empty() && std::ranges::all_of(offers.find_offers(demand), is_declared)) return false;
    route.offers.assign(demand.labels.size(), Offer{.is_parameter = true});
    route.rejection = std::move(response->rejection);
    if (route.rejection || route.has_unknown_group) return true;
    route.non_fleet_runner = std::move(response->runner);
    route.provider_unknown_reason = std::move(response->unknown_reason);
    route.depends_on_placeholder |= response->depends_on_placeholder;
    const bool is_certain = route.provider_unknown_reason.empty() && !route.depends_on_placeholder;
    route.non_fleet_match = is_certain ? NonFleetMatch::Certain : NonFleetMatch::Possible;
    return true;
  }

  void find_matches(const Demand& demand, const RequestedGroup& group, Route& route) {
    // Only the carriers of the rarest label need to be tried.
    std::span<const ClassId> candidates =
        group.members != nullptr && !groups.has_unknown_group() ? *group.members : all_classes;
    std::vector<ClassId> gathered;
    for (const Offer& offer : route.offers) {
      if (may_be_on_any_runner(offer) || offer.carriers.size() >= candidates.size()) continue;
      candidates = offer.carriers;
      if (offer.node || !offer.possible_carriers.empty()) candidates = gathered = collect_carriers(fleet, offer);
    }
    if (repositories_ && !demand.repository.empty()) {
      if (auto fewer = repositories_->find_candidates(demand.repository, candidates.size()))
        candidates = gathered = std::move(*fewer);
    }
    budget.consume_work(candidates.size() * (route.offers.size() + cost::step), demand.location.span);
    for (const ClassId runners : candidates) {
      const MatchResult membership = group.match_runners(fleet, runners);
      std::optional<Match> found = membership ? match_labels(fleet, runners, route.offers) : std::nullopt;
      const Pool& pool = fleet.get_pool(runners);
      if (!found || !serves_demand(pool, demand) || !starts_runner(pool, demand)) continue;
      if (found->is_certain()) found->unknown = *membership;
      // If the demand has no repository, this only prevents summing the pool's capacity with that of others.
      if (found->is_certain() && pool.unknown.repositories && (!demand.repository.empty() || candidates.size() > 1))
        found->unknown = "repositories";
      found->exhausted_quota = find_exhausted_quota(runners);
      budget.consume_work(kept_match_cost, demand.location.span);
      (fleet.classes[runners].is_in_service() && !found->exhausted_quota ? route.serving : route.out_of_service)
          .push_back(*found);
    }
  }

  std::optional<QuotaId> find_exhausted_quota(ClassId runners) {
    if (fleet.quotas.empty() || fleet.get_pool(runners).nodes || !fleet.classes[runners].is_in_service())
      return std::nullopt;
    const Capacity::Ceiling& ceiling = get_capacity().get_ceiling(runners, Estimate::Optimistic);
    return ceiling.runners == 0 ? ceiling.set_by : std::nullopt;
  }

  // GitHub's runners have none of the fleet's labels. So if there are no other runners, a demand with such a label can
  // match only pools, whatever its placeholders expand to.
  bool can_match_only_pools(const Demand& demand, const Route& route) const {
    const auto is_fleet_label = [](const Offer& offer) {
      return !offer.expansion && !offer.is_default && !offer.is_hosted && !offer.carriers.empty();
    };
    const auto is_for_provider = [](const Located<std::string>& label) {
      return label.value.contains(run_id_placeholder) || is_runs_on_query(label.value);
    };
    return fleet.externals.empty() && fleet.external_groups.empty() && fleet.providers.empty() &&
           std::ranges::any_of(route.offers, is_fleet_label) && std::ranges::none_of(demand.labels, is_for_provider);
  }

  void match_non_fleet_runners(const Demand& demand, const RequestedGroup& group, Route& route) const {
    const Offer* sole = find_sole_offer(demand, route);
    const bool names_outside_runner = sole != nullptr && (sole->is_hosted || sole->external != nullptr);
    if (demand.group ? group.external != nullptr && (names_outside_runner || demand.labels.empty())
                     : names_outside_runner) {
      route.non_fleet_match = NonFleetMatch::Certain;
      if (!demand.group && sole->hosted != nullptr && sole->hosted->get_status(today) != HostedStatus::Retired)
        route.non_fleet_runner = make_hosted_runner(*sole->hosted);
      return;
    }
    if (can_match_only_pools(demand, route)) return;
    const bool may_name_outside_runner = std::ranges::any_of(route.offers, [](const Offer& offer) {
      return offer.external != nullptr || (offer.expansion && offer.expansion->outside);
    });
    // Runners outside the fleet also have default labels and groups, although these are not declared.
    const bool has_only_generic_labels =
        group.members == nullptr && std::ranges::all_of(route.offers, [](const Offer& offer) {
          return may_be_on_any_runner(offer) || offer.is_hosted;
        });
    if (names_outside_runner || may_name_outside_runner || group.external != nullptr ||
        group.kind == RequestedGroup::Kind::Dynamic || (has_only_generic_labels && is_partial_))
      route.non_fleet_match = NonFleetMatch::Possible;
  }

  std::optional<RepositoryIndex> repositories_;  // Set only if some pool is restricted to certain repositories.
  bool is_partial_ = false;                      // There are self-hosted runners that the fleet does not describe.
  std::optional<Capacity> capacity_;
  std::unordered_map<std::string, Route> routes_;
};

Router::Router(const Fleet& fleet, Budget& budget, std::optional<Date> today)
    : state_(std::make_unique<State>(fleet, budget, today)) {}

Router::~Router() = default;

const Fleet& Router::get_fleet() const { return state_->fleet; }

std::optional<Date> Router::get_today() const { return state_->today; }

const Capacity& Router::get_capacity() { return state_->get_capacity(); }

Offer Router::find_offer(std::string_view label, bool force_name_labels) {
  return state_->offers.find_offer(label, force_name_labels);
}

const Route& Router::route_demand(const Demand& demand) { return state_->route_demand(demand); }

std::optional<Match> Router::match_offer(ClassId runners, const Offer& offer) const {
  return match_label(get_fleet(), runners, offer);
}

std::optional<std::string> Router::suggest_label(std::string_view input) { return state_->offers.suggest_label(input); }

const Pool* Router::find_pool(std::string_view name) {
  auto& pools = state_->pools_by_name;
  if (pools.empty()) {
    for (const Pool& pool : get_fleet().pools) pools.emplace(pool.name, &pool);
  }
  const auto found = pools.find(name);
  return found == pools.end() ? nullptr : found->second;
}

std::vector<NearMiss> Router::find_near_misses(const Demand& demand, const Route& route) {
  std::vector<ClassId> candidates;
  for (const Offer& offer : route.offers) {
    if (offer.is_default) continue;
    candidates.append_range(collect_carriers(get_fleet(), offer));
  }
  if (std::ranges::all_of(route.offers, &Offer::is_default)) candidates = state_->all_classes;
  state_->budget.consume_work(candidates.size() * (route.offers.size() + cost::match), demand.location.span);
  sort_unique(candidates);

  // Each index in `missing` identifies a label, or after those, the group, the repository or the start label.
  const std::size_t labels = route.offers.size();
  const RequestedGroup group = state_->groups.find(demand.group, state_->budget);
  std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::vector<ClassId>> by_missing;
  for (const ClassId runners : candidates) {
    std::vector<std::size_t> missing;
    for (std::size_t i = 0; i < labels; ++i) {
      if (!match_offer(runners, route.offers[i])) missing.push_back(i);
    }
    if (!group.match_runners(get_fleet(), runners)) missing.push_back(labels);
    if (!serves_demand(get_fleet().get_pool(runners), demand)) missing.push_back(labels + 1);
    if (missing.empty() && !starts_runner(get_fleet().get_pool(runners), demand)) missing.push_back(labels + 2);
    if (!missing.empty()) by_missing[{missing.size(), missing}].push_back(runners);
  }
  const auto describe_missing = [&](std::size_t index, const Pool& pool) -> std::string {
    if (index < labels) return quote_code(format_label(demand.labels[index].value));
    if (index == labels) return "group " + quote_code(format_label(demand.group->value));
    if (index == labels + 1) return "repository " + quote_code(demand.repository);
    return fmt::format("a runner until a job names exactly its start label ({})", quote_code(pool.start_label->value));
  };
  std::vector<NearMiss> misses;
  for (auto& [key, runners] : by_missing) {
    NearMiss& miss = misses.emplace_back(NearMiss{std::move(runners)});
    for (const std::size_t i : key.second)
      miss.missing.push_back(describe_missing(i, get_fleet().get_pool(miss.runners.front())));
  }
  return misses;
}

}  // namespace fleetc
