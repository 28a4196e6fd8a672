#include "compiler/checks/shared_messages.h"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <set>

#include "compiler/model/reservations.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {

std::string format_waiver_help(std::string_view remedy, Code code, std::string_view subject) {
  return fmt::format("{}, or accept it with `allow {} {{ subjects = [{}], reason = \"...\" }}`", remedy,
                     info(code).name, write_text(subject));
}

std::string format_unknown_fact(std::string_view fact, std::string_view pools) {
  if (fact == "`repository`") return fmt::format("its `repository` is unknown, and not all are served by {}", pools);
  return fmt::format("the {} of {} {} unknown", fact, pools,
                     fact == "`labels`" || fact == "`repositories`" ? "are" : "is");
}

void add_out_of_service_notes(const Fleet& fleet, std::span<const ClassId> runners, Diagnostic& diagnostic) {
  constexpr std::size_t max_notes = 4;
  std::map<DrainId, std::vector<ClassId>> by_drain;
  std::vector<ClassId> empty;
  std::set<PoolId> unreserved;
  for (const ClassId id : runners) {
    const RunnerClass& each = fleet.classes[id];
    if (each.is_outside_reservation) unreserved.insert(each.pool);
    if (!each.is_configured()) (each.drain ? by_drain[*each.drain] : empty).push_back(id);
  }
  std::size_t notes = 0;
  for (const auto& [id, drained] : by_drain) {
    if (++notes > max_notes) {
      diagnostic.add_note("and " + format_count(static_cast<Count>(by_drain.size() - max_notes), "more drain"));
      break;
    }
    const Drain& drain = fleet.drains[id];
    const NodeSet nodes = fleet.collect_nodes(drained);
    const std::string target = drain.pool ? "pool " + quote_code(drain.name) : fleet.nodes.describe_nodes(nodes);
    diagnostic.add_note(
        fmt::format("{} {} drained: {}", target, drain.pool || count_nodes(nodes) == 1 ? "is" : "are", drain.reason),
        drain.location.span);
  }
  for (const PoolId id : unreserved | std::views::take(max_notes)) {
    const Pool& pool = fleet.pools[id];
    diagnostic.add_note(fmt::format("pool {} is {}", quote_code(pool.name), describe_reservation(pool)),
                        (pool.expires ? pool.expires : pool.starts)->location.span);
  }
  if (unreserved.size() > max_notes)
    diagnostic.add_note("and " + format_count(static_cast<Count>(unreserved.size() - max_notes), "more reservation"));
  if (!empty.empty())
    diagnostic.add_note("there are no runners in " + fleet.describe_runners(empty),
                        fleet.get_pool(empty.front()).location.span);
}

}  // namespace fleetc
