#include "compiler/checks/demand.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/patterns.h"
#include "support/text.h"

namespace fleetc {

Diagnostic& DemandSource::add_origin_notes(Diagnostic& diagnostic, std::size_t label_index) const {
  if (label_index >= origin_notes.size()) return diagnostic;
  for (const Note& note : origin_notes[label_index]) {
    if (!std::ranges::contains(diagnostic.notes, note.span, &Note::span)) diagnostic.notes.push_back(note);
  }
  return diagnostic;
}

DemandChecker::DemandChecker(Router& router, Context& context)
    : router_(router),
      context_(context),
      requested_(router.get_fleet().labels.size()),
      reached_(router.get_fleet().pools.size()) {}

DemandCheckResult DemandChecker::check_demand(const Demand& demand, const DemandSource& source) {
  const Route& route = router_.route_demand(demand);
  MatchGroups& groups = get_match_groups(demand, route);
  check_requested_labels(demand, source, route, router_, context_);
  if (route.has_unknown_label() || route.has_unknown_group) return {.route = route, .complete = true};
  return check_reached_runners(demand, source, route, groups, router_, context_);
}

void DemandChecker::check_labels(const Demand& demand, const DemandSource& source) {
  const Route& route = router_.route_demand(demand);
  get_match_groups(demand, route);
  check_requested_labels(demand, source, route, router_, context_);
}

MatchGroups& DemandChecker::get_match_groups(const Demand& demand, const Route& route) {
  const Fleet& fleet = router_.get_fleet();
  if (!demand.repository.empty()) repositories_.insert(fold_case(demand.repository));
  const auto [groups, is_new] = matches_.try_emplace(&route, fleet, route, context_.budget);
  if (!is_new) return groups->second;
  for (const Offer& offer : route.offers) {
    context_.budget.consume_work(offer.spellings.size() * cost::step);
    for (const LabelId id : offer.spellings) requested_[id] = true;
  }
  for (const auto* matches : {&route.serving, &route.out_of_service}) {
    for (const Match& match : *matches) reached_[fleet.classes[match.runners].pool] = true;
  }
  return groups->second;
}

bool DemandChecker::has_seen_repository(const std::string& pattern) const {
  const std::string folded = fold_case(pattern);
  if (!has_wildcard(folded)) return repositories_.contains(folded);
  context_.budget.consume_work(repositories_.size() * cost::match);
  return std::ranges::any_of(repositories_, [&](const std::string& name) { return matches_pattern(folded, name); });
}

bool DemandChecker::may_be_requested(LabelId id) const {
  const Fleet& fleet = router_.get_fleet();
  const Label& label = fleet.labels[id];
  const auto is_seen = [this](const std::string& pattern) { return has_seen_repository(pattern); };
  const auto may_receive_jobs = [&](ClassId runners) {
    // If jobs reach a pool by other labels, a diagnostic on this label would wrongly suggest that the pool is unused.
    return reached_[fleet.classes[runners].pool] || !std::ranges::all_of(fleet.get_pool(runners).repositories, is_seen);
  };
  return requested_[id] || std::ranges::any_of(label.carriers, may_receive_jobs);
}

void DemandChecker::report_unused_labels() {
  if (has_unknown_demand_) return;
  const Fleet& fleet = router_.get_fleet();
  for (const LabelId id : fleet.labels.get_ids()) {
    const Label& label = fleet.labels[id];
    if (label.carriers.empty() || may_be_requested(id)) continue;
    context_.diagnostics.add_diagnostic(Code::LabelUnused, label.location, label.name,
                                        fmt::format("nothing asks for {}", quote_code(label.name)));
  }
}

}  // namespace fleetc
