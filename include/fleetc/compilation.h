// The result of one compilation.
#pragma once

#include <optional>
#include <vector>

#include "fleetc/compile_context.h"
#include "fleetc/fleet.h"
#include "fleetc/workflows.h"

namespace fleetc {

struct Compilation : CompileContext {
  using CompileContext::CompileContext;

  // After a language error it holds only the valid declarations, and no check has run.
  Fleet fleet;
  // No language error occurred and no limit was exceeded: `fleet` is complete, though checks may have reported errors.
  bool resolved = false;
  // Absent unless workflows were audited.
  std::optional<AuditedWorkflows> workflows;
  // The demand of each config that a format's audit has read.
  std::vector<Demand> audited_configs;

  bool ok() const { return !diagnostics.has_errors(); }
};

}  // namespace fleetc
