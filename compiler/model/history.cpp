#include "compiler/model/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.h"

namespace fleetc {

std::string LabelSet::get_name() const {
  if (!labels.empty()) return fmt::to_string(fmt::join(labels, ", "));
  return group.empty() ? "no labels" : "group " + group;
}

std::uint64_t hash_runner_name(std::string_view name) { return std::hash<std::string>()(fold_case(name)); }

}  // namespace fleetc
