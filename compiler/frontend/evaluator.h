// Evaluates values and runs statements, which reduces a program to its declarations.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_map>
#include <vector>

#include "compiler/frontend/front_end.h"
#include "grammar/syntax_text.h"
#include "support/name_index.h"

namespace fleetc {

// A condition that is not evaluated yet, with the variables that are in scope where it is written.
struct DeferredCondition {
  Syntax syntax;
  Trace trace;
  std::size_t scope_index = 0;
};

// `Invalid` means that an error was reported.
enum class ConditionResult : std::uint8_t { True, False, NotChecked, Invalid };

class Evaluator {
 public:
  // Receives each declaration while the variables of its enclosing blocks are in scope.
  using Sink = std::function<void(Syntax declaration, Trace iteration)>;

  explicit Evaluator(FrontEnd& front) : front_(front) {}

  // Lets are evaluated on first use, so a name may be used before it is declared.
  void declare_let(Syntax let);
  void declare_module(Syntax module);
  // `statement` must not be an import.
  void run_statement(Syntax statement, const Sink& sink);
  Value evaluate_value(Syntax value);
  // Captures the current scope. The result is valid as long as this evaluator and the syntax tree.
  DeferredCondition defer_condition(Syntax condition);
  // Returns the value of the variable `name` in the scope of `condition`, or nothing if it has none.
  std::optional<Value> find_captured_value(const DeferredCondition& condition, std::string_view name) const;
  // Evaluates `condition` with the variable `name` bound to `value`, which needs to live only during the call. A `null`
  // in anything but `==` and `!=` gives `NotChecked`.
  ConditionResult evaluate_deferred(const DeferredCondition& condition, std::string_view name, const Value& value);

 private:
  friend class ExpressionEvaluator;

  struct Variable {
    Span name;
    std::optional<Syntax> syntax;
    std::optional<Value> value;
    std::size_t chain_length = 0;  // The length of the longest dependency chain of lets that ends at this one.
    bool in_progress = false;
    bool is_local = false;
  };
  using Scope = std::unordered_map<std::string_view, Variable>;
  // No local variable hides another, so one scope holds those of all open blocks of a module or top-level statement.
  struct Frame {
    Scope* locals = nullptr;
    Trace trace;
    bool is_module = false;
    bool is_deferred = false;
  };
  struct Module {
    Syntax syntax;
    Scope parameters = {};
    bool has_error = false;
    bool in_progress = false;
  };
  // Maps each name to its key in the record's items. The value follows the key.
  using RecordIndex = std::unordered_map<std::string_view, const Value*>;

  void run_block(Syntax body, const Sink& sink);
  void run_nested(Syntax statement, const Sink& sink);
  void run_branch(Syntax statement, const Sink& sink);
  void run_loop(Syntax loop, const Sink& sink);
  void run_iterations(Syntax loop, const Value& items, std::span<Variable* const> variables, const Sink& sink);
  void warn_about_range_word(Syntax items);
  void run_use(Syntax use, const Sink& sink);
  Module* resolve_module(Syntax name_syntax);
  std::optional<std::string> bind_arguments(Syntax use, std::string_view module_name, Scope& parameters);
  Variable* declare_local(Syntax name, std::string_view role);

  Value evaluate_text(Syntax text);
  Value evaluate_items(Syntax list_or_fields);
  Value evaluate_interpolation(const TextSegment& segment);
  ConditionResult evaluate_condition(Syntax condition);
  Variable* find_variable(std::string_view name);
  Value resolve_variable(std::string_view name, Span use, Span name_span);
  Value evaluate_variable(std::string_view name, Variable& variable, Span use);
  // `record` must be a literal. Returns null after reporting an invalid or duplicate name.
  const RecordIndex* index_record(const Value& record);

  void record_reference(Span use, Span target, std::string_view name);
  Diagnostic& report_error(Code code, Span span, std::string_view subject, std::string message);
  void report_duplicate(Span span, std::string_view name, Span first);
  void report_unknown_variable(std::string_view name, Span span);
  // Returns the sorted keys of `map`, as candidates for a suggestion.
  std::vector<std::string_view> list_keys(const auto& map) {
    front_.context.budget.consume_work(map.size() * cost::name_run);
    auto keys = std::ranges::to<std::vector<std::string_view>>(std::views::keys(map));
    std::ranges::sort(keys);
    return keys;
  }

  FrontEnd& front_;
  Frame frame_;
  Scope globals_;
  std::optional<NameIndex> global_names_;
  std::unordered_map<std::string_view, Module> modules_;
  std::deque<Scope> captured_scopes_;
  std::vector<Variable*> variables_in_progress_;
  std::unordered_map<const Value*, std::optional<RecordIndex>> record_indices_;
  std::set<std::pair<Span, Span>> recorded_references_;
  std::size_t block_depth_ = 0;
  std::size_t expression_depth_ = 0;
};

}  // namespace fleetc
