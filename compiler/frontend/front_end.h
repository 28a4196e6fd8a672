#pragma once

#include "compiler/frontend/skipped_source.h"
#include "compiler/frontend/value.h"
#include "compiler/plugin/format.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// State shared by loading, evaluation, binding and resolution.
struct FrontEnd {
  CompileContext& context;
  Arena arena = {};
  SkippedSource skipped = {};
  SkippedSource skipped_pool_fields = {};  // Pool fields with errors, which may have named nodes or labels.

  Diagnostic& report_diagnostic(Code code, const SourceLocation& location, std::string_view subject,
                                std::string message) {
    context.budget.consume_work(cost::declaration, location.span);
    return context.diagnostics.add_diagnostic(code, location, subject, std::move(message));
  }
  Path get_directory(FileId file) const { return Path(context.sources[file].get_path()).parent_path(); }
};

}  // namespace fleetc
