// A workflow file, with the files that its jobs call.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compiler/workflows/evaluation/step_outputs.h"
#include "compiler/workflows/syntax/workflow.h"

namespace fleetc::github {

// Why a job, call or repository is not fully checked.
struct UncheckedReason {
  std::string reason;
  std::string help = {};
  bool is_out_of_budget = false;
  std::vector<std::string> assumptions = {};  // Alternative `assume` lines that resolve it. The last is the simplest.
  Span read_span = {};                        // Where the run-time value is read.
};

class WorkflowDirectory;
struct WorkflowFile;

struct Call {
  const WorkflowFile* target = nullptr;  // Null if the file was not found.
  const WorkflowFile* callee = nullptr;  // `target`, or null if the call is not followed; see `unchecked`.
  UncheckedReason unchecked = {};
};

struct WorkflowFile {
  std::string name;             // Relative to its directory.
  std::string repository = {};  // Empty for the fleet's own repository if its name is unknown.
  WorkflowDirectory* directory = nullptr;
  bool is_link = false;
  bool is_read = false;
  std::unique_ptr<const Workflow> workflow = {};  // Null if it could not be read.
  Diagnostics diagnostics = {};                   // Reported for each repository whose runs reach this file.
  std::map<const WorkflowJob*, StepOutputs> step_outputs = {};

  enum class LinkState : std::uint8_t { NotStarted, InProgress, Done };
  LinkState link_state = LinkState::NotStarted;
  bool is_called = false;                         // A linked file has a followed call to this one.
  std::vector<Call> calls = {};                   // One per job, after linking.
  std::vector<const WorkflowFile*> callees = {};  // Transitive, without duplicates.
  std::size_t nested_job_count = 0;               // The number of jobs in its callees that one run expands to.
  std::size_t level_count = 1;                    // The number of workflows in its longest call chain.
};

// A path from a root workflow through reusable workflow calls to one job.
struct CallChain {
  const WorkflowFile* root = nullptr;
  // `root` is called from an unknown repository instead of being started by one of its own triggers.
  bool has_unknown_caller = false;
  std::vector<std::size_t> jobs;  // The index of each calling job in its workflow, then that of the job itself.

  const WorkflowFile& get_file(std::size_t level) const { return level == 0 ? *root : *get_call(level - 1).callee; }
  const Call& get_call(std::size_t level) const { return get_file(level).calls[jobs[level]]; }
  const WorkflowJob& get_job(std::size_t level) const { return get_file(level).workflow->jobs[jobs[level]]; }
  std::size_t get_last_level() const { return jobs.size() - 1; }
};

}  // namespace fleetc::github
