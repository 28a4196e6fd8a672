// The structure that GitHub requires of a job and of an input, before it evaluates any expression.
#pragma once

#include "compiler/workflows/syntax/value_reader.h"

namespace fleetc::github {

// Each function reports its errors through `reader`. `runs-on` and the matrix are validated by their evaluation.
void check_job_id(const YamlNode& id, ValueReader& reader);
// `job` is a mapping with `runs-on`, or with `uses` if `is_call`.
void check_job_schema(const YamlNode& job, bool is_call, ValueReader& reader);
// `is_call` selects `workflow_call` instead of `workflow_dispatch`.
void check_input_schema(const YamlEntry& input, bool is_call, ValueReader& reader);

}  // namespace fleetc::github
