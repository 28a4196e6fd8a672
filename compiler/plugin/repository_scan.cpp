#include "compiler/plugin/repository_scan.h"

#include <algorithm>
#include <array>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Skips hidden directories except `.github`, and `node_modules`.
std::vector<Path> list_files_recursively(const FileSystem& files, const Path& directory) {
  std::vector<Path> found;
  for (std::vector<Path> directories = {directory}; !directories.empty();) {
    const Path next = std::move(directories.back());
    directories.pop_back();
    for (const std::string& name : files.list_directory(next)) {
      if ((name.starts_with('.') && name != ".github") || name == "node_modules") continue;
      (files.get_kind(next / name) == FileKind::Directory ? directories : found).push_back(next / name);
    }
  }
  return found;
}

}  // namespace

RepositoryScan::RepositoryScan(const Project& project, Path directory,
                               const std::optional<std::vector<Path>>& repository_files)
    : project_(&project),
      directory_(std::move(directory)),
      repository_files_(repository_files ? *repository_files
                                         : list_files_recursively(project.get_files(), directory_)) {}

bool is_sample_path(const Path& relative_path) {
  constexpr auto names = std::to_array<std::string_view>({"doc", "docs", "example", "examples", "fixtures", "sample",
                                                          "samples", "testdata", "tests", "third_party", "vendor"});
  return std::ranges::any_of(relative_path,
                             [&](const Path& name) { return std::ranges::contains(names, fold_case(name.native())); });
}

std::set<Path> RepositoryScan::find_directories(std::initializer_list<std::string_view> file_names) const {
  std::set<Path> directories;
  for (const Path& file : repository_files_) {
    if (!std::ranges::contains(file_names, file.filename().native()) || !is_within_directory(file, directory_))
      continue;
    const Path relative_path = file.lexically_relative(directory_);
    if (!is_sample_path(relative_path)) directories.insert(relative_path.parent_path());
  }
  return directories;
}

std::vector<std::string> RepositoryScan::find_files(const Path& relative_path,
                                                    std::initializer_list<std::string_view> patterns) const {
  std::vector<std::string> paths;
  for (const std::string& name :
       project_->get_files().list_directory(project_->get_files().get_real_path(directory_ / relative_path))) {
    const auto matches_name = [&](std::string_view pattern) { return matches_pattern(pattern, name); };
    if (!name.starts_with('.') && std::ranges::any_of(patterns, matches_name))
      paths.push_back(format_path(relative_path / name));
  }
  return paths;
}

}  // namespace fleetc
