#pragma once

#include <map>
#include <string>

#include "fleetc/diagnostics.h"
#include "fleetc/limits.h"
#include "fleetc/source.h"

namespace fleetc {

// A source that was read from a checkout, and not from the fleet's own project.
struct ForeignFile {
  std::string repository;
  std::string ref;     // Empty for a plain directory.
  Span referenced_at;  // The `repository` declaration or the call for which it was read.
};

// The state that all stages of one compilation share.
struct Context {
  Sources sources;
  Diagnostics diagnostics;
  Budget budget;
  std::map<FileId, ForeignFile> foreign_files;

  // Runs `stage`. If it exceeds a limit, reports an error (at `fallback` if it has no span) and returns false.
  template <class Stage>
  bool run_within_limits(Span fallback, Stage&& stage) {
    try {
      run_at_span(fallback, stage);
      return true;
    } catch (const LimitExceeded& limit) {
      diagnostics.report_limit(limit);
      return false;
    }
  }
};

}  // namespace fleetc
