// The declarations that configure a run rather than describe runners: outputs, audits and waivers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fleetc/fleet.h"
#include "fleetc/project.h"

namespace fleetc {

class Auditor;
class Emitter;

// `name` is that of the format.
struct Emit : Declared {
  Located<Path> path;  // A real path inside the project.
  std::vector<PoolId> pools;
  std::shared_ptr<Emitter> emitter;  // Holds the format's own fields and the planned output.
};

struct Output {
  Path path;  // Absolute.
  std::string bytes;
  std::size_t emit = 0;                              // Indexes `BuildConfig::emits`.
  bool companion = false;                            // Presented to the user as part of the preceding output.
  std::shared_ptr<const Emitter> emitter = nullptr;  // Parses versions of this file.
};

struct WorkflowAudit : Declared {
  UnresolvedPath directory;
};

// `name` is `OWNER/NAME`, or a pattern of that.
struct Repository : Declared {
  std::vector<std::string> refs;  // Patterns.
};

// `name` is what an expression reads, such as `vars.GPU`, or a pattern of that.
struct Assumption : Declared {
  std::vector<Located<std::string>> values;
  std::vector<std::string> workflows;  // Patterns. Empty means all workflows.
};

// The audit of a format's files. `name` is that of the format.
struct Audit : Declared {
  std::vector<UnresolvedPath> files;        // Patterns of the files that it reads.
  std::vector<UnresolvedPath> directories;  // Directories of which it reads only the entry names.
  std::shared_ptr<const Auditor> auditor;
};

struct Allow : Declared {
  Code code = Code::LabelUnknown;
  std::vector<std::string> subjects;  // Patterns.
  std::string reason;
  std::vector<std::string> repositories = {};  // `OWNER/NAME` patterns. Empty means all repositories.
};

// An `assert` declaration. The front end evaluates it.
struct Assertion : Declared {
  std::vector<std::string> pools;  // Patterns. Empty means all pools.
  std::string condition;           // The source text of `require`.
  std::string message;
};

// The `until` of any declaration.
struct Deadline {
  std::string kind;
  std::string name;
  Located<Date> until;
};

// Each list is in declaration order.
struct BuildConfig {
  std::vector<Emit> emits;
  std::vector<WorkflowAudit> workflow_audits;
  std::vector<Repository> repositories;
  std::vector<Assumption> assumptions;
  std::vector<Audit> audits;
  std::vector<Assertion> assertions;
  std::vector<Allow> allows;
  std::vector<Deadline> deadlines;
};

}  // namespace fleetc
