// Interprets the subset of bash and POSIX sh whose effect is known without running it.
#pragma once

#include <optional>

#include "compiler/workflows/evaluation/step_outputs.h"

namespace fleetc::github {

struct ScriptEnvironment {
  // Returns the value of an environment variable, or an unknown fragment.
  std::function<Fragment(std::string_view)> read_variable;
  FileLoader load_file;  // Its paths are relative to the script's working directory.
  bool is_bash = false;  // Otherwise `echo` may interpret backslashes.
};

// Parses a scalar with `${{ }}`. The fragment is unknown if it reads a context that only steps have.
Fragment parse_fragment(const Excerpt& scalar);

// Returns the outputs of `script`, or nullopt if it does anything else or exceeds `budget`.
std::optional<ByName<StepOutput>> interpret_script(const Excerpt& script, const ScriptEnvironment& environment,
                                                   Budget& budget);

}  // namespace fleetc::github
