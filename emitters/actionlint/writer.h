// An actionlint config with the fleet's labels. Only `self-hosted-runner.labels` changes; every other byte is kept.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/plugin/output_content.h"
#include "emitters/actionlint/label_list.h"
#include "fleetc/compile_context.h"

namespace fleetc {

// Reads the existing config through the project. The result must not be written if an error was reported.
std::string render_actionlint(const LabelList& labels, const Emit& emit, const Fleet& fleet, std::string_view header,
                              CompileContext& context);

// The labels of `file` and their comments. With `includes_settings`, the rest of the config too.
std::optional<OutputContent> read_actionlint_content(FileId file, bool includes_settings, Context& context);

}  // namespace fleetc
