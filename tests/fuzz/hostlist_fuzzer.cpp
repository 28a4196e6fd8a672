// A parsed hostlist must fold into hostlists with the same nodes, and the node table must find each node.
#include <cstdint>
#include <cstdlib>

#include "fleetc/nodes.h"

namespace fleetc {
namespace {

std::vector<std::string> expand_names(const Hostlist& runs) {
  std::vector<std::string> names;
  for (const NameRun& run : runs) for_each_name(run, [&names](std::string_view name) { names.emplace_back(name); });
  return names;
}

void check_hostlist(std::string_view text) {
  Budget budget;
  budget.consume_work(limits::work - 200'000);
  const auto runs = parse_hostlist(text, budget);
  if (!runs || count_names(*runs) > 2000) return;
  const std::vector<std::string> names = expand_names(*runs);

  Hostlist round_trip;
  for (const std::string& folded : fold_hostlists(*runs)) {
    const auto reparsed = parse_hostlist(folded, budget);
    for (const NameRun& run : reparsed.value()) round_trip.push_back(run);
  }
  if (expand_names(round_trip) != names) std::abort();

  NodeTable table;
  for (const NameRun& run : *runs) table.add_run(run, {});
  const bool reports_duplicate = !table.build_index().empty();
  bool has_duplicate = false;
  for (NodeId node; node.index < names.size(); ++node.index) {
    const NodeId found = table.find_node(names[node.index]).value();
    if (table.get_name(found) != names[node.index]) std::abort();
    has_duplicate |= found != node;
  }
  if (reports_duplicate != has_duplicate) std::abort();
}

}  // namespace
}  // namespace fleetc

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fleetc::check_hostlist({reinterpret_cast<const char*>(data), size});
  } catch (const fleetc::LimitExceeded&) {
    return 0;
  }
  return 0;
}
