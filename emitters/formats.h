// The formats that fleetc writes. Each function returns `format` with the members for its output set.
#pragma once

#include "compiler/plugin/format.h"

namespace fleetc {

Format add_actionlint_emitter(Format format);
// The Helm values of one scale set for each autoscaled pool.
Format add_arc_emitter(Format format);
Format add_inferencemax_emitter(Format format);
// The resolved fleet as JSON, for other tools.
Format add_json_emitter(Format format);
// TorchX's named resources, as a Python module.
Format add_torchx_emitter(Format format);

}  // namespace fleetc
