#include "compiler/routing/label_matches.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::vector<std::string_view> list_default_labels() {
  std::vector<std::string_view> names = {"self-hosted"};
  names.append_range(os_names);
  names.append_range(arch_names);
  return names;
}

bool looks_like_setting(std::string_view label) {
  return label.find_first_of("=:") != std::string_view::npos || is_runs_on_query(label);
}

}  // namespace

bool is_runs_on_query(std::string_view label) {
  return equals_ignoring_case(label.substr(0, label.find_first_of("=/,")), "runs-on");
}

std::string format_label(std::string_view label) {
  std::string formatted(label);
  std::ranges::replace_if(formatted, [](char c) { return placeholders.contains(c); }, '*');
  return formatted;
}

OfferIndex::OfferIndex(const Fleet& fleet, Budget& budget, std::optional<Date> today)
    : fleet_(fleet), budget_(budget), today_(today), externals_(fleet.externals) {
  labels_.reserve(fleet.labels.size());
  for (const LabelId id : fleet.labels.get_ids()) labels_[fold_case(fleet.labels[id].name)].labels.push_back(id);
  for (auto& [folded, spellings] : labels_) merge_carriers(spellings);
  for (const External& external : fleet.externals) {
    if (!external.parameters.empty()) with_parameters_.push_back(&external);
    if (const std::optional<std::string> label = get_glob_literal(external.name)) {
      non_fleet_labels_.push_back(fold_case(*label));
    } else {
      external_patterns_.push_back(&external);
    }
  }
  for (const ClassId runners : fleet.classes.get_ids()) {
    has_name_labels_ |= fleet.get_pool(runners).name_labels;
    if (fleet.get_pool(runners).unknown.labels) with_unknown_labels_.push_back(runners);
  }
}

void OfferIndex::merge_carriers(Spellings& spellings) {
  if (spellings.labels.size() == 1) return;
  for (const LabelId id : spellings.labels) {
    const std::vector<ClassId>& carriers = fleet_.labels[id].carriers;
    budget_.consume_work(carriers.size() * cost::match);
    spellings.merged_carriers.append_range(carriers);
  }
  sort_unique(spellings.merged_carriers);
}

void OfferIndex::add_spellings(const Spellings& spellings, Offer& offer) const {
  const auto& [labels, merged] = spellings;
  offer.spellings = labels;
  offer.carriers = labels.size() == 1 ? fleet_.labels[labels.front()].carriers : merged;
}

Offer OfferIndex::find_offer(std::string_view label, bool force_name_labels) {
  budget_.consume_work(cost::value + label.size() / cost::bytes_per_unit);
  if (has_placeholder(label)) return find_placeholder_offer(label, force_name_labels);
  Offer offer;
  if (const auto found = labels_.find(fold_case(label)); found != labels_.end()) add_spellings(found->second, offer);
  const std::optional<NodeId> node =
      force_name_labels || has_name_labels_ ? fleet_.nodes.find_ignoring_case(label) : std::nullopt;
  if (node && (force_name_labels || fleet_.get_pool(fleet_.get_class_id(*node)).name_labels)) offer.node = node;
  offer.external = externals_.find(label, budget_);
  // A pool explains why jobs request the label, so a leftover unconfirmed `external` must not disable its checks.
  if (offer.external != nullptr && !offer.external->confirmed && (!offer.carriers.empty() || offer.node))
    offer.external = nullptr;
  offer.os = parse_os(label);
  offer.arch = parse_arch(label);
  offer.is_default = is_default_label(label);
  // A pattern such as `linux*` is intended for custom labels, so it does not match the default label `linux`.
  if (offer.is_default && offer.external != nullptr && !get_glob_literal(offer.external->name))
    offer.external = nullptr;
  offer.hosted = find_hosted_label(label);
  if (offer.hosted == nullptr) {
    offer.possible_carriers = with_unknown_labels_;
    return offer;
  }
  const HostedStatus status = offer.hosted->get_status(today_);
  offer.is_hosted = status == HostedStatus::Standard;
  // A pattern such as `macos-*` is intended for larger runners, so only an exact `external` matches a retired label.
  if (status == HostedStatus::Retired && offer.external != nullptr && !get_glob_literal(offer.external->name)) {
    const auto is_exact = [label](const External& external) { return equals_ignoring_case(external.name, label); };
    const auto exact = std::ranges::find_if(fleet_.externals, is_exact);
    offer.external = exact == fleet_.externals.end() ? nullptr : &*exact;
  }
  return offer;
}

Offer OfferIndex::find_placeholder_offer(std::string_view label, bool force_name_labels) {
  const std::string folded = fold_case(label);
  const std::string pattern = format_label(folded);
  const std::string_view prefix = std::string_view(folded).substr(0, folded.find_first_of(placeholders));
  const std::string_view suffix = std::string_view(folded).substr(folded.find_last_of(placeholders) + 1);
  Offer offer;
  offer.external = externals_.find(label, budget_);
  offer.expansion = {.outside = may_be_non_fleet(pattern, prefix, suffix) || is_unknown_provider_label(label)};
  if (label.contains(run_id_placeholder)) return offer;
  add_spellings(find_expansions(pattern), offer);
  offer.possible_carriers = with_unknown_labels_;
  offer.expansion->on_any_runner =
      std::ranges::any_of(list_default_labels(),
                          [&](std::string_view name) { return matches_pattern(pattern, name); }) ||
      may_name_node(prefix, suffix, force_name_labels);
  return offer;
}

const OfferIndex::Spellings& OfferIndex::find_expansions(const std::string& pattern) {
  if (const auto known = expansions_.find(pattern); known != expansions_.end()) return known->second;
  if (!folded_names_) {
    folded_names_.emplace(std::vector<std::string_view>(std::from_range, std::views::keys(labels_)));
  }
  Spellings found;
  for (const std::uint32_t index : folded_names_->find_matches(pattern, budget_)) {
    const std::vector<LabelId>& labels = labels_.at(std::string((*folded_names_)[index])).labels;
    found.labels.append_range(labels);
  }
  merge_carriers(found);
  return expansions_[pattern] = std::move(found);
}

// Node numbers are not compared, so false positives are possible.
bool OfferIndex::may_name_node(std::string_view prefix, std::string_view suffix, bool force_name_labels) {
  if (!force_name_labels && !has_name_labels_) return false;
  for (const Pool& pool : fleet_.pools) {
    if (!pool.nodes || !(force_name_labels || pool.name_labels)) continue;
    for (const NameRun& run : fleet_.nodes.get_hostlist({&pool.nodes->value, 1})) {
      budget_.consume_work(cost::name_run);
      const std::string glob = escape_glob(run.prefix) + std::string(run.digits, '?') + escape_glob(run.suffix);
      if (can_match_affixes(fold_case(glob), prefix, suffix)) return true;
    }
  }
  return false;
}

bool OfferIndex::may_be_non_fleet(const std::string& pattern, std::string_view prefix, std::string_view suffix) {
  if (!non_fleet_index_) {
    for (const HostedLabel& hosted : get_hosted_labels()) {
      if (hosted.get_status(today_) == HostedStatus::Standard) non_fleet_labels_.emplace_back(hosted.name);
    }
    non_fleet_index_.emplace(std::vector<std::string_view>(non_fleet_labels_.begin(), non_fleet_labels_.end()));
  }
  const auto may_match = [&](const External* external) {
    budget_.consume_work(cost::value + estimate_match_cost(external->name, pattern));
    return can_match_affixes(fold_case(external->name), prefix, suffix);
  };
  // A leading placeholder may expand to the prefix of a provider query.
  return (prefix.empty() && !fleet_.providers.empty() && looks_like_setting(pattern)) ||
         !non_fleet_index_->find_matches(pattern, budget_).empty() ||
         std::ranges::any_of(external_patterns_, may_match);
}

// A label that contains the run id is created for one job, by a provider that the fleet may not declare. If the label
// is similar to an `external` pattern, though, the provider is declared and the label is misspelt.
bool OfferIndex::is_unknown_provider_label(std::string_view label) {
  if (!label.contains(run_id_placeholder) && !(is_runs_on_query(label) && has_placeholder(label))) return false;
  const std::string_view prefix = label.substr(0, label.find_first_of(placeholders));
  const auto accepts_parameter = [&](const External* external) {
    budget_.consume_work(cost::value * external->parameters.size());
    return is_external_parameter(*external, label);
  };
  const auto is_similar = [&](const External* external) {
    budget_.consume_work(cost::value);
    const std::string known = get_literal_prefix(external->name);
    return suggest_name(prefix, std::array{std::string_view(known)}).has_value();
  };
  return std::ranges::none_of(with_parameters_, accepts_parameter) &&
         std::ranges::none_of(external_patterns_, is_similar);
}

// Returns the externals with parameters that a partly unknown label of `demand` may expand to.
std::vector<const External*> OfferIndex::find_possible_owners(const Demand& demand, std::span<const Offer> offers) {
  std::vector<const External*> owners;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (!offers[i].expansion || offers[i].external != nullptr) continue;
    const std::string folded = fold_case(demand.labels[i].value);
    const std::string prefix = folded.substr(0, folded.find_first_of(placeholders));
    const std::string suffix = folded.substr(folded.find_last_of(placeholders) + 1);
    for (const External* external : with_parameters_) {
      budget_.consume_work(cost::value + estimate_match_cost(external->name, folded));
      if (can_match_affixes(fold_case(external->name), prefix, suffix)) owners.push_back(external);
    }
  }
  return owners;
}

std::vector<Offer> OfferIndex::find_offers(const Demand& demand) {
  auto offers = transform_to_vector(
      demand.labels, [&](const auto& label) { return find_offer(label.value, demand.force_name_labels); });
  const auto has_parameters = [](const Offer& offer) {
    return offer.external != nullptr && !offer.external->parameters.empty();
  };
  const auto owner = std::ranges::find_if(offers, has_parameters);
  bool has_unknown_provider = false;
  for (std::size_t i = 0; i < offers.size() && owner == offers.end(); ++i)
    has_unknown_provider |=
        offers[i].expansion && offers[i].external == nullptr && is_unknown_provider_label(demand.labels[i].value);
  const std::vector<const External*> possible_owners = find_possible_owners(demand, offers);
  for (std::size_t i = 0; i < offers.size(); ++i) {
    Offer& offer = offers[i];
    const std::string& label = demand.labels[i].value;
    if (owner != offers.end() && &offer != &*owner) {
      budget_.consume_work(cost::value * owner->external->parameters.size());
      offer.is_parameter = offer.is_default || is_external_parameter(*owner->external, label);
    }
    if (offer.is_offered()) continue;
    const auto accepts_label = [&](const External* external) {
      budget_.consume_work(cost::value * external->parameters.size());
      return is_external_parameter(*external, label);
    };
    if ((has_unknown_provider && looks_like_setting(label)) || std::ranges::any_of(possible_owners, accepts_label))
      offer.expansion = {.outside = true};
  }
  return offers;
}

std::optional<std::string> OfferIndex::suggest_label(std::string_view input) {
  if (const auto node = fleet_.nodes.find_other_padding(input)) return fleet_.nodes.get_name(*node);
  if (!suggestions_) {
    std::vector<std::string_view> names = {"self-hosted", "linux", "windows", "macos", "arm64"};
    for (const Label& label : fleet_.labels) {
      if (!label.carriers.empty()) names.push_back(label.name);
    }
    for (const External& external : fleet_.externals) {
      if (get_glob_literal(external.name) == external.name) names.push_back(external.name);
    }
    for (const HostedLabel& hosted : get_hosted_labels()) {
      if (hosted.get_status(today_) == HostedStatus::Standard) names.push_back(hosted.name);
    }
    suggestions_.emplace(std::move(names));
  }
  return suggestions_->suggest_correction(input);
}

}  // namespace fleetc
