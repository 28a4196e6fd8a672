// Stops `build` from overwriting manual edits of its outputs. The `.fleetc` directory in `root`, a real path that
// contains all outputs, holds a copy of each as `build` last wrote it. It only lets `build` tell manual edits from
// changes of the fleet, so an I/O error there is no failure: it makes `build` refuse in more cases.
#pragma once

#include "compiler/output/output_comparison.h"
#include "fleetc/compile.h"

namespace fleetc {

// Reports each file whose manual edits would be lost, and returns the log of the build.
std::string review_changes(const std::vector<OutputComparison>& changes, const Path& root, bool force,
                           Compilation& compilation);

// Writes the copies that differ, with a `.gitignore` that ignores the whole directory.
void cache_outputs(std::span<const Output> outputs, const Path& root);

}  // namespace fleetc
