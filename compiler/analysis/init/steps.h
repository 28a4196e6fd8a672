// The steps that `generate_initial_fleet` runs, each in a source file of its own.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/driver/compile.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/repository_scan.h"
#include "fleetc/compilation.h"

namespace fleetc {

// `init` learns what a repository needs by compiling fleets that it has not written yet.

struct TrialCompiler {
  const Project& project;
  CompileOptions options;
  std::shared_ptr<const FormatRegistry> formats;

  // Compiles `text` as the entry file, and runs its audits.
  Compilation compile_source(std::string text) const {
    CompileOptions trial = options;
    trial.files = std::shared_ptr<const FileSystem>(std::shared_ptr<void>(), &project.get_files());
    trial.run_audits = true;
    return compile_entry(project.get_entry(), std::move(text), std::move(trial), formats);
  }
};

// The labels that a repository's workflows request, according to a trial compilation with their audit.

struct WorkflowRequests {
  std::vector<Demand> demands;      // Each set of labels that a job can ask for.
  std::vector<std::string> labels;  // Their labels, sorted and unique. Some contain placeholders.
  // Labels that occur only in jobs or matrix rows that never run. A linter checks those too.
  std::vector<std::string> unreachable_labels;
  Count unresolved_job_count = 0;  // Jobs whose labels depend on unknown values other than the run id.
};

WorkflowRequests collect_workflow_requests(const Compilation& compilation);

// Finds the files that define a repository's runners, and writes a `read` for each format among them.

struct GeneratedReads {
  std::string text;
  std::vector<std::string> contents;  // Such as "3 pools from 2 files by `read arc`".
  std::vector<std::string> unknowns;  // See `InitialFleet::unknowns`.
  Count excluded_count = 0;
  std::vector<std::string> pool_labels;
  bool has_unknown_labels = false;  // Some pool may have labels that are not in `pool_labels`.
};

// `files` are absolute. A file that cannot be read as it is gets a warning, and a `read` that is commented out.
GeneratedReads find_reads(const RepositoryScan& scan, std::span<const Path> files,
                          std::span<const std::string> requested_labels, const TrialCompiler& compiler,
                          Context& context);

// The externals that an initial fleet needs for the labels and groups that its jobs request.

// What the repository's files say about its runners.
struct RunnerInventory {
  bool is_complete = false;               // A file lists all custom labels, so any other is a mistake.
  std::vector<std::string> kept_entries;  // See `GeneratedFleetSource::kept_entries`.
  std::vector<std::string> pool_labels;   // Of the pools that are read. Other pools may be defined elsewhere.
};

struct RequiredExternals {
  std::string text;
  std::string summary;  // "4 unconfirmed externals that jobs ask for", or empty.
};

// Returns the unreachable labels that a linter would reject. They are no evidence of a runner, so they get no
// `external`.
std::vector<std::string> list_linter_labels(const WorkflowRequests& requests, const GeneratedReads& reads,
                                            const TrialCompiler& compiler);

// `fleet` is the rest of the initial fleet's source. If `list.is_complete`, only labels that no list can contain are
// declared. Otherwise every requested label is, unless it would hide a mistake in a pool's or a hosted label.
RequiredExternals find_externals(const std::string& fleet, const WorkflowRequests& requests,
                                 const RunnerInventory& list, const TrialCompiler& compiler);

}  // namespace fleetc
