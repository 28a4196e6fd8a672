// The content of an actionlint config: the labels that workflows may request.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fleetc/build_config.h"
#include "fleetc/compile_context.h"
#include "fleetc/context.h"
#include "fleetc/fleet.h"
#include "fleetc/routing.h"
#include "fleetc/workflows.h"

namespace fleetc {

struct LabelList {
  struct Entry {
    std::string pattern;  // In actionlint's glob syntax, so a label's own `*` is escaped.
    std::string comment;  // Raw text; may be empty.
  };

  std::vector<Entry> entries;  // The patterns are unique.
};

LabelList plan_label_list(const Fleet& fleet, const Emit& emit, std::span<const std::string> extra_patterns,
                          Context& context);

// Finds the valid labels that workflows request, but that actionlint would reject with the emitted config.
void check_unlisted_labels(const Emit& emit, const LabelList& list, const AuditedWorkflows& workflows, Router& router,
                           CompileContext& context);

}  // namespace fleetc
