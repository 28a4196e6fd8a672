// A wildcard in a `read` may match a file that the same fleet generates.
#pragma once

#include "compiler/plugin/generated_header.h"
#include "fleetc/project.h"
#include "fleetc/source.h"

namespace fleetc {

// Returns whether the generated header of `file` names the entry file of `project`.
inline bool is_own_output(const SourceFile& file, const Project& project) {
  const std::optional<std::string_view> source = find_header_source(file.get_text());
  return source && (Path(file.get_path()).parent_path() / *source).lexically_normal() == project.get_entry();
}

}  // namespace fleetc
