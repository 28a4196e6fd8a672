// Evaluates expressions along one path. Known values follow GitHub's semantics; all others yield unknowns.
#pragma once

#include <unordered_map>

#include <span>

#include "compiler/workflows/evaluation/facts.h"

namespace fleetc::github {

// The contexts that an expression can read.
class Contexts {
 public:
  virtual ~Contexts() = default;

  // Returns the context that `access` names, or a member of it. The keys that it consumes are removed from `keys`.
  virtual Value read_context(const Expression& access, std::span<const Value>& keys) = 0;
  // Returns the value that an `assume` substitutes for `unknown`, the result of `access`, if there is one.
  virtual std::optional<Value> find_assumed_value(const Expression& access, std::span<const Value> keys,
                                                  const Value& unknown) = 0;
  // Evaluates `success()`, `failure()` or `cancelled()`.
  virtual bool has_status(const Expression& call) = 0;
};

class Evaluator {
 public:
  Evaluator(ConstraintSolver& solver, Contexts& contexts) : solver_(solver), contexts_(contexts) {}

  Value evaluate_expression(const Expression& expression);
  // Appends an item of a YAML list to `items`. An expression that evaluates to a list is flattened.
  void append_item(const Expression& item, std::vector<Value>& items);
  ConstraintSolver& get_solver() { return solver_; }

 private:
  Value compute_value(const Expression& expression);
  std::vector<Value> evaluate_all(std::span<const Expression> expressions);
  Value evaluate_list(const Expression& expression);
  Value evaluate_interpolation(const Expression& expression);
  Value evaluate_context(const Expression& expression);
  Value apply_keys(const Expression& expression, Value value, std::span<const Value> keys);
  Value look_up_member(Value container, const Value& key);
  Value evaluate_logical(const Expression& expression);
  Value evaluate_comparison(const Expression& expression);
  Value evaluate_call(const Expression& expression);
  Value evaluate_case(const Expression& expression);

  ConstraintSolver& solver_;
  Contexts& contexts_;
  // Constant matrix items and JSON lists, which every path would otherwise re-evaluate.
  std::unordered_map<const Expression*, Value> cache_;
};

}  // namespace fleetc::github
