// Utilities shared by all emitters.
#pragma once

#include <map>
#include <vector>

#include <string_view>

#include "fleetc/outputs.h"

namespace fleetc {

// The directory to which the path in the header is relative.
Path get_output_directory(const Emit& emit);

Table<bool, Pool> get_included_pools(const Fleet& fleet, const Emit& emit, Budget& budget);
// Returns the classes of `emit.pools` for each label that they carry, ascending. The cost is linear in those pools, so
// a fleet with one emit per pool does not take time proportional to pools times labels.
std::map<LabelId, std::vector<ClassId>> get_included_carriers(const Fleet& fleet, const Emit& emit, Budget& budget);

// Reports a diagnostic whose subject is the output's path, at the emit that writes it.
Diagnostic& report_on_output(Code code, const Output& output, std::string_view predicate, Compilation& compilation);

}  // namespace fleetc
