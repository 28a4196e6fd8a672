// Generates a repository's initial fleet from its existing files.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/plugin/format.h"
#include "fleetc/compile_context.h"
#include "fleetc/context.h"
#include "fleetc/project.h"
#include "fleetc/quantities.h"

namespace fleetc {

struct InitRequest {
  std::shared_ptr<const FormatRegistry> formats;
  std::optional<FileId> runner_list;
  // The files that git does not ignore. If absent, the project's directories are searched.
  std::optional<std::vector<Path>> files;
  CompileOptions options;  // The date and the checkouts of the trial compilations.
};

struct InitialFleet {
  std::string text;
  std::vector<std::string> contents;  // Such as "3 pools from configs/runners.yaml". A starter has none.
  std::vector<std::string> unknowns;  // What the files did not determine, such as "the labels of 3 workflow jobs".
};

// Scans the directory of the entry file, which need not exist. If that has no inputs, scans the project root, unless it
// has its own fleet. Warns about what it cannot determine. Returns `nullopt` after it reports an error.
std::optional<InitialFleet> generate_initial_fleet(const Project& project, const InitRequest& request,
                                                   Context& context);

}  // namespace fleetc
