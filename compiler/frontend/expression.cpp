#include "compiler/frontend/expression.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace fleetc {
namespace {

// Bounds the stack: the parser limits the depth of one expression, but a variable can lead into another.
constexpr std::size_t max_expression_depth = 8 * limits::depth;

// Returns the unit of `left SYMBOL right`, or nullopt if the operator does not apply to these units.
std::optional<Quantity::Unit> combine_units(char symbol, Quantity::Unit left, Quantity::Unit right) {
  constexpr Quantity::Unit none = Quantity::Unit::None;
  if ((symbol == '*' || symbol == '/') && right == none) return left;
  if (symbol == '*') return left == none ? std::optional(right) : std::nullopt;
  if (left != right) return std::nullopt;
  return symbol == '/' ? none : left;
}

}  // namespace

Diagnostic& ExpressionEvaluator::fail(Span span, std::string message, std::string help, Code code) {
  if (failure_) return discarded_.emplace();
  failure_ = Value::Kind::Invalid;
  return evaluator_.report_error(code, span, front_.context.sources.get_text(span).substr(0, 100), std::move(message))
      .set_help(std::move(help));
}

void ExpressionEvaluator::fail_type(const Operand& operand, std::string_view expected, std::string help) {
  if (failure_) return;
  if (operand.kind == Value::Kind::Invalid || operand.kind == Value::Kind::Unknown) {
    failure_ = operand.kind;
  } else if (operand.kind == Value::Kind::Null && evaluator_.frame_.is_deferred) {
    failure_ = Value::Kind::Unknown;
  } else {
    Diagnostic& diagnostic = fail(operand.use, fmt::format("expected {}, found {}", expected, describe_value(operand)),
                                  help.empty() ? fmt::format("write {} here", expected) : std::move(help));
    if (operand.span.is_known() && !operand.use.contains(operand.span))
      diagnostic.add_note("the value is written here", operand.span);
  }
}

Value ExpressionEvaluator::evaluate_root(Syntax expression) {
  const std::size_t depth = evaluator_.expression_depth_;
  try {
    const Value value = evaluate_operand(expression);
    if (!failure_) return value;
  } catch (const LimitExceeded& limit) {
    if (limit.get_span().is_known()) throw;
    // An arithmetic overflow has no span, and ends only this expression.
    evaluator_.expression_depth_ = depth;
    consume_work(4 * cost::file, expression.get_span());
    fail(expression.get_span(), fmt::format("overflow: {}", limit.what()), "use smaller numbers", Code::Limit);
  }
  return {.kind = *failure_, .span = expression.get_span()};
}

ConditionResult ExpressionEvaluator::convert_condition(const Operand& operand) {
  const bool is_true = read_boolean(operand);
  if (failure_) return failure_ == Value::Kind::Unknown ? ConditionResult::NotChecked : ConditionResult::Invalid;
  return is_true ? ConditionResult::True : ConditionResult::False;
}

ExpressionEvaluator::Operand ExpressionEvaluator::evaluate_operand(Syntax expression) {
  const Span span = expression.get_span();
  consume_work(cost::syntax_node, span);
  if (failure_) return {{}, span};
  if (++evaluator_.expression_depth_ > max_expression_depth)
    throw LimitExceeded(span,
                        fmt::format("expressions and their variables go more than {} deep", max_expression_depth));
  const Operand operand{evaluate_node(expression), span};
  --evaluator_.expression_depth_;
  if (operand.kind == Value::Kind::Invalid) fail_type(operand, "");
  return operand;
}

Value ExpressionEvaluator::evaluate_node(Syntax expression) {
  const Span span = expression.get_span();
  switch (expression.get_kind()) {
    case SyntaxKind::Variable: return evaluator_.resolve_variable(expression.get_source(), span, span);
    case SyntaxKind::Literal: return evaluate_literal(expression);
    case SyntaxKind::Not: return make_boolean(!read_boolean(evaluate_operand(*expression.begin())), span);
    case SyntaxKind::Call: return evaluate_call(expression);
    case SyntaxKind::Access: return evaluate_access(expression);
    case SyntaxKind::Operation: return evaluate_operation(expression);
    case SyntaxKind::Conditional:
      return evaluate_operand(*expression.get_child(read_boolean(evaluate_operand(*expression.begin())) ? 1 : 2));
    default: return evaluate_operand(*expression.begin());
  }
}

Value ExpressionEvaluator::evaluate_literal(Syntax literal) {
  const std::string_view source = literal.get_source();
  if (source == "null") return {.kind = Value::Kind::Null, .span = literal.get_span()};
  Value value{Value::Kind::Text, false, literal.get_span(), source};
  if (source.front() != '\'') {
    value.is_number = !is_letter(source.front());
    return value;
  }
  value.text = source.substr(1, source.size() - 2);
  if (!value.text.contains('\'')) return value;
  std::string text;
  for (std::size_t i = 0; i < value.text.size(); i += value.text[i] == '\'' ? 2U : 1U) text += value.text[i];
  return make_text(text, value.span);
}

Value ExpressionEvaluator::evaluate_access(Syntax access) {
  auto part = access.begin();
  Operand result = evaluate_operand(*part);
  for (++part; part != access.end() && !failure_; ++part) {
    const Syntax selector = *part;
    const Span span = selector.get_span();
    const bool is_name = selector.get_kind() == SyntaxKind::Identifier;
    const Operand key = is_name ? Operand{{Value::Kind::Text, false, span, selector.get_source()}, span}
                                : evaluate_operand(*selector.begin());
    const Value selected =
        result.kind == Value::Kind::List && !is_name ? select_item(result, key) : select_field(result, key);
    result = {selected, {span.file, result.use.begin, span.end}};
  }
  return result;
}

const Value* ExpressionEvaluator::find_key(const Operand& record, std::string_view name) {
  consume_work(cost::syntax_node, record.use);
  if (!record.is_literal) {
    for (std::size_t i = 0; i < record.items.size(); i += 2) {
      consume_work(cost::step, record.use);
      if (record.items[i].text == name) return &record.items[i];
    }
  } else if (const Evaluator::RecordIndex* index = evaluator_.index_record(record)) {
    if (const auto entry = index->find(name); entry != index->end()) return entry->second;
  } else {
    fail_type({}, "");
  }
  return nullptr;
}

Value ExpressionEvaluator::select_field(const Operand& record, const Operand& key) {
  if (record.kind != Value::Kind::Fields)
    fail_type(record, "a record",
              "`.name` selects a record's field, and `[0]` a list's item; text goes in single quotes");
  const std::string_view name = read_text(key);
  if (failure_) return {};
  if (const Value* found = find_key(record, name)) {
    if (record.is_literal) evaluator_.record_reference(key.use, found->span, name);
    return *std::next(found);
  }
  if (record.is_open) return {.kind = Value::Kind::Null, .span = key.use};
  Diagnostic& diagnostic =
      fail(key.use,
           fmt::format("{} has no field {}", quote_code(front_.context.sources.get_text(record.use)), quote_code(name)),
           "", Code::UnknownName);
  if (diagnostic.message.empty()) return {};  // It is a duplicate.
  consume_work(record.items.size() * cost::value, key.use);
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < record.items.size(); i += 2) names.push_back(record.items[i].text);
  const std::optional<std::string> suggestion = suggest_name(name, names);
  if (!suggestion)
    diagnostic.help = names.empty() ? "it is empty" : "its fields are " + truncate_text(format_names(names), 600);
  add_suggestion(diagnostic, front_.context.sources, name, suggestion);
  return {};
}

Value ExpressionEvaluator::select_item(const Operand& list, const Operand& index) {
  const Count position = read_integer(index);
  if (position >= 0 && position < std::ssize(list.items)) return list.items[static_cast<std::size_t>(position)];
  fail(index.use,
       fmt::format("index {} is outside a list of {}", position, format_count(std::ssize(list.items), "item")),
       list.items.empty() ? "test `length` first" : fmt::format("the indices are 0 to {}", list.items.size() - 1));
  return {};
}

Value ExpressionEvaluator::evaluate_operation(Syntax operation) {
  auto part = operation.begin();
  Operand result = evaluate_operand(*part);
  for (++part; part != operation.end() && !failure_; ++part) {
    const std::string_view symbol = (*part).get_source();
    ++part;
    const Span span{result.use.file, result.use.begin, (*part).get_span().end};
    if (symbol == "&&" || symbol == "||") {
      const bool left = read_boolean(result);
      if (left == (symbol == "||")) return make_boolean(left, operation.get_span());
      result = {make_boolean(read_boolean(evaluate_operand(*part)), span), span};
    } else {
      result = {apply_operator(symbol, result, evaluate_operand(*part), span), span};
    }
  }
  return result;
}

Value ExpressionEvaluator::apply_operator(std::string_view symbol, const Operand& left, const Operand& right,
                                          Span span) {
  if (symbol == "==" || symbol == "!=") return make_boolean(is_equal(left, right) == (symbol == "=="), span);
  if (symbol == "..") return make_range(left, right, span);
  if (symbol.front() != '<' && symbol.front() != '>') return apply_arithmetic(symbol.front(), left, right, span);
  const std::strong_ordering order = compare_operands(left, right);
  return make_boolean(std::is_eq(order) ? symbol.size() == 2 : std::is_lt(order) == (symbol.front() == '<'), span);
}

Value ExpressionEvaluator::apply_arithmetic(char symbol, const Operand& left, const Operand& right, Span span) {
  const auto [a, left_unit] = read_quantity(left);
  const auto [b, right_unit] = read_quantity(right);
  const std::optional<Quantity::Unit> unit = combine_units(symbol, left_unit, right_unit);
  if (!unit) {
    fail(span,
         fmt::format("`{}` cannot combine the units of {} and {}", symbol, describe_value(left), describe_value(right)),
         "add or subtract sizes, as in `64GiB + 1GiB`, and scale them by a number, as in `64GiB * 2`");
  }
  if ((symbol == '/' || symbol == '%') && b == 0)
    fail(right.use, "division by zero", "test the divisor with `? :` or `if`");
  if (failure_) return {};
  if (symbol == '*') return make_number({a * b, *unit}, span);
  if (symbol == '+' || symbol == '-') return make_number({symbol == '+' ? a + b : a - b, *unit}, span);
  const Fraction quotient = b < 0 ? (a * -1) / (b * -1) : a / b;
  return make_number({symbol == '/' ? quotient : a - b * quotient.floor(), *unit}, span);
}

Value ExpressionEvaluator::make_range(const Operand& first, const Operand& last, Span span) {
  // A number is stored twice while the list is built.
  constexpr std::size_t item_cost = 2 * cost::value;
  const Count begin = read_integer(first);
  const Count count = std::max<Count>(read_integer(last) - begin + 1, 0);
  const auto size = static_cast<std::size_t>(count);
  if (size > limits::work / (item_cost + cost::value)) {
    fail(span,
         fmt::format("a range of {} numbers takes more than {} million steps of work", format_with_separators(count),
                     limits::work / 1'000'000),
         "make the range shorter; for node names, write a hostlist such as `gpu_[1-9999]`", Code::Limit);
  }
  if (failure_) return {};
  consume_work(size * item_cost, span);
  std::vector<Value> items;
  items.reserve(size);
  for (Count i = 0; i < count; ++i) items.push_back(make_number({begin + i}, span));
  return {.kind = Value::Kind::List,
          .span = span,
          .items = front_.arena.copy_items<Value>(items),
          .node_count = size + 1,
          .depth = 1};
}

bool ExpressionEvaluator::is_equal(const Operand& left, const Operand& right) {
  if (left.kind == Value::Kind::Null || right.kind == Value::Kind::Null) return left.kind == right.kind;
  const std::string_view a = read_text(left, "a single value");
  const std::string_view b = read_text(right, "a single value");
  if (!left.is_number && !right.is_number) return a == b;
  consume_work(cost::value, left.use);
  return parse_number_or_size(a) == parse_number_or_size(b);
}

std::strong_ordering ExpressionEvaluator::compare_operands(const Operand& left, const Operand& right) {
  if (const std::optional<Date> date = Date::parse_iso(left.text)) {
    const std::optional<Date> other = Date::parse_iso(right.text);
    if (!other) fail_type(right, "a date", "write a date in single quotes, as in `'2025-11-24'`");
    return date <=> other;
  }
  const Quantity a = read_quantity(left);
  const Quantity b = read_quantity(right);
  if (a.unit != b.unit && a.amount != 0 && b.amount != 0) {
    fail(right.use, fmt::format("{} and {} have different units", describe_value(left), describe_value(right)),
         "compare a number with a number, GiB with GiB, and GB with GB");
  }
  return a.amount <=> b.amount;
}

std::string_view ExpressionEvaluator::read_text(const Operand& operand, std::string_view expected) {
  consume_work(cost::step + operand.text.size() / cost::bytes_per_unit, operand.use);
  if (operand.kind != Value::Kind::Text) fail_type(operand, expected);
  return operand.text;
}

Quantity ExpressionEvaluator::read_quantity(const Operand& operand) {
  consume_work(cost::syntax_node, operand.use);
  const std::optional<Quantity> quantity = parse_number_or_size(read_text(operand, "a number or a size"));
  if (!quantity) fail_type(operand, "a number or a size", "to join texts, write them side by side, as in `${a}-${b}`");
  return quantity.value_or(Quantity());
}

Count ExpressionEvaluator::read_integer(const Operand& operand) {
  const std::optional<Quantity> quantity = parse_number_or_size(read_text(operand, "a whole number"));
  const bool is_number = quantity && quantity->unit == Quantity::Unit::None;
  if (is_number && quantity->amount.is_integer()) return quantity->amount.floor();
  fail_type(operand, "a whole number", is_number ? "round it with `floor` or `ceil`" : "");
  return 0;
}

bool ExpressionEvaluator::read_boolean(const Operand& operand) {
  if (operand.kind != Value::Kind::Text || (operand.text != "true" && operand.text != "false"))
    fail_type(operand, "`true` or `false`",
              "no other value is a condition: write a comparison, such as `${count > 0}`");
  return operand.text == "true";
}

Value ExpressionEvaluator::make_text(std::string_view text, Span span) {
  consume_work(text.size() / cost::bytes_per_unit, span);
  return {Value::Kind::Text, false, span, front_.arena.copy_text(text)};
}

Value ExpressionEvaluator::make_number(Quantity quantity, Span span) {
  consume_work(cost::value, span);
  Value value = make_text(format_number_or_size(quantity), span);
  value.is_number = true;
  return value;
}

}  // namespace fleetc
