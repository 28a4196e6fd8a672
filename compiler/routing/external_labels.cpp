#include "compiler/routing/external_labels.h"

#include <algorithm>

#include "fleetc/routing.h"
#include "support/text.h"

namespace fleetc {

bool matches_external(std::string_view glob, std::string_view label) {
  if (!has_placeholder(label)) return matches_glob(glob, label);
  // A label that is entirely unknown may expand to several labels, so no pattern is certain to match it.
  return label.find_first_not_of(unknown_placeholder) != std::string_view::npos && matches_all_expansions(glob, label);
}

bool is_external_parameter(const External& external, std::string_view label) {
  return std::ranges::any_of(external.parameters, [label](const std::string& glob) {
    return matches_external(glob, label) || matches_external(fold_case(glob), fold_case(label));
  });
}

ExternalLabels::ExternalLabels(std::span<const External> externals) {
  for (const External& external : externals) {
    const std::string prefix = fold_case(get_literal_prefix(external.name));
    prefix_lengths_.insert(prefix.size());
    by_prefix_[prefix].push_back(&external);
  }
}

const External* ExternalLabels::find(std::string_view label, Budget& budget) const {
  if (by_prefix_.empty()) return nullptr;
  const std::string folded = fold_case(label);
  const External* unconfirmed_match = nullptr;
  const External* folded_match = nullptr;
  for (const std::size_t length : prefix_lengths_) {
    if (length > label.size()) break;
    const auto candidates = by_prefix_.find(folded.substr(0, length));
    if (candidates == by_prefix_.end()) continue;
    for (const External* external : candidates->second) {
      budget.consume_work(cost::value + estimate_match_cost(external->name, label), external->location.span);
      if (matches_external(external->name, label)) {
        if (external->confirmed) return external;
        if (unconfirmed_match == nullptr) unconfirmed_match = external;
      }
      if (folded_match == nullptr && matches_external(fold_case(external->name), folded)) folded_match = external;
    }
  }
  return unconfirmed_match != nullptr ? unconfirmed_match : folded_match;
}

}  // namespace fleetc
