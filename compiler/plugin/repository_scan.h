// The repository that `init` scans. Each format searches it for its files, and proposes initial declarations.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/plugin/fleet_text.h"
#include "compiler/plugin/reader.h"
#include "fleetc/project.h"

namespace fleetc {

// Path arguments are relative to `directory`. Returned path strings are relative to the new fleet file.
class RepositoryScan {
 public:
  // `repository_files` is absent outside git, where every file below `directory` counts.
  RepositoryScan(const Project& project, Path directory, const std::optional<std::vector<Path>>& repository_files);

  const Project& get_project() const { return *project_; }
  // Absolute paths. They can include files outside `directory`.
  const std::vector<Path>& get_repository_files() const { return repository_files_; }
  const Path& get_directory() const { return directory_; }
  std::string format_path(const Path& relative_path) const { return project_->format_path(directory_ / relative_path); }
  // Returns the files in the directory `get_relative_path` whose names match any of `patterns`, in byte order.
  std::vector<std::string> find_files(const Path& relative_path,
                                      std::initializer_list<std::string_view> patterns) const;
  // The directories at any depth, relative to `directory`, that contain one of `file_names`. Skips sample directories.
  std::set<Path> find_directories(std::initializer_list<std::string_view> file_names) const;

  struct File {
    std::string path;
    const Reader* reader = nullptr;
    std::string skip_reason =
        {};  // If not empty, the file is not imported, and this is reported as a warning with `help`.
    std::string help = {};
  };
  std::vector<File> files;  // To import.
  FleetText audits;
  // Each declares an `emit`. They are called if the fleet has no imported file to regenerate.
  using EmitWriter = std::function<void(const ImportedFleet&, FleetText&, Context&)>;
  std::vector<EmitWriter> default_emits;

 private:
  const Project* project_;
  Path directory_;
  std::vector<Path> repository_files_;
};

// Whether a component of `get_relative_path` is a directory such as `examples` or `tests`, whose files define no
// runners.
bool is_sample_path(const Path& relative_path);

}  // namespace fleetc
