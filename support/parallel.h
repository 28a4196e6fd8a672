// Parallel execution, for audits that parse many independent YAML files.
#pragma once

#include <cstddef>
#include <functional>

#include "fleetc/context.h"

namespace fleetc {

// Calls `task` for each index below `count`, on several threads. Each call has its own diagnostics, which are merged
// into `context` in index order. All work is charged to `context.budget`. Rethrows exceptions from `task`.
void for_each_in_parallel(std::size_t count, Context& context,
                          const std::function<void(std::size_t index, Diagnostics&, Budget&)>& task);

}  // namespace fleetc
