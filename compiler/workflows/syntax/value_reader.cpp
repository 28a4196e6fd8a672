#include "compiler/workflows/syntax/value_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace fleetc::github {
namespace {

bool is_insert_directive(std::string_view key) {
  return key.starts_with("${{") && key.ends_with("}}") && trim_whitespace(key.substr(3, key.size() - 5)) == "insert";
}

void collect_input_names(const Expression& expression, std::set<std::string, std::less<>>& names) {
  const std::span<const Expression> keys = expression.operands;
  if (expression.kind == Expression::Kind::Context && !keys.empty() &&
      (keys.size() > 1 ? keys[keys.size() - 2].text : expression.text) == "inputs")
    names.insert(fold_case(keys.back().text));
  for (const Expression& operand : keys) collect_input_names(operand, names);
}

}  // namespace

bool has_expression_key(const YamlNode& map) {
  return std::ranges::any_of(map.get_entries(),
                             [](const YamlEntry& entry) { return has_expression(entry.key.get_text()); });
}

std::span<const YamlNode> get_items_or_scalar(const YamlNode* node) {
  if (node == nullptr) return {};
  return node->is_scalar() ? std::span(node, 1) : node->get_items();
}

ValueReader::ValueReader(const YamlDocument& yaml, std::size_t file_bytes, Diagnostics& diagnostics)
    : yaml_(yaml),
      diagnostics_(diagnostics),
      remaining_budget_(std::min((file_bytes + 4096) * cost::value, 4 * limits::text_bytes)) {}

Diagnostic& ValueReader::report_invalid(Span span, std::string message) {
  return diagnostics_.add_diagnostic(Code::WorkflowInvalid, span, "", std::move(message));
}

bool ValueReader::expect_map(const YamlNode& node, std::string_view description) {
  if (!node.is_map()) {
    report_invalid(node.get_use_span(), fmt::format("{} is {}, not a mapping", description, node.describe_kind()))
        .set_help("write `key: value` lines under it, and check their indentation");
  } else if (const YamlEntry* merge = node.find_entry("<<")) {
    report_invalid(merge->key.get_span(), "GitHub does not support the merge key `<<`")
        .set_help("write the keys out; an alias can still replace a whole value");
    return false;
  }
  std::set<std::string> seen_keys;
  for (const YamlEntry& entry : node.get_entries()) {
    if (seen_keys.insert(fold_case(entry.key.get_text())).second) continue;
    report_invalid(entry.key.get_span(),
                   fmt::format("the key {} appears twice in one mapping", quote_code(entry.key.get_text())))
        .set_help("rename one of the two: GitHub ignores letter case in keys");
  }
  return node.is_map();
}

bool ValueReader::expect_keys(const YamlNode& map, std::string_view description,
                              std::initializer_list<std::string_view> keys) {
  if (!expect_map(map, description)) return false;
  const auto unknown = std::ranges::find_if(map.get_entries(), [&](const YamlEntry& entry) {
    return !std::ranges::contains(keys, entry.key.get_text()) && !has_expression(entry.key.get_text());
  });
  if (unknown == map.get_entries().end()) return true;
  report_invalid(unknown->key.get_span(),
                 fmt::format("{} has no key {}", description, quote_code(unknown->key.get_text())))
      .set_help("its keys are " + format_names(keys));
  return false;
}

void ValueReader::charge_node(const YamlNode& node) {
  const std::size_t node_cost = cost::value + node.get_text().size();
  if (node_cost > remaining_budget_)
    throw LimitExceeded(node.get_use_span(), "this workflow, with its aliases expanded, is too large");
  remaining_budget_ -= node_cost;
}

Expression ValueReader::parse_scalar(const YamlNode& scalar, Expression (&parser)(const Excerpt&),
                                     const Vocabulary& vocabulary) {
  charge_node(scalar);
  try {
    Expression expression = parser(make_excerpt(scalar));
    const std::optional<ValidationError> error = check_vocabulary(expression, vocabulary);
    collect_input_names(expression, read_inputs_);
    if (!error) return expression;
    error->report_error(diagnostics_);
  } catch (const ValidationError& error) {
    error.report_error(diagnostics_);
  }
  return {Expression::Kind::Opaque, make_excerpt(scalar)};
}

Expression ValueReader::read_value(const YamlNode& node, ScalarMode mode, const Vocabulary& vocabulary) {
  using Kind = Expression::Kind;
  if (node.is_scalar()) {
    Expression scalar = parse_scalar(node, parse_interpolated, vocabulary);
    if (!node.is_bare()) return scalar;
    if (const std::optional<bool> boolean = parse_boolean(node.get_text())) {
      if (mode == ScalarMode::Typed) return {Kind::Boolean, scalar.excerpt, "", *boolean ? 1.0 : 0.0};
      scalar.text = fold_case(scalar.text);
    } else if (const std::optional<double> number = parse_number(node.get_text())) {
      if (mode == ScalarMode::Typed) return {Kind::Number, scalar.excerpt, "", *number};
      scalar.text = format_js_number(*number);
    }
    return scalar;
  }
  charge_node(node);
  if (node.is_map()) return read_map(node, mode, vocabulary);
  Expression value{node.is_list() ? Kind::List : Kind::Null, make_excerpt(node)};
  for (const YamlNode& item : node.get_items()) value.operands.push_back(read_value(item, mode, vocabulary));
  return value;
}

Expression ValueReader::read_map(const YamlNode& map, ScalarMode mode, const Vocabulary& vocabulary) {
  using Kind = Expression::Kind;
  Expression literal{expect_map(map, "") ? Kind::Map : Kind::Opaque, make_excerpt(map)};
  Expression merged{Kind::Merge, make_excerpt(map)};
  for (const YamlEntry& entry : map.get_entries()) {
    if (is_insert_directive(entry.key.get_text())) {
      merged.operands.push_back(read_value(entry.value, mode, vocabulary));
      continue;
    }
    literal.operands.push_back(parse_scalar(entry.key, parse_interpolated, vocabulary));
    if (literal.operands.back().kind != Kind::Text) literal.kind = Kind::Opaque;
    literal.operands.push_back(read_value(entry.value, mode, vocabulary));
  }
  if (merged.operands.empty()) return literal;
  merged.operands.push_back(std::move(literal));
  return merged;
}

}  // namespace fleetc::github
