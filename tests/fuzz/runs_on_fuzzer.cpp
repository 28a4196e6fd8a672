#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "fleetc/compile.h"
#include "fleetc/routing.h"
#include "support/text.h"

// The first line holds a job's labels, with `;` between them and `~` for unknown text. The rest is the config.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fleetc;
  const std::string input(data, data + size);
  std::string_view config = input;
  std::string labels(take_line(config));
  std::ranges::replace(labels, '~', unknown_placeholder);
  const auto files = std::make_shared<MemoryFiles>();
  files->set_file("/project/.github/runs-on.yml", std::string(config));
  Compilation compilation = compile_text("read runs-on", {.files = files}, "/project/main.fleet");
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (!diagnostic.span.is_known() ||
        diagnostic.span.end > compilation.sources[diagnostic.span.file].get_text().size())
      std::abort();
  }
  if (!compilation.resolved) return 0;

  Demand demand;
  demand.labels.push_back({"runs-on", {}});
  for (const std::string_view label : split_text(labels, ';')) demand.labels.push_back({std::string(label), {}});
  compilation.run_within_limits({compilation.fleet_files.front(), 0, 0}, [&] {
    Router router(compilation.fleet, compilation.budget);
    const Route& route = router.route_demand(demand);
    // A query is either rejected at one of its labels, or may match a runner.
    if (route.rejection.has_value() != (route.non_fleet_match == NonFleetMatch::None)) std::abort();
    if (route.rejection && route.rejection->label_index >= demand.labels.size()) std::abort();
  });
  return 0;
}
