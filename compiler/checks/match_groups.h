// The runners that one route matches, grouped into those that are equivalent for every demand check. The groups are
// computed once per route, so the cost per demand does not depend on the number of pools.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/routing.h"

namespace fleetc {

// `fleet` must outlive this object.
class MatchGroups {
 public:
  struct Group {
    const Pool* pool;          // The first pool of the group, used as its representative.
    std::string_view unknown;  // See `Match::unknown`.
    std::vector<ClassId> runners;
  };
  // Ascending indices into `groups`.
  using Selection = std::vector<std::size_t>;

  MatchGroups(const Fleet& fleet, const Route& route, Budget& budget);

  // Returns text such as "pools `a` and `b`".
  const std::string& describe_pools(const Selection& selection);
  Span get_span(const Selection& selection) const { return groups[selection.front()].pool->location.span; }

  std::vector<Group> groups;
  // These four contain only the certain matches for which the property is known.
  std::map<Os, Selection> by_os;
  std::map<Arch, Selection> by_arch;
  Selection with_gpus;
  Selection without_gpus;
  // The certain matches, and those that depend on the repository if all matches have the same support.
  std::map<ContainerSupport, Selection> by_container_support;
  // The matches that depend on an unknown property of the runner.
  std::map<std::string_view, Selection> by_unknown_fact;
  bool has_certain_match = false;  // Some runner matches regardless of the unknown properties.

  // Results cached from earlier demands.
  std::set<std::string> met_requirements;
  std::optional<std::vector<Note>> unroutable_notes;

 private:
  const Fleet& fleet_;
  Budget& budget_;
  std::map<Selection, std::string> descriptions_;
};

}  // namespace fleetc
