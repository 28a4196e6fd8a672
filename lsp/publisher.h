// Synchronizes the editor's diagnostics with those of the workspace.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lsp/locator.h"

namespace fleetc::lsp {

Json make_lsp_diagnostic(const Diagnostic& diagnostic, Span display_span, Locator& locator);

class Publisher {
 public:
  // The parameters of a `publishDiagnostics` for each file whose diagnostics have changed, and for each URI in
  // `edited`.
  std::vector<Json> collect_updates(const Workspace& workspace, const std::set<std::string>& edited);

 private:
  std::map<std::string, Json> published_;
};

}  // namespace fleetc::lsp
