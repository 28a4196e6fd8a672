// The options of a compilation, and the state that its passes share.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fleetc/build_config.h"
#include "fleetc/context.h"
#include "fleetc/project.h"
#include "fleetc/references.h"

namespace fleetc {

// A file that the caller has read.
struct NamedText {
  std::string name;
  std::string bytes;
};

class FormatRegistry;
struct Format;
struct History;

struct CompileOptions {
  // Default: the disk for `compile_file`, and no files at all for `compile_text`.
  std::shared_ptr<const FileSystem> files;
  // Without it no `until` is overdue and reservation dates are ignored: the library reads no clock.
  std::optional<Date> today;
  bool run_audits = false;
  // GitHub's list of registered runners, to compare with the fleet.
  std::optional<NamedText> runner_list;
  // Recorded jobs. The fleet is checked to serve each of their label sets.
  std::shared_ptr<const History> history;
  bool record_references = false;
  // The other repositories that the workflow audit may read, and the `OWNER/NAME` of the fleet's own.
  std::shared_ptr<const Checkouts> checkouts;
  std::string repository;
  // Drains each `site:NAME`, `pool:PATTERN`, `node:HOSTLIST` or `quota:NAME` as well.
  std::vector<std::string> without;
  // Formats in addition to the built-in ones. They must outlive the compilation.
  std::vector<const Format*> more_formats;
};

// It excludes the model and the audit results: a pass receives those as const parameters, and returns what it produces.
struct CompileContext : Context {
  CompileContext(Project input_project, std::shared_ptr<const FormatRegistry> registry)
      : project(std::move(input_project)), formats(std::move(registry)) {}

  Project project;
  std::shared_ptr<const FormatRegistry> formats;
  CompileOptions options;
  // The front end sets the remaining members.
  BuildConfig build_config;
  // The ids in `sources` of the fleet files, entry file first.
  std::vector<FileId> fleet_files;
  References references;
};

}  // namespace fleetc
