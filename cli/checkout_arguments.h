// `--checkout`, `--checkouts` and `--repository`, which `check`, `diff`, `init` and `uses` share.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "fleetc/compile.h"
#include "platform/progress.h"

namespace fleetc {

struct CheckoutArguments {
  std::vector<std::string> checkout_specs;      // `OWNER/NAME=PATH`
  std::vector<std::string> parent_directories;  // Directories that hold `OWNER/NAME`.
  std::string repository;

  void add_arguments(std::vector<Argument>& arguments);
  // Sets `options.checkouts` and `options.repository` for the fleet at `entry`. `progress` must outlive the compiler
  // run. Throws UsageError or FileError.
  void apply_to_options(CompileOptions& options, const Path& entry, ProgressLine& progress) const;
  // Compiles with these checkouts, and shows a progress line meanwhile.
  Compilation compile_fleet(const Path& entry, CompileOptions options) const;
};

}  // namespace fleetc
