#include "compiler/workflows/evaluation/facts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/text.h"

namespace fleetc::github {
namespace {

bool evaluate_known_relation(const Value& left, Relation relation, const Value& right) {
  if (relation == Relation::Truthy) return is_truthy(left);
  if (relation == Relation::Equals) return is_loosely_equal(left, right);
  if (relation == Relation::Less) return is_loosely_less(left, right);
  if (relation == Relation::Contains && left.kind == Value::Kind::List) {
    return std::ranges::any_of(left.get_parts(), [&](const Value& item) { return is_loosely_equal(item, right); });
  }
  if (left.is_collection() || right.is_collection()) return false;
  const std::string text = fold_case(convert_to_text(left).text);
  const std::string part = fold_case(convert_to_text(right).text);
  if (relation == Relation::StartsWith) return text.starts_with(part);
  return relation == Relation::EndsWith ? text.ends_with(part) : text.contains(part);
}

// Replaces with a placeholder each non-ASCII character in a Unicode block that has upper and lower case.
Value mask_cased_letters(const Value& value) {
  constexpr std::array<std::pair<char32_t, char32_t>, 7> blocks = {{{0xB5, 0x5FF},
                                                                    {0x10A0, 0x218F},
                                                                    {0x24B6, 0x24E9},
                                                                    {0x2C00, 0x2DFF},
                                                                    {0xA640, 0xABFF},
                                                                    {0xFF21, 0xFF5A},
                                                                    {0x10400, 0x1E943}}};
  Value masked = Value::make_text("", {});
  for (std::string_view rest = value.text; !rest.empty();) {
    const CodePoint next = decode_code_point(rest).value_or(CodePoint{0, 1});
    const auto contains_next = [&](const auto& block) {
      return block.first <= next.value && next.value <= block.second;
    };
    masked.text += std::ranges::any_of(blocks, contains_next) ? Value::placeholder_text : rest.substr(0, next.bytes);
    rest.remove_prefix(next.bytes);
  }
  return masked;
}

}  // namespace

bool depends_on_unicode_case(const Value& left, Relation relation, const Value& right) {
  if (!right.is_known() || is_ascii(right.text)) return false;
  if (relation == Relation::Contains && left.is_collection()) {
    return std::ranges::any_of(
        left.get_parts(), [&](const Value& item) { return depends_on_unicode_case(item, Relation::Equals, right); });
  }
  if (!left.is_known() || is_ascii(left.text)) return false;
  if (relation == Relation::Less) return !is_loosely_equal(left, right);
  return !evaluate_known_relation(left, relation, right) &&
         evaluate_known_relation(mask_cased_letters(left), relation, mask_cased_letters(right));
}

bool ConstraintSolver::decide_truthy(const Value& value) {
  if (value.is_known()) return is_truthy(value);
  const auto is_known_text = [](const Value& piece) { return piece.is_known() && !piece.text.empty(); };
  return std::ranges::any_of(value.get_parts(), is_known_text) || decide_predicate(value, Relation::Truthy, {});
}

bool ConstraintSolver::decide_relation(const Value& left, Relation relation, const Value& right) {
  paths_.spend_work(cost::match + compute_byte_cost(left.text.size() + right.text.size()));
  if (relation == Relation::Contains && left.kind == Value::Kind::List) {
    return std::ranges::any_of(left.get_parts(),
                               [&](const Value& item) { return decide_relation(item, Relation::Equals, right); });
  }
  if (left.is_known() && right.is_known()) return evaluate_known_relation(left, relation, right);
  if (right.is_known() && relation != Relation::Less) return decide_predicate(left, relation, right);
  if (left.is_known() && relation == Relation::Equals) return decide_predicate(right, relation, left);

  std::array operands = {left, right};
  const std::strong_ordering order = make_identity_key(left) <=> make_identity_key(right);
  if (std::is_eq(order)) return relation != Relation::Less;
  if (std::is_gt(order) && relation == Relation::Equals) std::swap(operands[0], operands[1]);
  return decide_truthy(derive_unknown(std::to_string(std::to_underlying(relation)), operands, {}));
}

void ConstraintSolver::bind_unknown(const Value& unknown, const Value& known) {
  Predicates& predicates = get_predicates(unknown);
  Predicate& predicate = intern_predicate(predicates, Relation::Equals, known);
  if (predicate.selected ? *predicate.selected == 0 : is_satisfiable(predicates, {&predicate, true})) {
    paths_.choose_option(predicate, 1);
  } else {
    paths_.abandon_path();
  }
}

ConstraintSolver::Predicates& ConstraintSolver::get_predicates(const Value& unknown) {
  return unknown.kind == Value::Kind::Unknown ? by_unknown_[unknown.text] : by_unknown_[make_identity_key(unknown)];
}

ConstraintSolver::Predicate& ConstraintSolver::intern_predicate(Predicates& predicates, Relation relation,
                                                                const Value& operand) {
  const std::string key = static_cast<char>(relation) + make_identity_key(operand);
  paths_.spend_work(cost::value + compute_byte_cost(key.size()));
  const auto [predicate, is_new] = predicates.try_emplace(key);
  if (is_new) predicate->second = {{}, relation, operand};
  return predicate->second;
}

bool ConstraintSolver::decide_predicate(const Value& unknown, Relation relation, const Value& operand) {
  Predicates& predicates = get_predicates(unknown);
  Predicate& predicate = intern_predicate(predicates, relation, operand);
  if (!predicate.selected) {
    if (!is_satisfiable(predicates, {&predicate, true})) return false;
    if (!is_satisfiable(predicates, {&predicate, false})) return true;
  }
  return paths_.choose_option(predicate, 2, PathExplorer::Basis::Speculative) == 0;
}

bool ConstraintSolver::is_satisfiable(const Predicates& predicates, Constraint added) {
  std::vector<Constraint> constraints = {added};
  for (const auto& [key, predicate] : predicates) {
    if (predicate.selected) constraints.push_back({&predicate, *predicate.selected == 0});
  }
  paths_.spend_work(predicates.size() + cost::value);
  // The first predicate on an unknown can almost always be either true or false.
  const Predicate& added_predicate = *added.predicate;
  if (constraints.size() == 1 &&
      (added_predicate.relation == Relation::Truthy || !added_predicate.operand.text.empty()))
    return true;
  return std::ranges::any_of(list_candidate_values(constraints), [&](const Value& value) {
    return std::ranges::all_of(constraints, [&](const Constraint& constraint) {
      paths_.spend_work(cost::match + compute_byte_cost(value.text.size() + constraint.predicate->operand.text.size()));
      return evaluate_known_relation(value, constraint.predicate->relation, constraint.predicate->operand) ==
             constraint.is_true;
    });
  });
}

// Returns the operands of `constraints`, a text with every required prefix, substring and suffix, and the empty values.
// If any value satisfies all `constraints`, one of these does.
std::vector<Value> ConstraintSolver::list_candidate_values(std::span<const Constraint> constraints) {
  constexpr char sentinel = '\x01';
  std::string start;
  std::string middle(1, sentinel);
  std::string end;
  std::vector<Value> items;
  std::vector<Value> values;
  for (const Constraint& constraint : constraints) {
    if (!constraint.is_true || constraint.predicate->relation == Relation::Truthy) continue;
    const Relation relation = constraint.predicate->relation;
    const Value& operand = constraint.predicate->operand;
    const Value text = convert_to_text(operand);
    if (relation == Relation::Equals) values.insert(values.end(), {operand, text});
    if (relation == Relation::Equals) values.push_back({Value::Kind::Number, {}, "", convert_to_number(operand)});
    if (relation == Relation::StartsWith && text.text.size() > start.size()) start = text.text;
    if (relation == Relation::EndsWith && text.text.size() > end.size()) end = text.text;
    if (relation == Relation::Contains) middle += text.text + sentinel;
    if (relation == Relation::Contains) items.push_back(operand);
  }
  values.insert(values.end(),
                {Value::make_text(start + middle + end, {}), Value::make_null({}), Value::make_text("0", {}),
                 Value::make_text("", {}), Value::make_collection(Value::Kind::List, std::move(items), {})});
  return values;
}

}  // namespace fleetc::github
