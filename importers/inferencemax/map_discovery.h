// Finds runner maps, master configs and launch scripts for `init`.
#pragma once

#include "compiler/plugin/repository_scan.h"

namespace fleetc {

// Whether a value of `label` has InferenceMAX's form `BASE_NUMBER`.
bool lists_numbered_runner(const YamlEntry& label);

// Adds each runner map to `survey.files` with `reader`, and declares one audit for each directory of master configs.
void discover_runner_maps(RepositoryScan& survey, const Reader& reader);

}  // namespace fleetc
