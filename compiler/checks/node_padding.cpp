#include <fmt/format.h>

#include <map>

#include "compiler/checks/labels.h"
#include "compiler/checks/shared_messages.h"
#include "support/text.h"

namespace fleetc {

// Padding is consistent if all numbers with leading zeros have the same width and no other number is shorter.
void check_node_padding(const Fleet& fleet, Diagnostics& diagnostics) {
  using Run = NodeTable::Run;
  std::map<std::uint32_t, const Run*> first_padded;
  for (const Run& run : fleet.nodes.get_runs()) {
    if (run.names.is_padded()) first_padded.try_emplace(run.stem, &run);
  }
  for (const Run& run : fleet.nodes.get_runs()) {
    const auto padded = first_padded.find(run.stem);
    if (padded == first_padded.end() || run.names.digits == 0) continue;
    const Run& reference = *padded->second;
    if (run.names.is_padded() ? run.names.digits == reference.names.digits : run.names.digits >= reference.names.digits)
      continue;
    const std::string name = run.names.get_name();
    const std::string_view base = !name.contains('_') ? run.names.prefix : get_base_name(name);
    diagnostics
        .add_diagnostic(
            Code::NodePadding, run.location, base,
            fmt::format("{} is padded differently from {}", quote_code(name), quote_code(reference.names.get_name())))
        .add_note("that one is declared here", reference.location.span)
        .set_help(format_waiver_help("write the names as they are registered", Code::NodePadding, base));
    first_padded.erase(padded);
  }
}

}  // namespace fleetc
