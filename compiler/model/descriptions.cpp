#include "compiler/model/descriptions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {

std::string describe_machines(const Fleet& fleet, const Pool& pool) {
  return format_list(
      transform_to_vector(pool.machines, [&](const Located<MachineId>& id) { return fleet.machines[id.value].name; }),
      "or");
}

std::string describe_market(const Pool& pool) {
  std::vector<std::string> parts;
  if (pool.market) parts.emplace_back(to_string(pool.market->value));
  if (pool.starts) parts.push_back("from " + to_string(pool.starts->value));
  if (pool.expires) parts.push_back("until " + to_string(pool.expires->value));
  return fmt::to_string(fmt::join(parts, " "));
}

std::string describe_tags(const Pool& pool) {
  const auto format_tag = [](const Tag& tag) { return tag.name + " = " + tag.value; };
  return fmt::to_string(fmt::join(transform_to_vector(pool.tags, format_tag), ", "));
}

}  // namespace fleetc
