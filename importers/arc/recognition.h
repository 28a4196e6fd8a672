// Distinguishes ARC's files from the other YAML files in a repository, for `init` and `import`.
#pragma once

#include "compiler/plugin/reader.h"

namespace fleetc::arc {

// Also true for a file that only modifies runners, such as an autoscaler, and for an ARC file that is invalid YAML.
bool is_arc_file(const CandidateFile& sample);

}  // namespace fleetc::arc
