// The functions of expressions.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "compiler/frontend/expression.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct FunctionSignature {
  std::string_view name;
  std::string_view parameters;
  std::size_t min_count;
  std::size_t max_count;
};

constexpr std::size_t any_argument_count = std::numeric_limits<std::size_t>::max();
constexpr auto function_signatures = std::to_array<FunctionSignature>({
    {"length", "value", 1, 1},
    {"min", "a, b, ...", 1, any_argument_count},
    {"max", "a, b, ...", 1, any_argument_count},
    {"floor", "number", 1, 1},
    {"ceil", "number", 1, 1},
    {"contains", "container, item", 2, 2},
    {"startsWith", "text, prefix", 2, 2},
    {"endsWith", "text, suffix", 2, 2},
    {"join", "list, separator", 1, 2},
    {"replace", "text, old, new", 3, 3},
});

// Returns the worst-case work of finding `pattern` in `text`.
std::size_t get_search_cost(std::string_view text, std::string_view pattern) {
  constexpr std::size_t bytes_compared_per_unit = 64;
  return text.size() * (1 + pattern.size() / bytes_compared_per_unit);
}

}  // namespace

Value ExpressionEvaluator::evaluate_call(Syntax call) {
  auto part = call.begin();
  const Syntax name = *part;
  const auto signature = std::ranges::find(function_signatures, name.get_source(), &FunctionSignature::name);
  if (signature == function_signatures.end()) {
    const auto names =
        std::ranges::to<std::vector>(std::views::transform(function_signatures, &FunctionSignature::name));
    add_suggestion(fail(name.get_span(), "there is no function " + quote_code(name.get_source()),
                        "the functions are " + format_names(names), Code::UnknownName),
                   front_.context.sources, name.get_source(), suggest_name(name.get_source(), names));
    return {};
  }
  std::vector<Operand> arguments;
  for (++part; part != call.end(); ++part) arguments.push_back(evaluate_operand(*part));
  if (arguments.size() < signature->min_count || arguments.size() > signature->max_count) {
    fail(call.get_span(),
         fmt::format("`{}` does not take {}", signature->name, format_count(std::ssize(arguments), "argument")),
         fmt::format("write `{}({})`", signature->name, signature->parameters));
  }
  consume_work(cost::value, call.get_span());
  return failure_ ? Value() : apply_function(signature->name, arguments, call.get_span());
}

Value ExpressionEvaluator::apply_function(std::string_view name, std::span<const Operand> arguments, Span span) {
  const Operand& first = arguments.front();
  if (name == "min" || name == "max") return select_extreme(arguments, name == "max", span);
  if (name == "contains") return make_boolean(contains_item(first, arguments[1]), span);
  if (name == "join") return join_items(first, arguments.size() == 2 ? read_text(arguments[1]) : ",", span);
  if (name == "replace") return replace_text(arguments, span);
  if (name == "length") {
    const std::size_t length = first.kind == Value::Kind::List ? first.items.size()
                               : first.kind == Value::Kind::Fields
                                   ? first.items.size() / 2
                                   : count_code_points(read_text(first, "text, a list or a record"));
    return make_number({static_cast<Count>(length)}, span);
  }
  if (name == "floor" || name == "ceil") {
    const auto [amount, unit] = read_quantity(first);
    return make_number({name == "floor" ? amount.floor() : amount.ceil(), unit}, span);
  }
  const std::string_view text = read_text(first);
  const std::string_view affix = read_text(arguments[1]);
  return make_boolean(name == "startsWith" ? text.starts_with(affix) : text.ends_with(affix), span);
}

std::vector<ExpressionEvaluator::Operand> ExpressionEvaluator::flatten_operands(std::span<const Operand> operands) {
  std::vector<Operand> items;
  for (const Operand& operand : operands) {
    consume_work(operand.node_count * 2 * cost::value, operand.use);
    for_each_flattened(operand, [&](const Value& item) { items.push_back({item, operand.use}); });
  }
  return items;
}

Value ExpressionEvaluator::select_extreme(std::span<const Operand> arguments, bool is_maximum, Span span) {
  const std::vector<Operand> items = flatten_operands(arguments);
  if (items.empty()) {
    fail(span, "an empty list has no minimum or maximum", "add a default as another argument, as in `max(list, 0)`");
    return {};
  }
  const Operand* extreme = &items.front();
  for (const Operand& item : items) {
    const std::strong_ordering order = compare_operands(*extreme, item);
    if (is_maximum ? std::is_lt(order) : std::is_gt(order)) extreme = &item;
  }
  return Date::parse_iso(extreme->text) ? Value(*extreme) : make_number(read_quantity(*extreme), span);
}

bool ExpressionEvaluator::contains_item(const Operand& container, const Operand& item) {
  const std::string_view text = read_text(item, "a single value");
  if (container.kind == Value::Kind::Fields) return find_key(container, text) != nullptr;
  if (container.kind != Value::Kind::List) {
    consume_work(get_search_cost(container.text, text), container.use);
    return read_text(container, "text, a list or a record").contains(text);
  }
  bool is_found = false;
  consume_work(container.node_count * cost::step, container.use);
  for_each_flattened(container,
                     [&](const Value& each) { is_found = is_found || is_equal({each, container.use}, item); });
  return is_found;
}

Value ExpressionEvaluator::join_items(const Operand& list, std::string_view separator, Span span) {
  std::string text;
  std::string_view prefix;
  for (const Operand& item : flatten_operands({&list, 1})) {
    text.append(std::exchange(prefix, separator)).append(read_text(item));
    check_text_length(text.size(), span);
  }
  return make_text(text, span);
}

Value ExpressionEvaluator::replace_text(std::span<const Operand> arguments, Span span) {
  std::string_view rest = read_text(arguments[0]);
  const std::string_view pattern = read_text(arguments[1]);
  const std::string_view replacement = read_text(arguments[2]);
  if (pattern.empty()) fail_type(arguments[1], "the text to replace");
  if (failure_) return {};
  consume_work(get_search_cost(rest, pattern), span);
  std::string text;
  for (std::size_t offset = rest.find(pattern); offset != std::string_view::npos; offset = rest.find(pattern)) {
    text.append(rest.substr(0, offset)).append(replacement);
    rest.remove_prefix(offset + pattern.size());
    check_text_length(text.size() + rest.size(), span);
  }
  return make_text(text.append(rest), span);
}

}  // namespace fleetc
