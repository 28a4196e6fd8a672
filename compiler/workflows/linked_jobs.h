// `job NAME { workflow = FILE/ID }`: a declared job that takes its labels and concurrency from a workflow job.
#pragma once

#include <string>
#include <vector>

#include "compiler/workflows/audit.h"
#include "compiler/workflows/chains.h"

namespace fleetc::github {

// Finds the referenced workflow jobs in the directories that the audit reads.
class JobLinks {
 public:
  explicit JobLinks(const Fleet& fleet);

  // Returns the first declared job that references a workflow in the fleet's own repository, or null.
  const Job* find_first_own_job(std::string_view own_repository) const;
  // Of several refs of a repository, the first that has the job is used.
  void resolve_links(WorkflowDirectory& directory, const std::vector<EvaluatedChain>& chains);
  // Reports the links that are still unresolved.
  LinkedJobs finalize_links(const AuditedWorkflows& audited, CompileContext& context);

 private:
  struct Link {
    JobId job;
    std::string repository;  // Empty for the fleet's own.
    std::string file;
    std::string id;
    bool repository_is_read = false;
    bool file_has_error = false;
    std::vector<std::string> candidates = {};  // Names for spelling suggestions.
  };

  const Fleet& fleet_;
  std::vector<Link> links_;
  LinkedJobs found_;
};

}  // namespace fleetc::github
