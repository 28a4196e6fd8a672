#include "compiler/workflows/evaluation/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/workflows/evaluation/functions.h"
#include "compiler/workflows/syntax/vocabulary.h"
#include "support/algorithms.h"

namespace fleetc::github {
namespace {

// Returns whether `expression` is a literal list or mapping, in YAML or as JSON text.
bool is_constant_data(const Expression& expression) {
  const bool is_json = expression.kind == Expression::Kind::Call && expression.text == "fromjson";
  return (is_json || expression.is_collection()) && std::ranges::all_of(expression.operands, &Expression::is_constant);
}

}  // namespace

Value Evaluator::evaluate_expression(const Expression& expression) {
  const PathExplorer::RecursionGuard guard(solver_.get_paths());
  const bool is_data = is_constant_data(expression);
  if (const auto cached = is_data ? cache_.find(&expression) : cache_.end(); cached != cache_.end())
    return cached->second;
  Value value = compute_value(expression);
  if (is_data && value.is_collection()) cache_.emplace(&expression, value);
  solver_.get_paths().spend_work(compute_byte_cost(value.estimate_bytes()));
  return value;
}

Value Evaluator::compute_value(const Expression& expression) {
  using Kind = Expression::Kind;
  const Excerpt& excerpt = expression.excerpt;
  switch (expression.kind) {
    case Kind::Null:
    case Kind::Wildcard: return Value::make_null(excerpt);
    case Kind::Boolean: return Value::make_bool(expression.number != 0, excerpt);
    case Kind::Number: return {Value::Kind::Number, {excerpt}, "", expression.number};
    case Kind::Text: return Value::make_text(expression.text, excerpt);
    case Kind::List: return evaluate_list(expression);
    case Kind::Map: return Value::make_collection(Value::Kind::Map, evaluate_all(expression.operands), excerpt);
    case Kind::Merge: {
      const std::vector<Value> maps = evaluate_all(expression.operands);
      if (!std::ranges::all_of(maps, [](const Value& map) { return map.kind == Value::Kind::Map; })) break;
      std::vector<Value> parts;
      for (const Value& map : maps) {
        for (const Value& part : map.get_parts()) parts.push_back(map.extract_part(part));
      }
      return Value::make_collection(Value::Kind::Map, std::move(parts), excerpt);
    }
    case Kind::Interpolation: return evaluate_interpolation(expression);
    case Kind::Context: return evaluate_context(expression);
    case Kind::Access: {
      const std::vector<Value> operands = evaluate_all(expression.operands);
      return apply_keys(expression, operands.front(), std::span(operands).subspan(1));
    }
    case Kind::Call: return evaluate_call(expression);
    case Kind::Not:
      return Value::make_bool(!solver_.decide_truthy(evaluate_expression(expression.operands.front())), excerpt);
    case Kind::And:
    case Kind::Or: return evaluate_logical(expression);
    case Kind::Comparison: return evaluate_comparison(expression);
    case Kind::Opaque: break;
  }
  const Span span = excerpt.node->get_span();
  return Value::make_unknown(fmt::format("unread {} {}", span.file.index, span.begin), excerpt);
}

std::vector<Value> Evaluator::evaluate_all(std::span<const Expression> expressions) {
  return transform_to_vector(expressions,
                             [this](const Expression& expression) { return evaluate_expression(expression); });
}

Value Evaluator::evaluate_list(const Expression& expression) {
  std::vector<Value> items;
  for (const Expression& item : expression.operands) append_item(item, items);
  return Value::make_collection(Value::Kind::List, std::move(items), expression.excerpt);
}

void Evaluator::append_item(const Expression& item, std::vector<Value>& items) {
  Value value = evaluate_expression(item);
  if (value.kind == Value::Kind::List && item.kind != Expression::Kind::List) {
    std::ranges::move(get_elements(value), std::back_inserter(items));
  } else {
    items.push_back(std::move(value));
  }
}

Value Evaluator::evaluate_interpolation(const Expression& expression) {
  std::vector<Value> parts = evaluate_all(expression.operands);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (expression.operands[index].kind == Expression::Kind::Text) parts[index].origin.is_pattern = true;
  }
  return concatenate_values(parts, expression.excerpt);
}

Value Evaluator::evaluate_context(const Expression& expression) {
  const std::vector<Value> all_keys = evaluate_all(expression.operands);
  std::span<const Value> keys = all_keys;
  Value value = contexts_.read_context(expression, keys);
  value.origin.reads.push_back(&expression);
  value = apply_keys(expression, std::move(value), keys);
  if (value.is_known()) return value;
  if (std::optional<Value> assumed = contexts_.find_assumed_value(expression, all_keys, value)) {
    assumed->origin.reads.push_back(&expression);
    return std::move(*assumed);
  }
  if (value.origin.unknown_read == nullptr) value.origin.unknown_read = &expression;
  return value;
}

// `keys` are the values of the expression's last operands.
Value Evaluator::apply_keys(const Expression& expression, Value value, std::span<const Value> keys) {
  const std::span<const Expression> key_expressions = std::span(expression.operands).last(keys.size());
  // After a `*`, each further key applies to every item.
  bool filtered = false;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const bool wildcard = key_expressions[index].kind == Expression::Kind::Wildcard;
    if (value.kind == Value::Kind::Unknown || (!filtered && !wildcard)) {
      value = look_up_member(std::move(value), keys[index]);
      continue;
    }
    std::vector<Value> found;
    for (const Value& item : filtered ? get_elements(value) : std::vector{value}) {
      solver_.get_paths().spend_work(cost::value + compute_byte_cost(item.estimate_bytes()));
      if (wildcard && item.is_known()) {
        std::ranges::move(get_elements(item), std::back_inserter(found));
      } else if (Value part = look_up_member(item, keys[index]);
                 part.kind != Value::Kind::Null || (keys[index].is_known() && find_member(item, keys[index]))) {
        found.push_back(std::move(part));
      }
    }
    value = Value::make_collection(Value::Kind::List, std::move(found), expression.excerpt);
    filtered = true;
  }
  return value;
}

// An unknown `key` may equal any key of `container`, so the path branches on each of them.
Value Evaluator::look_up_member(Value container, const Value& key) {
  solver_.get_paths().spend_work(cost::match + compute_byte_cost(container.text.size()) + container.get_parts().size());
  const bool depends_on_case =
      container.kind == Value::Kind::Map && depends_on_unicode_case(container, Relation::Contains, key);
  if (key.is_known() && container.kind == Value::Kind::Unknown) return get_unknown_member(std::move(container), key);
  if (key.is_known() && !depends_on_case) return get_member(container, key);
  if (!container.is_collection() || depends_on_case)
    return derive_unknown("index", std::vector{container, key}, key.origin.excerpt);
  const bool is_map = container.kind == Value::Kind::Map;
  for (std::size_t index = 0; index < container.get_parts().size(); index += is_map ? 2 : 1) {
    const Value name = is_map ? container.get_parts()[index] : Value::make_index(index);
    if (solver_.decide_relation(key, Relation::Equals, name)) return get_member(container, name);
  }
  Value missing = Value::make_null(container.origin.excerpt);
  missing.origin.may_be_guarded = true;
  return missing;
}

Value Evaluator::evaluate_logical(const Expression& expression) {
  const bool stop_value = expression.kind == Expression::Kind::Or;
  for (const Expression& operand : std::span(expression.operands).first(expression.operands.size() - 1)) {
    Value value = evaluate_expression(operand);
    if (solver_.decide_truthy(value) != stop_value) continue;
    // In `a && 'x' || b && 'y'`, the author may know that `a` or `b` is always true.
    if (!stop_value && value.kind == Value::Kind::Boolean) value.origin.may_be_guarded = true;
    return value;
  }
  return evaluate_expression(expression.operands.back());
}

Value Evaluator::evaluate_comparison(const Expression& expression) {
  const std::array sides = {evaluate_expression(expression.operands[0]), evaluate_expression(expression.operands[1])};
  const std::string_view symbol = expression.text;
  const bool is_equality = symbol == "==" || symbol == "!=";
  if (depends_on_unicode_case(sides[0], is_equality ? Relation::Equals : Relation::Less, sides[1])) {
    return derive_unknown(symbol, sides, expression.excerpt);
  }
  const auto make_result = [&](bool is_true) { return Value::make_bool(is_true, expression.excerpt); };
  if (is_equality)
    return make_result(solver_.decide_relation(sides[0], Relation::Equals, sides[1]) == (symbol == "=="));
  const Value& lower = sides[symbol.front() == '<' ? 0 : 1];
  const Value& higher = sides[symbol.front() == '<' ? 1 : 0];
  if (symbol.size() == 1) return make_result(solver_.decide_relation(lower, Relation::Less, higher));
  // For an unknown, `n <= 1` is evaluated as the negation of `n > 1`, so that the two are consistent.
  if (!lower.is_known() || !higher.is_known())
    return make_result(!solver_.decide_relation(higher, Relation::Less, lower));
  return make_result(is_loosely_less(lower, higher) || is_loosely_equal(lower, higher));
}

Value Evaluator::evaluate_call(const Expression& expression) {
  const std::string_view name = expression.text;
  if (name == "always") return Value::make_bool(true, expression.excerpt);
  if (is_status_function(name)) return Value::make_bool(contexts_.has_status(expression), expression.excerpt);
  if (name == "case") return evaluate_case(expression);
  return apply_function(expression, evaluate_all(expression.operands), solver_);
}

Value Evaluator::evaluate_case(const Expression& expression) {
  const std::vector<Expression>& arguments = expression.operands;
  for (std::size_t index = 0; index + 1 < arguments.size(); index += 2) {
    const Value condition = evaluate_expression(arguments[index]);
    if (condition.is_known() && condition.kind != Value::Kind::Boolean) {
      solver_.get_paths().add_error({arguments[index].excerpt, "a condition of `case` must be `true` or `false`",
                                     "compare the value with something, as in `inputs.size != ''`",
                                     condition.origin.may_be_guarded});
      return derive_unknown("case", std::vector{condition}, expression.excerpt);
    }
    if (solver_.decide_truthy(condition)) return evaluate_expression(arguments[index + 1]);
  }
  return evaluate_expression(arguments.back());
}

}  // namespace fleetc::github
