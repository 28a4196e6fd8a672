// The bytes of a YAML output, made from the file that is already at its path.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/output/yaml/data.h"
#include "compiler/output/yaml/style.h"
#include "compiler/plugin/yaml_ownership.h"
#include "fleetc/compile_context.h"

namespace fleetc {

struct YamlOutput {
  const Fleet& fleet;
  YamlData data;
  OwnedPath owned_path;
  std::string_view header;
  YamlStyle default_style;  // For what the existing file has no example of.
};

// For an output whose `owned_path` is empty. If the existing file cannot be edited, the result is a new text.
std::string render_whole_yaml(const YamlOutput& output, const Emit& emit, CompileContext& context);

// Loads the file of a partly owned output. A missing file is an empty text. A merge conflict within the owned part is
// resolved to its first side. Returns nothing after it reports an error.
std::optional<FileId> load_partial_yaml(const YamlOutput& output, const Emit& emit, CompileContext& context);

// Edits the owned part of `file`, from which `document` was parsed. Reports an error, and returns an empty string, if
// that would change the user's data.
std::string render_partial_yaml(const YamlOutput& output, FileId file, const YamlDocument& document, const Emit& emit,
                                CompileContext& context);

}  // namespace fleetc
