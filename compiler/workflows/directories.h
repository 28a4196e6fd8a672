// The workflow directories that one audit reads: the fleet's own, and those of other repositories at some ref. Each
// file is read lazily and only once, however many repositories call it.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/workflows/evaluation/workflow_file.h"
#include "fleetc/compile_context.h"

namespace fleetc::github {

inline constexpr std::string_view default_workflow_directory = ".github/workflows";

class WorkflowDirectory {
 public:
  // `checkout` names the repository and the ref. If `checkout.files` is null, the directory is the fleet's own.
  WorkflowDirectory(const Checkout& checkout, const UnresolvedPath& path, CompileContext& context);
  WorkflowDirectory(const WorkflowDirectory&) = delete;
  WorkflowDirectory& operator=(const WorkflowDirectory&) = delete;

  const std::string& get_repository() const { return repository_; }
  // Empty for the fleet's own directory, and for a directory without git, which is used for every ref.
  const std::string& get_ref() const { return ref_; }
  bool is_own() const { return is_own_; }
  bool is_present() const { return exists_; }
  // Returns whether listing the directory failed with a reported error.
  bool has_failed() const { return has_failed_; }
  // Relative to the repository's root.
  Path get_relative_path() const { return path_.lexically_relative(project_.get_root()); }

  // Sorted by name. The files may not have been read yet.
  std::vector<WorkflowFile>& get_files() { return files_; }
  // Reads the file `name` for the call at `use_span`. Returns null if it does not exist.
  WorkflowFile* open_file(std::string_view name, Span use_span);
  void read_all_files(Span use_span);

  // Calls in another directory point into this one, so it must not be released.
  bool is_shared = false;

 private:
  void read_files(std::span<WorkflowFile> files, Span use_span);
  // Returns the file at `path` in the repository, or null if it is missing, too large or outside the repository.
  const Located<std::string>* load_step_input(const Path& path, Span use_span);

  CompileContext& context_;
  std::string repository_;
  std::string ref_;
  bool is_own_;
  Project project_;
  Path path_;
  bool exists_ = false;
  bool has_failed_ = false;
  std::vector<WorkflowFile> files_;
  std::map<Path, Located<std::string>> step_inputs_;  // By real path.
};

class WorkflowDirectories {
 public:
  struct OpenResult {
    WorkflowDirectory* directory = nullptr;  // Null if it cannot be read; see `unchecked`.
    UncheckedReason unchecked = {};
  };

  explicit WorkflowDirectories(CompileContext& context) : context_(context) {}

  WorkflowDirectory& open_own_directory(const UnresolvedPath& path);
  // The fleet's own `.github/workflows`.
  WorkflowDirectory& open_own_directory(Span use_span);
  // An empty `ref` selects the checked-out one.
  OpenResult open_repository(std::string_view repository, std::string_view ref, Span use_span);
  // Frees the directory, unless it is the fleet's own or is shared.
  void release_directory(const WorkflowDirectory& directory);

 private:
  OpenResult open_checkout(std::string_view repository, std::string_view ref, Span use_span);

  CompileContext& context_;
  std::map<Path, WorkflowDirectory> own_;
  // Keyed by lower-case repository, the ref that was read, and its version.
  std::map<std::tuple<std::string, std::string, std::string>, WorkflowDirectory> others_;
  // Keyed by lower-case repository and the requested ref.
  std::map<std::pair<std::string, std::string>, OpenResult> open_results_;
};

// Finds the workflow that each `uses` calls, in its own repository or in another.
// Fills `calls` of `file`, which must have been read, and of every file that it reaches. Errors in a call are added to
// the calling file's diagnostics. The followed calls never form a cycle.
void link_calls(WorkflowFile& file, WorkflowDirectories& directories);

// Expands the fleet's `repository` declarations into repositories and refs.

struct RepositoryRef {
  const Repository* declared = nullptr;
  std::string repository;  // Still a pattern if that matches no checkout.
  std::string ref;         // Empty for the checked-out ref. Still a pattern if that matches no branch.
};

// Explicitly named repositories precede those that a pattern matches. The result may contain duplicates.
std::vector<RepositoryRef> list_repository_refs(CompileContext& context);

}  // namespace fleetc::github
