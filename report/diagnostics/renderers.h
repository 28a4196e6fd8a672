// Diagnostics as text for people, and in the formats that tools read. Paths are shown relative to `base`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fleetc/context.h"
#include "fleetc/file_system.h"
#include "fleetc/workflows.h"
#include "report/document.h"
#include "support/display_path.h"

namespace fleetc {

// Caches each file's display path, since many diagnostics refer to the same few files.
class DisplayPaths {
 public:
  DisplayPaths(const Sources& sources, Path base)
      : sources_(sources), base_(std::move(base)), paths_(sources.get_ids().size()) {}

  const std::string& operator[](FileId file) {
    if (paths_[file].empty()) paths_[file] = format_relative_path(sources_[file].get_path(), base_);
    return paths_[file];
  }

 private:
  const Sources& sources_;
  Path base_;
  Table<std::string, SourceFile> paths_;
};

// Moves each diagnostic that stands in another repository to the fleet's own line that brought that repository in. Its
// message then starts with where it really is. Annotations and SARIF can only point into the checked repository.
void localize_spans(Context& context);

// "acme/app", or "acme/app at release/1.2".
std::string format_repository(const Diagnostic& diagnostic);

// Percent-encodes all but letters, digits and `unreserved`.
std::string encode_uri(std::string_view text, std::string_view unreserved = "/-._~");
// The message, details and help, with each note that the caller does not show as a link.
std::string render_plain_message(const Diagnostic& diagnostic, const std::function<bool(Span)>& is_linked);

// A diagnostic, and the later ones that the text format shows only as its additional locations.
struct FoldedDiagnostic {
  const Diagnostic* diagnostic;
  std::vector<const Diagnostic*> repeats;
};
std::vector<FoldedDiagnostic> fold_repeats(const Diagnostics& diagnostics);

std::string render_text(const Context& context, const Path& base, const Painter& paint, bool with_notes);
// Includes the coverage of `workflows`, unless it is null.
std::string render_json(const Context& context, const Path& base, const AuditedWorkflows* workflows);
std::string render_github(const Context& context, const Path& base, bool with_notes);
std::string render_sarif(const Context& context, const Path& base);

}  // namespace fleetc
