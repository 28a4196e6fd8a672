// The resource requirements in InferenceMAX's master configs, for every schema version.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/diagnostics.h"
#include "fleetc/quantities.h"

namespace fleetc {

inline constexpr std::string_view utilization_help =
    "write, for example, `dram-utilization: 0.8` beside `search-space`";

// One item of a `search-space`. Each is a job of its own.
struct MasterRow {
  bool multi_node = false;
  Located<Count> gpus;                                   // Exact on one machine; a lower bound on several.
  Count stated_hosts = 0;                                // From `num-nodes`, or `PREFILL_NODES` plus `DECODE_NODES`.
  std::optional<Located<Count>> offloading_worker_gpus;  // Of one prefill worker, if it offloads to DRAM.
  Span dram_span;                                        // Of `kv-offloading: dram`; unknown without it.
  bool lacks_utilization = false;  // It offloads in a schema that may require `dram-utilization`, and has none.
};

struct MasterConfig {
  Located<std::string> name;
  Located<std::string> runner;
  std::string cluster_scenario;  // A scenario that requires a `cluster:` runner, or empty.
  std::vector<MasterRow> rows;
};

// Reports `config-invalid` and omits invalid entries. Thread-safe under the same conditions as `read_yaml`.
std::vector<MasterConfig> read_master_configs(const SourceFile& source, FileId file, Diagnostics& diagnostics,
                                              Budget& budget);

}  // namespace fleetc
