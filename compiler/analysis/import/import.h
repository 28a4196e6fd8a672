// Converts other tools' files, in any supported format, to the source text of one fleet.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/plugin/fleet_text.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/imported_fleet.h"
#include "compiler/plugin/reader.h"
#include "compiler/plugin/repository_scan.h"

namespace fleetc {

using Formats = std::span<const Format* const>;

// Returns the first format whose reader recognizes `source`, or null. YAML syntax errors are added to `errors`.
const Format* recognize_format(const SourceFile& source, FileId file, Formats formats, Diagnostics& errors);

struct ImportInput {
  FileId file;
  std::string path;                // The `path` of an `emit` that regenerates the file.
  const Format* format = nullptr;  // If null, it is detected from the content.
};

struct ImportRequest {
  std::vector<ImportInput> inputs;
  Formats formats;
  ReadSettings settings = {};
  std::vector<std::string> requested_labels = {};  // See `ImportedFleet::requested_labels`.
  std::vector<std::string> read_labels = {};       // See `ImportedFleet::read_labels`.
  // Labels that a linter must accept although no job that can run requests them. Ignored if `inputs` list runners.
  std::span<const std::string> unreachable_labels = {};
  std::span<const RepositoryScan::EmitWriter> default_emits = {};  // Used if `inputs` is empty.
};

// Both texts are in the formatter's style, and may be empty.
struct GeneratedFleetSource {
  std::string supply = {};
  std::string emits = {};                      // They write back the files that fleetc can generate.
  std::string summary;                         // "3 pools, 40 runners and 5 labels"
  bool declares_runners = false;               // It has a pool, or its inputs list a label that GitHub does not define.
  std::vector<std::string> kept_entries = {};  // Entries of a linter's list that became no `external`.
};

// Paths in an input are resolved in `project`. Returns `nullopt` after it reports a fatal error.
std::optional<GeneratedFleetSource> import_fleet(ImportRequest request, const Project& project, Context& context);

// Formats an imported fleet as declarations.
// Writes the machines, pools, labels, node notes and externals of `imported`, which must be finalized.
void declare_supply(const ImportedFleet& imported, FleetText& text);

}  // namespace fleetc
