// Decides which pools serve the repository of a demand.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fleetc/routing.h"

namespace fleetc {

// Finds the runners that may serve a repository without testing every pool.
class RepositoryIndex {
 public:
  explicit RepositoryIndex(const Fleet& fleet);

  // Returns the sorted classes, or nothing unless there are fewer than `limit`.
  std::optional<std::vector<ClassId>> find_candidates(std::string_view repository, std::size_t limit) const;

 private:
  std::vector<ClassId> wildcard_classes_;
  std::unordered_map<std::string, std::vector<ClassId>> classes_by_name_;
};

// A demand without a repository may come from any repository that its matches serve. A match is certain only if its
// pool serves all of those, so the capacities of pools for different repositories are never summed.
void mark_ambiguous_matches(const Fleet& fleet, Route& route, Budget& budget);

}  // namespace fleetc
