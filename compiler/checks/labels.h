// Checks on the fleet's labels that do not depend on any demand.
#pragma once

#include "fleetc/compile_context.h"
#include "fleetc/routing.h"
#include "fleetc/workflows.h"

namespace fleetc {

// `label-invalid`, `label-case`, `label-reserved`, `label-outside` and `label-drained`.
void check_labels(Router& router, Context& context);
// `label-misleading`.
void check_label_claims(const Fleet& fleet, Context& context);
// `fleet-empty`.
void check_not_empty(const Fleet& fleet, const std::optional<AuditedWorkflows>& workflows, CompileContext& context);
// `node-padding`.
void check_node_padding(const Fleet& fleet, Diagnostics& diagnostics);

}  // namespace fleetc
