#include "tests/support/fleets.h"

namespace fleetc {

Lines list_diagnostics(const Context& context, Severity min_severity) {
  Lines lines;
  for (const Diagnostic& diagnostic : context.diagnostics) {
    if (diagnostic.severity <= min_severity)
      lines.push_back(std::string(info(diagnostic.code).name) + " " + diagnostic.subject);
  }
  return lines;
}

Lines list_diagnostics(std::string fleet, Severity min_severity) {
  return list_diagnostics(compile_text(std::move(fleet)), min_severity);
}

}  // namespace fleetc
