// The label sets that the last job of a call chain can request: `runs-on` under every trigger, input, matrix
// combination and condition for which the job starts.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/workflows/evaluation/scenario.h"
#include "compiler/workflows/evaluation/workflow_file.h"

namespace fleetc::github {

struct LabelSet {
  std::vector<Value> labels;  // Each is text, possibly empty or partly unknown, or an invalid list or map.
  std::optional<Value> group;
  OptionalField<std::string> needs_linux;
  bool lacks_container = true;  // False if the job may have a `container`.
  OptionalField<Fraction> gpus;
  bool is_speculative = false;

  // The key is equal for sets with the same requirements, regardless of their source locations.
  std::string make_request_key() const;
};

// The number of copies of a job that run concurrently, or nullopt if unknown.
using Concurrency = std::optional<Count>;

struct JobDemands {
  // Distinct by labels and by their source text. Empty for a job that never starts.
  std::vector<LabelSet> sets;
  std::vector<ValidationError> errors;
  // The `if:` conditions that are always true, but whose intended form would exclude some of `sets`.
  std::set<const Expression*> ignored_conditions;
  std::set<const Assumption*> assumptions_read;
  bool oversized_matrix = false;
  // There were too many paths to explore, so `sets` may be incomplete.
  bool is_truncated = false;

  Concurrency concurrency;
  std::map<std::string, Concurrency> concurrencies;  // By request key.
  // Each copy of the one matrix in the chain makes one request, so `max-parallel` admits any mix of the requests.
  bool has_disjoint_requests = false;

  std::size_t work = 0;
  bool is_out_of_budget = false;
};

// For a job that calls a workflow, yields one empty set if the job can start. Thread-safe.
JobDemands find_demands(const CallChain& chain, const EvaluationInputs& inputs, std::size_t max_work);

}  // namespace fleetc::github
