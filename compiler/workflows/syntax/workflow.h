// The parts of a workflow file that decide where its jobs run.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/workflows/syntax/expression.h"
#include "fleetc/diagnostics.h"

namespace fleetc::github {

// Keys are in lower case, as GitHub ignores the case of these names.
template <class T>
using ByName = std::map<std::string, T, std::less<>>;

struct Input {
  enum class Type : std::uint8_t { Text, Boolean, Number, Choice };

  Excerpt name;
  Type type = Type::Text;
  bool required = false;
  std::optional<Expression> default_value;
  std::vector<Expression> options;
};

struct Trigger {
  Excerpt event;
  ByName<Input> inputs;
};

struct Container {
  std::string_view key;  // `container` or `services`.
  Expression image;      // May also evaluate to a mapping with `image` and `options`.
  std::optional<Expression> options;
  bool is_service_map = false;  // If true, `image` evaluates to a mapping of containers.
};

struct WorkflowJob {
  Excerpt name;
  std::optional<Expression> condition;
  // The intended condition of an `if:` with text outside its `${{ }}`, which GitHub treats as always true.
  std::optional<Expression> ignored_condition;
  // Its `if:` calls a status function such as `always()`, so it can run even if a job in `needs` was skipped.
  bool checks_status = false;
  bool can_be_skipped = false;     // It has an `if:`, or needs a job that can be skipped.
  std::vector<std::size_t> needs;  // Indices into `Workflow::jobs`.
  std::optional<Expression> matrix;
  std::optional<Expression> max_parallel;
  std::optional<Expression> runs_on;
  std::vector<Container> containers;
  std::optional<Excerpt> uses;
  ByName<Expression> with;
  std::vector<Excerpt> with_keys;
  ByName<Expression> outputs;

  // Returns the span for diagnostics on the whole job.
  Span get_span() const { return runs_on ? runs_on->excerpt.get_use_span() : uses.value_or(name).get_use_span(); }
};

struct Workflow {
  std::unique_ptr<const YamlDocument> yaml;  // Every excerpt points into it.
  std::vector<Trigger> triggers;             // Without `workflow_call`.
  std::optional<Trigger> call;
  ByName<Expression> outputs;  // Those of `workflow_call`.
  std::vector<WorkflowJob> jobs;
  ByName<std::size_t> job_indices;
};

// Reports `workflow-invalid` and `limit`. An error in one job does not affect the others; a YAML error returns null.
// `source` must outlive the result. Thread-safe if each thread has its own `diagnostics`.
std::unique_ptr<const Workflow> read_workflow(const SourceFile& source, FileId file, Diagnostics& diagnostics);

}  // namespace fleetc::github
