// The step outputs that are statically exact: those of scripts that only write literals, variables and checked-in files
// to `$GITHUB_OUTPUT`. The outputs of every other step are absent, and so unknown.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/workflows/syntax/workflow.h"
#include "fleetc/file_system.h"

namespace fleetc::github {

// A part of a shell word.
struct Fragment {
  Expression value;                  // `Opaque` if it is unknown.
  std::string special_characters{};  // If `value` contains one, the shell may not pass it on verbatim.
  bool is_from_file = false;

  bool is_literal() const {
    return value.kind == Expression::Kind::Text && value.text.find_first_of(special_characters) == std::string::npos;
  }
};
using Fragments = std::vector<Fragment>;

struct StepOutput {
  Fragments fragments;
  std::string delimiter = {};  // Of `NAME<<DELIMITER`. Empty for `NAME=VALUE`.
  bool uses_default_shell = false;
};

// Keyed by step id, then by output name.
using StepOutputs = ByName<ByName<StepOutput>>;

// Returns the content of the file at a path relative to the repository's root, or null. It must outlive the outputs.
using FileLoader = std::function<const Located<std::string>*(const Path&)>;

// Reports nothing: a step that is invalid or too large has unknown outputs.
std::map<const WorkflowJob*, StepOutputs> read_step_outputs(const Workflow& workflow, const FileLoader& load_file,
                                                            Budget& audit_budget);

}  // namespace fleetc::github
