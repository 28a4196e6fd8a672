// Renders the outputs of a checked fleet and compares them with the existing files. Nothing here writes a file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/compilation.h"

namespace fleetc {

// Renders every output of a `resolved` fleet, in emit order. A partly generated file is read through the project's file
// system. Errors are added to the diagnostics, so test `ok()` afterwards.
std::vector<Output> render_outputs(Compilation& compilation);

struct ChangedOutput {
  const Output* output;
  std::optional<std::string> old_bytes;  // Absent if there is no such file.
};

// The outputs whose header, entries or comments differ from the files at their paths. Layout is ignored. Throws
// FileError.
std::vector<ChangedOutput> changed_outputs(const std::vector<Output>& outputs, const FileSystem& files);

// The effect of writing an output over the existing file. The strings are noun phrases that are safe to print, such as
// "gpu_[0-3] from label `a`".
struct Replacement {
  std::vector<std::string> lost;     // The manual edits that the write would undo. It is safe only if this is empty.
  std::vector<std::string> dropped;  // The other entries and comments that the write removes or changes.
  std::vector<std::string> added;    // The other entries and comments that the write adds.
  std::optional<Path> other_fleet;   // The entry file that the old header names, if that is another existing fleet.
  bool has_header = false;           // The old text has a header.
  bool has_same_content = false;     // The old text has no header and the same entries, and loses no comment.
  bool has_previous = false;         // The old text was compared with `previous_bytes`.
  std::size_t edit_count = 0;        // The number of differences that this comparison found.
};

// `old_bytes` are those of a file that differs from `output`. `previous_bytes` are what was last written to that file,
// and identify the manual edits. Without them, or if the file has no header of this fleet, every entry and comment that
// the fleet lacks is lost.
Replacement judge_replacement(const Output& output, std::string_view old_bytes, const Compilation& compilation,
                              std::optional<std::string_view> previous_bytes = std::nullopt);

// Reports the files that the fleet generated earlier and that still take effect, although no emit writes them.
void check_orphaned_outputs(const std::vector<Output>& outputs, Compilation& compilation);

// Reports orphaned, missing and stale outputs, as `fleetc check` does.
void check_outputs(Compilation& compilation);

}  // namespace fleetc
