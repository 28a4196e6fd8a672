// The control flow of the evaluator: blocks, `if`, `for`, `module` and `use`.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler/frontend/evaluator.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {

void Evaluator::run_statement(Syntax statement, const Sink& sink) {
  if (statement.get_kind() == SyntaxKind::Let) {
    if (const std::optional<Syntax> name = statement.get_child(0))
      evaluate_variable(name->get_source(), globals_.at(name->get_source()), name->get_span());
    return;
  }
  Scope locals;
  const Frame caller = std::exchange(frame_, {.locals = &locals});
  run_nested(statement, sink);
  frame_ = caller;
}

void Evaluator::run_nested(Syntax statement, const Sink& sink) {
  const SyntaxKind kind = statement.get_kind();
  if (kind == SyntaxKind::Declaration) return sink(statement, frame_.trace);
  if (kind == SyntaxKind::Module) return;
  if (statement.has_error()) return front_.skipped.add_unknown_text();
  if (kind == SyntaxKind::Loop) run_loop(statement, sink);
  if (kind == SyntaxKind::If) run_branch(statement, sink);
  if (kind == SyntaxKind::Use) run_use(statement, sink);
}

void Evaluator::run_block(Syntax body, const Sink& sink) {
  check_depth(++block_depth_, body.get_span(), "loops, conditions and modules");
  std::vector<std::pair<std::string_view, Variable*>> lets;
  for (const Syntax statement : body) {
    front_.context.budget.consume_work(cost::step, statement.get_span());
    const std::optional<Syntax> name = statement.get_kind() == SyntaxKind::Let ? statement.get_child(0) : std::nullopt;
    Variable* variable = name ? declare_local(*name, "") : nullptr;
    if (variable == nullptr) continue;
    if (!statement.has_error()) variable->syntax = statement.get_child(1);
    lets.emplace_back(name->get_source(), variable);
  }
  // Evaluating all lets first keeps the variables of nested blocks out of their scope.
  for (const auto& [name, variable] : lets) evaluate_variable(name, *variable, variable->name);
  for (const Syntax statement : body) run_nested(statement, sink);
  for (const auto& [name, variable] : lets) frame_.locals->erase(name);
  --block_depth_;
}

Evaluator::Variable* Evaluator::declare_local(Syntax name, std::string_view role) {
  const std::string_view text = name.get_source();
  front_.context.budget.consume_work(cost::value + text.size() / cost::bytes_per_unit, name.get_span());
  if (const Variable* other = find_variable(text)) {
    front_
        .report_diagnostic(Code::Duplicate, name.get_span(), text, fmt::format("{}`{}` hides another name", role, text))
        .add_note("the other is defined here", other->name)
        .set_help("rename one");
    return nullptr;
  }
  record_reference(name.get_span(), name.get_span(), text);
  return &frame_.locals->try_emplace(text, Variable{.name = name.get_span(), .is_local = true}).first->second;
}

void Evaluator::run_branch(Syntax statement, const Sink& sink) {
  ConditionResult result = ConditionResult::True;
  for (const Syntax part : statement) {
    if (part.get_kind() != SyntaxKind::Body) {
      result = evaluate_condition(part);
      if (result == ConditionResult::Invalid) return front_.skipped.add_unknown_text();
    } else if (std::exchange(result, ConditionResult::True) == ConditionResult::True) {
      return run_block(part, sink);
    }
  }
}

void Evaluator::run_loop(Syntax loop, const Sink& sink) {
  const Syntax names = *loop.get_child(0);
  warn_about_range_word(*loop.get_child(1));
  const Value items = evaluate_value(*loop.get_child(1));
  std::vector<Variable*> variables;
  std::vector<std::string_view> declared;
  for (const Syntax name : names) {
    variables.push_back(declare_local(name, "loop name "));
    if (variables.back() != nullptr) declared.push_back(name.get_source());
  }
  if (declared.size() == variables.size()) {
    run_iterations(loop, items, variables, sink);
  } else {
    front_.skipped.add_unknown_text();
  }
  for (const std::string_view name : declared) frame_.locals->erase(name);
}

void Evaluator::run_iterations(Syntax loop, const Value& items, std::span<Variable* const> variables,
                               const Sink& sink) {
  const Syntax names = *loop.get_child(0);
  const Syntax body = *loop.get_child(2);
  const std::size_t count = variables.size();
  const auto run_iteration = [&](const Value& item) {
    std::string summary = summarize_value(item);
    front_.context.budget.consume_work(
        cost::loop_iteration + count + (summary.size() + names.get_source().size()) / cost::bytes_per_unit,
        names.get_span());
    if (item.kind == Value::Kind::Invalid) return front_.skipped.add_unknown_text();
    if (count > 1 && (item.kind != Value::Kind::List || item.items.size() != count)) {
      report_error(Code::BadValue, item.span, summary,
                   fmt::format("the loop has {0} names, so each item must be a list of {0} values", count))
          .set_help(item.kind == Value::Kind::Fields ? "a record is iterated with `for key, value in RECORD`"
                                                     : "write the items as in `for cpus, gpus in [[16, 1], [48, 4]]`");
      return front_.skipped.add_unknown_text();
    }
    for (std::size_t i = 0; i < count; ++i) variables[i]->value = count == 1 ? item : item.items[i];
    const Trace outer = frame_.trace;
    frame_.trace = front_.context.diagnostics.add_trace_step(
        {TraceStep::Kind::LoopIteration, item.span, std::string(names.get_source()), std::move(summary), outer});
    run_block(body, sink);
    frame_.trace = outer;
  };
  if (items.kind == Value::Kind::Fields && count == 2) {
    if (index_record(items) == nullptr) return front_.skipped.add_unknown_text();
    front_.context.budget.consume_work(items.items.size() * cost::value, names.get_span());
    for (std::size_t i = 0; i < items.items.size(); i += 2)
      run_iteration({.kind = Value::Kind::List, .span = items.items[i].span, .items = items.items.subspan(i, 2)});
    return;
  }
  if (items.kind != Value::Kind::List) return run_iteration(items);
  const auto is_literal_row = [&items](const Value& item) {
    return item.kind == Value::Kind::List && item.is_literal && items.span.contains(item.span);
  };
  const bool has_rows = count > 1 || std::ranges::all_of(items.items, is_literal_row);
  front_.context.budget.consume_work((has_rows ? items.items.size() : items.node_count) * cost::value, items.span);
  if (!has_rows) return for_each_flattened(items, run_iteration);
  for (const Value& row : items.items) run_iteration(row);
}

// A list of several such words is not reported, as they are valid parts of range groups.
void Evaluator::warn_about_range_word(Syntax items) {
  const std::optional<Syntax> word =
      items.get_kind() == SyntaxKind::List && !items.get_child(1) ? items.get_child(0) : std::nullopt;
  if (!word || word->get_kind() != SyntaxKind::Word) return;
  std::string_view rest = word->get_source();
  const std::optional<unsigned> first = take_number<unsigned>(rest);
  const std::optional<unsigned> last =
      first && rest.starts_with('-') ? parse_number<unsigned>(rest.substr(1)) : std::nullopt;
  if (!last || *first >= *last) return;
  front_
      .report_diagnostic(Code::BadValue, items.get_span(), word->get_source(),
                         fmt::format("`{}` is one word and not a range, so the loop runs once", word->get_source()))
      .set_help(
          fmt::format("write `${{{}..{}}}` for a range, or `\"{}\"` for the word", *first, *last, word->get_source()))
      .severity = Severity::Warning;
}

void Evaluator::declare_module(Syntax module) {
  const std::optional<Syntax> name = module.get_child(0);
  if (!name) return front_.skipped.add_text(module.get_source());
  front_.context.budget.consume_work(cost::declaration, name->get_span());
  record_reference(name->get_span(), name->get_span(), name->get_source());
  const auto [entry, is_new] =
      modules_.try_emplace(name->get_source(), Module{.syntax = module, .has_error = module.has_error()});
  if (!is_new)
    return report_duplicate(name->get_span(), name->get_source(), entry->second.syntax.get_child(0)->get_span());
  if (module.has_error()) return;
  for (const Syntax parameter : *module.get_child(1)) {
    const Syntax word = *parameter.get_child(0);
    front_.context.budget.consume_work(cost::name_run, word.get_span());
    record_reference(word.get_span(), word.get_span(), word.get_source());
    const auto [first, is_first] = entry->second.parameters.try_emplace(
        word.get_source(), Variable{.name = word.get_span(), .syntax = parameter.get_child(1), .is_local = true});
    if (!is_first) report_duplicate(word.get_span(), word.get_source(), first->second.name);
    entry->second.has_error |= !is_first;
  }
}

Evaluator::Module* Evaluator::resolve_module(Syntax name_syntax) {
  const Value name = evaluate_value(name_syntax);
  const Span span = name_syntax.get_span();
  if (name.kind == Value::Kind::Invalid) return nullptr;
  const auto entry = modules_.find(name.text);
  if (entry == modules_.end()) {
    if (front_.skipped.may_declare(name.text)) return nullptr;
    add_suggestion(report_error(Code::UnknownName, span, name.text, "there is no module " + describe_value(name))
                       .set_help("define it with `module name(parameter) { ... }`"),
                   front_.context.sources, name.text, suggest_name(name.text, list_keys(modules_)));
    return nullptr;
  }
  Module& module = entry->second;
  record_reference(span, module.syntax.get_child(0)->get_span(), name.text);
  if (module.in_progress) {
    report_error(Code::Cycle, span, name.text, fmt::format("module {} uses itself", quote_code(name.text)))
        .set_help("modules cannot be recursive: repeat with `for` instead");
  }
  return module.in_progress || module.has_error ? nullptr : &module;
}

// Returns the arguments as text for a note, or nullopt after reporting an error.
std::optional<std::string> Evaluator::bind_arguments(Syntax use, std::string_view module_name, Scope& parameters) {
  constexpr std::size_t max_summary_length = 200;
  const std::optional<Syntax> fields = use.get_child(1);
  const Value arguments = fields ? evaluate_value(*fields) : Value{Value::Kind::Fields};
  if (arguments.kind == Value::Kind::Invalid) return std::nullopt;
  std::string summary;
  for (std::size_t i = 0; i < arguments.items.size(); i += 2) {
    const Value& key = arguments.items[i];
    if (key.kind == Value::Kind::Invalid) return std::nullopt;
    const auto entry = parameters.find(key.text);
    if (entry == parameters.end()) {
      const std::vector<std::string_view> names = list_keys(parameters);
      add_suggestion(
          report_error(Code::UnknownName, key.span, key.text,
                       fmt::format("module `{}` has no parameter {}", module_name, describe_value(key)))
              .set_help(names.empty() ? "it has no parameters" : "its parameters are " + format_names(names)),
          front_.context.sources, key.text, suggest_name(key.text, names));
      return std::nullopt;
    }
    record_reference(key.span, entry->second.name, key.text);
    if (entry->second.value) {
      report_duplicate(key.span, key.text, entry->second.value->span);
      return std::nullopt;
    }
    entry->second.value = arguments.items[i + 1];
    if (summary.size() < max_summary_length)
      summary += fmt::format("{}{} = {}", i > 0 ? ", " : "", key.text, summarize_value(arguments.items[i + 1]));
  }
  return summary;
}

void Evaluator::run_use(Syntax use, const Sink& sink) {
  const Span span = use.get_child(0)->get_span();
  Module* module = resolve_module(*use.get_child(0));
  if (module == nullptr) return front_.skipped.add_unknown_text();
  const std::string_view name = module->syntax.get_child(0)->get_source();
  const Syntax parameters = *module->syntax.get_child(1);
  front_.context.budget.consume_work((module->parameters.size() + 2) * cost::name_run +
                                         (name.size() + parameters.get_source().size()) / cost::bytes_per_unit,
                                     span);
  Scope locals = module->parameters;
  std::optional<std::string> summary = bind_arguments(use, name, locals);
  if (!summary) return front_.skipped.add_unknown_text();
  for (const Syntax parameter : parameters) {
    const std::string_view parameter_name = parameter.get_child(0)->get_source();
    Variable& variable = locals.at(parameter_name);
    if (variable.value || variable.syntax) continue;
    report_error(Code::MissingField, span, parameter_name, fmt::format("module `{}` needs `{}`", name, parameter_name))
        .add_note("the parameter is declared here", variable.name)
        .set_help(fmt::format("add `{} = ...` to this `use`", parameter_name));
    variable.value = Value();
  }
  front_.context.budget.consume_work(summary->size() / cost::bytes_per_unit, span);
  const Trace trace = front_.context.diagnostics.add_trace_step(
      {TraceStep::Kind::ModuleUse, span, std::string(name), std::move(*summary), frame_.trace});
  const Frame caller = std::exchange(frame_, {.locals = &locals, .trace = trace, .is_module = true});
  module->in_progress = true;
  // Defaults are evaluated before the body, whose variables they must not see.
  for (const Syntax parameter : parameters) {
    const Syntax word = *parameter.get_child(0);
    evaluate_variable(word.get_source(), locals.at(word.get_source()), word.get_span());
  }
  run_block(*module->syntax.get_child(2), sink);
  module->in_progress = false;
  frame_ = caller;
}

}  // namespace fleetc
