// The variables and values of the evaluator. statements.cpp has its control flow.
#include "compiler/frontend/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler/frontend/expression.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The amount that costs one unit of the work budget.
constexpr std::size_t bytes_scanned_per_unit = 16;
// Variables can wrap a value in more lists than the parser allows. This bounds the recursion of a traversal.
constexpr std::size_t max_value_depth = 2 * limits::depth * limits::depth;

void record_value(const Value& value, ExpressionValues& values) {
  constexpr std::size_t max_fields = 256;
  if (values.is_truncated) return;
  std::string summary = summarize_value(value);
  if (std::ranges::contains(values.texts, summary)) return;
  values.is_truncated = values.texts.size() == ExpressionValues::max_count;
  if (values.is_truncated) return;
  values.texts.push_back(std::move(summary));
  if (value.kind != Value::Kind::Fields) return;
  for (std::size_t index = 0; index < std::min(value.items.size(), 2 * max_fields); index += 2)
    values.fields.try_emplace(std::string(value.items[index].text), summarize_value(value.items[index + 1]));
}

}  // namespace

Diagnostic& Evaluator::report_error(Code code, Span span, std::string_view subject, std::string message) {
  return front_.report_diagnostic(code, {span, frame_.trace}, subject, std::move(message));
}

void Evaluator::report_duplicate(Span span, std::string_view name, Span first) {
  report_error(Code::Duplicate, span, name, fmt::format("{} is defined twice", quote_code(name)))
      .add_note("first defined here", first)
      .set_help("rename or remove one");
}

void Evaluator::record_reference(Span use, Span target, std::string_view name) {
  References& references = front_.context.references;
  if (references.is_enabled && target.is_known() && recorded_references_.emplace(use, target).second)
    references.add_reference(use, target, std::nullopt, name);
}

void Evaluator::declare_let(Syntax let) {
  const std::optional<Syntax> name = let.get_child(0);
  if (!name) return front_.skipped.add_text(let.get_source());
  front_.context.budget.consume_work(cost::name_run, name->get_span());
  record_reference(name->get_span(), name->get_span(), name->get_source());
  const auto [entry, is_new] = globals_.try_emplace(
      name->get_source(), Variable{name->get_span(), let.has_error() ? std::nullopt : let.get_child(1)});
  if (!is_new) report_duplicate(name->get_span(), name->get_source(), entry->second.name);
}

Value Evaluator::evaluate_value(Syntax value) {
  front_.context.budget.consume_work(value.is_text() ? cost::syntax_node : cost::value, value.get_span());
  if (value.has_error()) return {.span = value.get_span()};
  return value.is_text() ? evaluate_text(value) : evaluate_items(value);
}

Value Evaluator::evaluate_items(Syntax list_or_fields) {
  const bool is_list = list_or_fields.get_kind() == SyntaxKind::List;
  Value value{
      .kind = is_list ? Value::Kind::List : Value::Kind::Fields, .span = list_or_fields.get_span(), .is_literal = true};
  std::vector<Value> items;
  const std::size_t count = list_or_fields.count_children() * (is_list ? 1 : 2);
  front_.context.budget.consume_work(count * cost::value, value.span);
  items.reserve(count);
  const auto add_item = [&](Syntax item) {
    items.push_back(evaluate_value(item));
    value.node_count = std::min(value.node_count + items.back().node_count, limits::work);
    value.depth = std::max(value.depth, items.back().depth);
  };
  for (const Syntax child : list_or_fields) {
    if (is_list) {
      add_item(child);
      continue;
    }
    for (const Syntax name_or_value : child) add_item(name_or_value);
    if (child.is_append()) {
      report_error(Code::BadValue, child.get_span(), "+=", "`+=` adds only to a field of a declaration")
          .set_help("write `=`");
      value.kind = Value::Kind::Invalid;
    }
  }
  if (++value.depth > max_value_depth)
    throw LimitExceeded(value.span, fmt::format("lists and records go more than {} deep", max_value_depth));
  value.items = front_.arena.copy_items<Value>(items);
  return value;
}

Value Evaluator::evaluate_text(Syntax text) {
  Value value{Value::Kind::Text, text.get_kind() == SyntaxKind::Word, text.get_span()};
  check_text_length(text.get_source().size(), value.span);
  front_.context.budget.consume_work(text.get_source().size() / bytes_scanned_per_unit, text.get_span());
  if (const std::optional<std::string_view> plain = get_plain_text(text)) {
    value.text = *plain;
    value.has_bare_group &= plain->contains('[');
    return value;
  }
  const std::vector<TextSegment> segments = split_segments(text);
  if (segments.size() == 1 && segments.front().is_reference) return evaluate_interpolation(segments.front());
  const bool is_word = std::exchange(value.has_bare_group, false);
  std::string joined;
  for (const TextSegment& segment : segments) {
    const Value part = segment.is_reference
                           ? evaluate_interpolation(segment)
                           : Value{Value::Kind::Text, is_word && segment.text.contains('['), {}, segment.text};
    if (part.kind == Value::Kind::Unknown || (part.kind == Value::Kind::Null && frame_.is_deferred)) {
      if (value.kind == Value::Kind::Text) value.kind = Value::Kind::Unknown;
    } else if (part.kind != Value::Kind::Text) {
      value.kind = Value::Kind::Invalid;
      if (part.kind == Value::Kind::Invalid) continue;
      report_error(Code::BadValue, segment.span, segment.text,
                   fmt::format("`{}` is not a single value, so it cannot be part of a text", segment.text))
          .add_note("it is written here", part.span)
          .set_help(part.kind == Value::Kind::Null   ? "it is `null`: choose a text with `? :`"
                    : part.kind == Value::Kind::List ? "loop over it with `for`"
                                                     : "select a field, or loop with `for key, value in ...`");
    }
    check_text_length(joined.size() + part.text.size(), value.span);
    joined += part.text;
    value.has_bare_group |= part.has_bare_group;
  }
  front_.context.budget.consume_work(joined.size() / cost::bytes_per_unit, text.get_span());
  value.text = front_.arena.copy_text(joined);
  return value;
}

Value Evaluator::evaluate_interpolation(const TextSegment& segment) {
  const Syntax expression = *segment.expression;
  // `let 8 = ...` and `let true = ...` are valid, so a variable has priority over a literal that stands alone.
  const bool is_variable = expression.get_kind() == SyntaxKind::Variable ||
                           (expression.get_kind() == SyntaxKind::Literal && find_variable(segment.text) != nullptr);
  const Value value = is_variable ? resolve_variable(expression.get_source(), segment.span, expression.get_span())
                                  : ExpressionEvaluator(*this).evaluate_root(expression);
  if (front_.context.references.is_enabled && value.kind != Value::Kind::Invalid &&
      value.kind != Value::Kind::Unknown) {
    record_value(value, front_.context.references.values[segment.span]);
  }
  return value;
}

Evaluator::Variable* Evaluator::find_variable(std::string_view name) {
  for (Scope* scope : {frame_.locals, &globals_}) {
    if (scope == nullptr) continue;
    if (const auto entry = scope->find(name); entry != scope->end()) return &entry->second;
  }
  return nullptr;
}

Value Evaluator::resolve_variable(std::string_view name, Span use, Span name_span) {
  front_.context.budget.consume_work(cost::match, use);
  Variable* variable = find_variable(name);
  if (variable == nullptr) {
    report_unknown_variable(name, name_span);
    return {};
  }
  record_reference(use, variable->name, name);
  return evaluate_variable(name, *variable, use);
}

Value Evaluator::evaluate_variable(std::string_view name, Variable& variable, Span use) {
  if (variable.in_progress) {
    report_error(Code::Cycle, use, name, fmt::format("`{}` is defined in terms of itself", name))
        .add_note("its definition starts here", variable.name)
        .set_help("write a value in place of one of the references");
    return {};
  }
  if (!variable.value) {
    check_depth(variables_in_progress_.size() + 1, use, "`let` names");
    variables_in_progress_.push_back(&variable);
    variable.in_progress = true;
    // A top-level let has one value for all uses, so no local variable is visible in it.
    const Frame caller = std::exchange(frame_, variable.is_local ? frame_ : Frame());
    variable.value = variable.syntax ? evaluate_value(*variable.syntax) : Value();
    frame_ = caller;
    variable.in_progress = false;
    variables_in_progress_.pop_back();
    check_depth(++variable.chain_length, variable.name, "`let` names");
  }
  // A local variable starts a new chain, as the top-level lets have their own limit.
  if (!variables_in_progress_.empty() && variables_in_progress_.back()->is_local == variable.is_local) {
    std::size_t& length = variables_in_progress_.back()->chain_length;
    length = std::max(length, variable.chain_length);
  }
  return *variable.value;
}

void Evaluator::report_unknown_variable(std::string_view name, Span span) {
  if (front_.skipped.may_declare(name)) return;
  Diagnostic& diagnostic = report_error(Code::UnknownName, span, name, fmt::format("`{}` is not defined", name));
  if (diagnostic.message.empty()) return;  // It is a duplicate.
  diagnostic.help = frame_.is_module
                        ? "a module sees only its parameters and the top-level `let`s: pass it as a parameter"
                        : fmt::format("define it with `let {} = ...`", name);
  const auto is_operand = [this](std::string_view text) {
    return find_variable(text) != nullptr || std::ranges::all_of(text, is_digit);
  };
  for (std::size_t minus = name.find('-'); minus < name.size() - 1; minus = name.find('-', minus + 1)) {
    front_.context.budget.consume_work(name.size(), span);
    const std::string_view left = minus == 0 ? "0" : name.substr(0, minus);
    const std::string_view right = name.substr(minus + 1);
    if (is_operand(left) && is_operand(right)) {
      diagnostic.help =
          fmt::format("a name may contain `-`, so subtraction needs blanks: write `{} - {}`", left, right);
      return;
    }
    if (!right.contains('-')) diagnostic.help += fmt::format("; to subtract, write `{} - {}`", left, right);
  }
  if (!global_names_) global_names_.emplace(list_keys(globals_));
  std::optional<std::string> suggestion;
  if (frame_.locals != nullptr) suggestion = suggest_name(name, list_keys(*frame_.locals));
  add_suggestion(diagnostic, front_.context.sources, name,
                 suggestion ? suggestion : global_names_->suggest_correction(name));
}

const Evaluator::RecordIndex* Evaluator::index_record(const Value& record) {
  const auto [entry, is_new] = record_indices_.try_emplace(record.items.data());
  std::optional<RecordIndex>& index = entry->second;
  if (!is_new) return index ? &*index : nullptr;
  front_.context.budget.consume_work(cost::name_run + record.items.size() * cost::value, record.span);
  RecordIndex fields;
  for (std::size_t i = 0; i < record.items.size(); i += 2) {
    const Value& key = record.items[i];
    if (key.kind == Value::Kind::Invalid) return nullptr;
    if (key.kind != Value::Kind::Text) {
      report_error(Code::BadValue, record.span, "", "a field's name must be text, not " + describe_value(key))
          .set_help("write each field as `name = value`");
      return nullptr;
    }
    front_.context.budget.consume_work(key.text.size() / bytes_scanned_per_unit, record.span);
    if (const auto [first, is_first] = fields.try_emplace(key.text, &key); !is_first) {
      report_duplicate(key.span, key.text, first->second->span);
      return nullptr;
    }
  }
  return &index.emplace(std::move(fields));
}

DeferredCondition Evaluator::defer_condition(Syntax condition) {
  const Scope& scope = captured_scopes_.emplace_back(frame_.locals != nullptr ? *frame_.locals : Scope());
  front_.context.budget.consume_work((scope.size() + 1) * cost::name_run, condition.get_span());
  return {condition, frame_.trace, captured_scopes_.size() - 1};
}

std::optional<Value> Evaluator::find_captured_value(const DeferredCondition& condition, std::string_view name) const {
  for (const Scope* scope : {&captured_scopes_[condition.scope_index], &globals_}) {
    if (const auto found = scope->find(name); found != scope->end()) return found->second.value;
  }
  return std::nullopt;
}

ConditionResult Evaluator::evaluate_deferred(const DeferredCondition& condition, std::string_view name,
                                             const Value& value) {
  Scope& scope = captured_scopes_[condition.scope_index];
  scope.insert_or_assign(name, Variable{.value = value, .is_local = true});
  const Frame caller = std::exchange(frame_, {.locals = &scope, .trace = condition.trace, .is_deferred = true});
  const ConditionResult result = evaluate_condition(condition.syntax);
  frame_ = caller;
  scope.erase(name);
  return result;
}

ConditionResult Evaluator::evaluate_condition(Syntax condition) {
  return ExpressionEvaluator(*this).convert_condition({evaluate_value(condition), condition.get_span()});
}

}  // namespace fleetc
