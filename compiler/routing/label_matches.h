// Finds the offer for each label of a demand. The router then looks for one runner that has all the labels.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/routing/external_labels.h"
#include "fleetc/routing.h"
#include "support/name_index.h"

namespace fleetc {

// `fleet` and `budget` must outlive the index, which must outlive its offers.
class OfferIndex {
 public:
  OfferIndex(const Fleet& fleet, Budget& budget, std::optional<Date> today);

  Offer find_offer(std::string_view label, bool force_name_labels);
  // Returns one offer for each label of `demand`. A label may also be a parameter of another.
  std::vector<Offer> find_offers(const Demand& demand);
  std::optional<std::string> suggest_label(std::string_view input);

 private:
  // The fleet's labels that one requested label matches.
  struct Spellings {
    std::vector<LabelId> labels;
    std::vector<ClassId> merged_carriers;  // Filled only where there are several labels.
  };

  void merge_carriers(Spellings& spellings);
  void add_spellings(const Spellings& spellings, Offer& offer) const;
  Offer find_placeholder_offer(std::string_view label, bool force_name_labels);
  const Spellings& find_expansions(const std::string& pattern);
  bool may_name_node(std::string_view prefix, std::string_view suffix, bool force_name_labels);
  bool may_be_non_fleet(const std::string& pattern, std::string_view prefix, std::string_view suffix);
  std::vector<const External*> find_possible_owners(const Demand& demand, std::span<const Offer> offers);
  bool is_unknown_provider_label(std::string_view label);

  const Fleet& fleet_;
  Budget& budget_;
  std::optional<Date> today_;
  ExternalLabels externals_;
  bool has_name_labels_ = false;
  std::vector<ClassId> with_unknown_labels_;
  std::unordered_map<std::string, Spellings> labels_;      // By the label in lower case.
  std::unordered_map<std::string, Spellings> expansions_;  // By the pattern that they match.
  std::vector<const External*> external_patterns_;         // The externals that have a wildcard.
  std::vector<const External*> with_parameters_;
  std::vector<std::string> non_fleet_labels_;  // The other externals and the hosted labels, in lower case.
  std::optional<NameIndex> non_fleet_index_;
  std::optional<NameIndex> folded_names_;
  std::optional<NameIndex> suggestions_;
};

// Whether `label` has the prefix of a RunsOn query, which only a fleet with `read runs-on` can check.
bool is_runs_on_query(std::string_view label);

}  // namespace fleetc
