#include "compiler/frontend/assertions.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/object_builder.h"
#include "support/text.h"

namespace fleetc {
namespace {

// The value of the variable `pool`: its resolved fields under their names in the language.
class PoolValue {
 public:
  // A field is `null` unless its element of `is_read` is true, so the cost is that of the fields that conditions read.
  PoolValue(const Pool& pool, const Record& record, const std::vector<bool>& is_read, const Fleet& fleet,
            Budget& budget)
      : span_(pool.location.span), budget_(budget) {
    std::vector<Value> entries;
    entries.reserve(2 * (is_read.size() + 2));
    const auto add_entry = [&](std::string_view name, const Value& value) {
      entries.push_back({.kind = Value::Kind::Text, .span = span_, .text = name});
      entries.push_back(value);
    };
    const auto convert_field = [&](std::string_view name, FieldValue value) {
      if (name == "nodes") value = list_nodes(pool, fleet);
      return std::visit([this](const auto& typed) { return convert(typed); },
                        apply_defaults(name, std::move(value), pool, record, fleet));
    };
    budget.consume_work(is_read.size() * cost::match, span_);
    add_entry("name", make_text(pool.name));
    auto is_field_read = is_read.begin();
    for_each_field<Pool>([&](const auto& field) {
      add_entry(field.spec.name, *is_field_read++ ? convert_field(field.spec.name, get_field_value(field, pool, fleet))
                                                  : convert(std::monostate()));
    });
    add_entry(description_field.name, convert_field(description_field.name, make_field_value(pool.description, fleet)));
    value_ = make_composite(Value::Kind::Fields, entries);
  }

  const Value& get_value() const { return value_; }

 private:
  // Returns `value`, except for the fields whose member in the model is not what the fleet means.
  static FieldValue apply_defaults(std::string_view name, FieldValue value, const Pool& pool, const Record& record,
                                   const Fleet& fleet) {
    if ((name == "labels" && pool.unknown.labels) || (name == "repositories" && pool.unknown.repositories)) return {};
    if (name == "machine" && pool.machines.size() < 2) return make_field_value(pool.machine, fleet);
    if (name == "like" || name == "until") return make_field_value(record.get_text(name), fleet);
    if (name == "template") return false;
    if (value.index() != 0) return value;
    if (name == "min" && !pool.nodes) return Count{0};
    if (name == "price" && pool.machines.size() == 1)
      return make_field_value(fleet.machines[pool.machine->value].price, fleet);
    if (name == "hosts" && !pool.slots && pool.size()) return (*pool.size() * pool.slice.value).ceil();
    return value;
  }

  std::vector<std::string> list_nodes(const Pool& pool, const Fleet& fleet) {
    std::vector<std::string> names;
    if (!pool.nodes) return names;
    budget_.consume_work(static_cast<std::size_t>(pool.size().value_or(0)) * cost::value, span_);
    for (const NodeId node : pool.nodes->value) names.push_back(fleet.nodes.get_name(node));
    return names;
  }

  Value make_text(std::string_view text, bool is_number = false) {
    budget_.consume_work(cost::match + text.size() / cost::bytes_per_unit, span_);
    return {.kind = Value::Kind::Text, .span = span_, .text = arena_.copy_text(text), .is_number = is_number};
  }

  Value make_composite(Value::Kind kind, std::span<const Value> items) {
    Value value{.kind = kind, .span = span_, .items = arena_.copy_items(items)};
    for (const Value& item : items) value.node_count += item.node_count;
    return value;
  }

  Value convert(std::monostate /*unknown*/) { return {.kind = Value::Kind::Null, .span = span_}; }
  Value convert(bool flag) { return make_text(flag ? "true" : "false"); }
  Value convert(Count count) { return make_text(fmt::to_string(count), true); }
  Value convert(const std::string& text) { return make_text(text); }
  Value convert(const auto& quantity) { return make_text(to_string(quantity), true); }
  template <class Element>
  Value convert(const std::vector<Element>& elements) {
    constexpr bool is_list = std::same_as<Element, std::string>;
    std::vector<Value> items;
    for (const Element& element : elements) {
      if constexpr (is_list) {
        items.push_back(make_text(element));
      } else {
        const auto& [key, entry] = element;
        items.insert(items.end(), {make_text(key), convert(entry)});
      }
    }
    Value value = make_composite(is_list ? Value::Kind::List : Value::Kind::Fields, items);
    value.is_open = !is_list;
    return value;
  }

  Span span_;
  Budget& budget_;
  Arena arena_;
  Value value_;
};

// Appends the value of each variable in `syntax` to `text`, so that `diff` shows a rule that a `let` has changed.
void append_variables(Syntax syntax, const DeferredCondition& condition, const Evaluator& evaluator,
                      std::string& text) {
  for (const Syntax child : syntax) append_variables(child, condition, evaluator, text);
  if (syntax.get_kind() != SyntaxKind::Variable || syntax.get_source() == "pool") return;
  if (const std::optional<Value> value = evaluator.find_captured_value(condition, syntax.get_source()))
    text += fmt::format(", {} = {}", syntax.get_source(), summarize_value(*value));
}

void report_result(ConditionResult result, const Record& assertion, const Pool& pool, FrontEnd& front) {
  const std::string name = quote_code(assertion.name.text);
  const Span condition = assertion.condition->syntax.get_span();
  if (result == ConditionResult::False) {
    const std::string message = assertion.get_text("message");
    front
        .report_diagnostic(Code::AssertionFailed, pool.location, pool.name,
                           fmt::format("pool {} fails assert {}{}{}", quote_code(pool.name), name,
                                       message.empty() ? "" : ": ", message))
        .add_note("this condition is false", condition)
        .set_help("change the pool, or narrow the `pools` of the assert");
  } else if (result == ConditionResult::NotChecked) {
    front
        .report_diagnostic(Code::NotChecked, pool.location, pool.name,
                           fmt::format("assert {} is not checked for pool {}", name, quote_code(pool.name)))
        .add_note("this condition reads a value that is `null`", condition)
        .set_help("state that field in the pool, or compare it with `null` first");
  }
}

}  // namespace

void check_assertions(Resolver& resolver, Evaluator& evaluator) {
  Declarations& declarations = resolver.get_declarations();
  FrontEnd& front = resolver.get_front_end();
  const Fleet& fleet = resolver.get_fleet();
  if (declarations.get_records(Kind::Assert).empty()) return;
  std::vector<std::vector<const Record*>> by_pool(fleet.pools.size());
  std::string conditions;
  for (const Record* record : declarations.get_records(Kind::Assert)) {
    const Item all_pools{"*", {}, record->name.location};
    const bool has_scope = record->find_field("pools") != nullptr || by_pool.empty();
    const auto pools =
        declarations.match_records(Kind::Pool, has_scope ? record->get_items("pools") : std::span(&all_pools, 1));
    if (!record->condition) continue;
    for (const auto& pool : pools) by_pool[pool.value->index].push_back(record);
    const std::string_view source = record->condition->syntax.get_source();
    conditions += source;
    Assertion& assertion =
        resolver.get_build_config().assertions.emplace_back(build_object<Assertion>(*record, resolver));
    assertion.condition = source;
    append_variables(record->condition->syntax, *record->condition, evaluator, assertion.condition);
    front.context.budget.consume_work(assertion.condition.size(), record->name.location.span);
  }
  if (front.context.diagnostics.count_fatal_errors() > 0) return;

  // Only an index expression can read a field without naming it.
  std::vector<bool> is_read;
  for_each_field<Pool>(
      [&](const auto& field) { is_read.push_back(conditions.contains(field.spec.name) || conditions.contains('[')); });
  // An invalid condition is reported once, and not for each pool.
  std::vector<bool> is_invalid(declarations.get_records(Kind::Assert).size());
  for (const Record* record : declarations.get_records(Kind::Pool)) {
    if (by_pool[record->index].empty()) continue;
    const Pool& pool = fleet.pools[PoolId{record->index}];
    const PoolValue value(pool, *record, is_read, fleet, front.context.budget);
    for (const Record* assertion : by_pool[record->index]) {
      if (is_invalid[assertion->index]) continue;
      const ConditionResult result = evaluator.evaluate_deferred(*assertion->condition, "pool", value.get_value());
      is_invalid[assertion->index] = result == ConditionResult::Invalid;
      report_result(result, *assertion, pool, front);
    }
  }
}

}  // namespace fleetc
