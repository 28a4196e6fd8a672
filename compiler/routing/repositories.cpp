#include "compiler/routing/repositories.h"

#include <algorithm>

#include "support/algorithms.h"
#include "support/patterns.h"
#include "support/text.h"

namespace fleetc {

bool serves_repository(const Pool& pool, std::string_view repository) {
  return pool.repositories.empty() || std::ranges::any_of(pool.repositories, [repository](const std::string& pattern) {
           return matches_pattern(fold_case(pattern), fold_case(repository));
         });
}

RepositoryIndex::RepositoryIndex(const Fleet& fleet) {
  for (const ClassId runners : fleet.classes.get_ids()) {
    const std::vector<std::string>& served = fleet.get_pool(runners).repositories;
    if (served.empty() || std::ranges::any_of(served, has_wildcard)) {
      wildcard_classes_.push_back(runners);
    } else {
      for (const std::string& name : served) classes_by_name_[fold_case(name)].push_back(runners);
    }
  }
}

std::optional<std::vector<ClassId>> RepositoryIndex::find_candidates(std::string_view repository,
                                                                     std::size_t limit) const {
  const auto exact = classes_by_name_.find(fold_case(repository));
  if (wildcard_classes_.size() + (exact == classes_by_name_.end() ? 0 : exact->second.size()) >= limit)
    return std::nullopt;
  std::vector<ClassId> runners = wildcard_classes_;
  if (exact != classes_by_name_.end()) runners.append_range(exact->second);
  sort_unique(runners);
  return runners;
}

void mark_ambiguous_matches(const Fleet& fleet, Route& route, Budget& budget) {
  std::vector<std::string> scopes;
  for (const Match& match : route.serving) {
    const std::vector<std::string>& served = fleet.get_pool(match.runners).repositories;
    if (served.empty()) scopes.emplace_back("*/*");
    for (const std::string& pattern : served) scopes.push_back(fold_case(pattern));
  }
  sort_unique(scopes);
  bool is_ambiguous = false;
  for (Match& match : route.serving) {
    const Pool& pool = fleet.get_pool(match.runners);
    const auto is_served = [&](const std::string& scope) {
      budget.consume_work(cost::match * pool.repositories.size());
      return serves_repository(pool, scope);
    };
    if (pool.repositories.empty() || std::ranges::all_of(scopes, is_served)) continue;
    is_ambiguous = true;
    if (match.is_certain()) match.unknown = "repository";
  }
  if (is_ambiguous) route.ambiguous_repositories = std::move(scopes);
}

}  // namespace fleetc
