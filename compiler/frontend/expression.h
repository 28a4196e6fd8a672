// Evaluates one `${expression}`. expression.cpp has the operators, and functions.cpp the functions.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/evaluator.h"
#include "compiler/frontend/quantity.h"

namespace fleetc {

// Only the first failure counts. After it, each step returns a placeholder, and the result is `Invalid` or `Unknown`.
class ExpressionEvaluator {
 public:
  // A value and the span of the expression that gave it.
  struct Operand : Value {
    Span use;
  };

  explicit ExpressionEvaluator(Evaluator& evaluator) : evaluator_(evaluator), front_(evaluator.front_) {}

  Value evaluate_root(Syntax expression);
  ConditionResult convert_condition(const Operand& operand);

 private:
  Operand evaluate_operand(Syntax expression);
  Value evaluate_node(Syntax expression);
  Value evaluate_literal(Syntax literal);
  Value evaluate_access(Syntax access);
  Value evaluate_operation(Syntax operation);
  Value evaluate_call(Syntax call);
  Value apply_operator(std::string_view symbol, const Operand& left, const Operand& right, Span span);
  Value apply_arithmetic(char symbol, const Operand& left, const Operand& right, Span span);
  Value apply_function(std::string_view name, std::span<const Operand> arguments, Span span);
  Value select_field(const Operand& record, const Operand& key);
  Value select_item(const Operand& list, const Operand& index);
  // Returns the key of the field `name`, which its value follows, or null.
  const Value* find_key(const Operand& record, std::string_view name);
  Value make_range(const Operand& first, const Operand& last, Span span);
  Value select_extreme(std::span<const Operand> arguments, bool is_maximum, Span span);
  bool contains_item(const Operand& container, const Operand& item);
  Value join_items(const Operand& list, std::string_view separator, Span span);
  Value replace_text(std::span<const Operand> arguments, Span span);
  std::vector<Operand> flatten_operands(std::span<const Operand> operands);

  bool is_equal(const Operand& left, const Operand& right);
  std::strong_ordering compare_operands(const Operand& left, const Operand& right);
  std::string_view read_text(const Operand& operand, std::string_view expected = "text");
  Quantity read_quantity(const Operand& operand);
  Count read_integer(const Operand& operand);
  bool read_boolean(const Operand& operand);
  Value make_text(std::string_view text, Span span);
  Value make_number(Quantity quantity, Span span);
  static Value make_boolean(bool value, Span span) {
    return {Value::Kind::Text, false, span, value ? "true" : "false"};
  }

  // Reports an error unless the expression has already failed.
  Diagnostic& fail(Span span, std::string message, std::string help, Code code = Code::BadValue);
  void fail_type(const Operand& operand, std::string_view expected, std::string help = "");
  void consume_work(std::size_t work, Span span) { front_.context.budget.consume_work(work, span); }

  Evaluator& evaluator_;
  FrontEnd& front_;
  std::optional<Value::Kind> failure_;
  std::optional<Diagnostic> discarded_;
};

}  // namespace fleetc
