// Passes a job's requests to the routing checks, and reports validation errors and what could not be checked.
#pragma once

#include <map>

#include "compiler/checks/demand.h"
#include "compiler/workflows/chains.h"

namespace fleetc::github {

// Checks the jobs of one file. Requests whose labels come from the same source text are reported once.
class WorkflowFileChecker {
 public:
  WorkflowFileChecker(DemandChecker& checker, Context& context) : checker_(checker), context_(context) {}

  // Reports the errors for which GitHub rejects the last job of the chain.
  void report_errors(const EvaluatedChain& followed);
  // Returns true if the result for `job` depends on no unknown. Otherwise reports one `not-checked` diagnostic for it.
  bool check_job(const AuditedJob& job, Chains chains);

 private:
  struct CachedResult {
    bool depends_on_placeholder = false;
    std::string unchecked_reasons;
  };
  using CacheKey = std::vector<std::pair<std::string, Span>>;

  static CacheKey make_cache_key(const Request& request);
  void check_request(const AuditedJob& job, const Request& request, std::vector<UncheckedReason>& reasons);
  void report_unchecked(const AuditedJob& job, std::vector<UncheckedReason> reasons);

  DemandChecker& checker_;
  Context& context_;
  std::map<CacheKey, CachedResult> results_;
};

}  // namespace fleetc::github
