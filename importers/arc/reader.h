// Reads ARC's scale sets and legacy runners from Helm values, from the tools that pass values to Helm, and from
// manifests.
#pragma once

#include "compiler/plugin/reader.h"

namespace fleetc::arc {

const Reader& get_reader();

}  // namespace fleetc::arc
