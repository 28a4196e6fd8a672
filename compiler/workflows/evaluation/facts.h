// Decides conditions. One on an unknown branches the path, unless earlier decisions imply its result: once `github.ref
// == 'a'` is true, `github.ref == 'b'` is false and `startsWith(github.ref, 'a')` is true.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "compiler/workflows/evaluation/paths.h"
#include "compiler/workflows/evaluation/value.h"

namespace fleetc::github {

enum class Relation : std::uint8_t { Truthy, Equals, Less, StartsWith, EndsWith, Contains };

// Returns whether the result depends on the case of non-ASCII letters, for which fleetc has no tables.
bool depends_on_unicode_case(const Value& left, Relation relation, const Value& right);

class ConstraintSolver {
 public:
  explicit ConstraintSolver(PathExplorer& paths) : paths_(paths) {}

  PathExplorer& get_paths() { return paths_; }
  bool decide_truthy(const Value& value);
  bool decide_relation(const Value& left, Relation relation, const Value& right);
  // Constrains `unknown` to equal `known`, and abandons the path if that contradicts earlier decisions.
  void bind_unknown(const Value& unknown, const Value& known);

 private:
  // Option 0 means true.
  struct Predicate : Choice {
    Relation relation = Relation::Truthy;
    Value operand;
  };
  struct Constraint {
    const Predicate* predicate = nullptr;
    bool is_true = false;
  };
  using Predicates = std::map<std::string, Predicate>;

  Predicates& get_predicates(const Value& unknown);
  Predicate& intern_predicate(Predicates& predicates, Relation relation, const Value& operand);
  bool decide_predicate(const Value& unknown, Relation relation, const Value& operand);
  bool is_satisfiable(const Predicates& predicates, Constraint added);
  static std::vector<Value> list_candidate_values(std::span<const Constraint> constraints);

  PathExplorer& paths_;
  std::unordered_map<std::string, Predicates> by_unknown_;
};

}  // namespace fleetc::github
