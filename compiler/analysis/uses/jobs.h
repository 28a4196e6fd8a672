// Everything that asks for runners, in one form: workflow jobs, the fleet's own `job`s and audited configs.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "fleetc/compilation.h"

namespace fleetc {

// Identifies a job across compilations.
struct JobName {
  enum class Kind : std::uint8_t { WorkflowJob, DeclaredJob, Config };

  Kind kind = Kind::WorkflowJob;
  std::string repository;  // This, `ref` and `file` are as in `AuditedJob`, and are empty for the other kinds.
  std::string ref;
  std::string file;
  std::string id;

  auto operator<=>(const JobName&) const = default;
};

JobName get_job_name(const AuditedJob& job);

struct NamedJob {
  JobName name;
  const AuditedJob* job;
};

// The jobs of a compilation, sorted by name. The compilation must outlive it.
class JobList {
 public:
  explicit JobList(const Compilation& compilation);
  JobList(const JobList&) = delete;
  JobList& operator=(const JobList&) = delete;

  auto begin() const { return jobs_.begin(); }
  auto end() const { return jobs_.end(); }

 private:
  void add_demand(JobName::Kind kind, const Demand& demand, std::optional<Count> at_once);

  std::deque<AuditedJob> converted_;
  std::vector<NamedJob> jobs_;
};

// Formats the labels and group of `demand`, as in `h100` or `[self-hosted, h100] in group gpu`. A placeholder is `*`.
std::string format_runs_on(const Demand& demand);
// Equivalent demands have the same key, regardless of the order and letter case of their labels.
std::string make_runs_on_key(const Demand& demand);

}  // namespace fleetc
