// State shared by all the runs in one exploration.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "compiler/workflows/evaluation/facts.h"
#include "compiler/workflows/syntax/workflow.h"
#include "fleetc/build_config.h"
#include "fleetc/fleet.h"

namespace fleetc::github {

// Values supplied from outside the workflows.
struct EvaluationInputs {
  std::string_view repository;  // The repository of the run. Empty if unknown.
  std::span<const Assumption> assumptions;
};

// Returns the name that an `assume` uses for `access`, such as `vars.GPU`. An unknown key becomes `*`.
std::string format_assumption_name(const Expression& access, std::span<const Value> keys = {});

class JobRun;

struct Scenario {
  Scenario(const EvaluationInputs& external, std::size_t max_work) : inputs(external), paths(max_work) {}

  // Chooses one of the values assumed for `name` in one of `workflows`. The choice is fixed for the rest of the path.
  // An `assume` restricted to some workflows takes precedence over an unrestricted one.
  std::optional<Value> choose_assumed_value(std::string_view name, std::span<const std::string> workflows,
                                            const Value& unknown);

  EvaluationInputs inputs;
  // The jobs whose skipped state some path has chosen speculatively; see `JobRun::is_skipped`.
  std::vector<JobRun*> speculated_jobs;
  bool is_deciding_start = false;
  // The number of reads of `matrix`, and of all other contexts.
  std::size_t matrix_reads = 0;
  std::size_t other_reads = 0;
  PathExplorer paths;
  ConstraintSolver solver{paths};
  std::map<std::pair<const Assumption*, std::string>, Choice> assumed;
  // The evaluated `if:` conditions that GitHub treats as always true.
  std::set<const Expression*> ignored_conditions;
  bool applies_ignored_conditions = false;
};

}  // namespace fleetc::github
