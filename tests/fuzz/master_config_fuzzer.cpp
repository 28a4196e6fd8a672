// Every parsed master config has a runner, positive sizes, and source locations inside the file.
#include <cstdlib>

#include "fleetc/context.h"
#include "importers/inferencemax/master_config.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fleetc;
  Context context;
  const FileId file = context.sources.add_file("/amd-master.yaml", std::string(data, data + size));
  const Span file_span = Span::from_offsets(file, 0, context.sources[file].get_text().size());
  std::vector<MasterConfig> configs;
  context.run_within_limits(file_span, [&] {
    configs = read_master_configs(context.sources[file], file, context.diagnostics, context.budget);
  });
  for (const MasterConfig& config : configs) {
    if (config.runner.value.empty() || !file_span.contains(config.runner.location.span)) std::abort();
    for (const MasterRow& row : config.rows) {
      if (row.gpus.value <= 0 || !file_span.contains(row.gpus.location.span)) std::abort();
      if (row.offloading_worker_gpus && (row.offloading_worker_gpus->value <= 0 || !row.dram_span.is_known()))
        std::abort();
    }
  }
  return 0;
}
