#include "compiler/workflows/evaluation/scenario.h"

#include <algorithm>

#include "compiler/workflows/evaluation/functions.h"
#include "compiler/workflows/syntax/vocabulary.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {

std::string format_assumption_name(const Expression& access, std::span<const Value> keys) {
  std::string name = access.text;
  for (std::size_t index = 0; index < access.operands.size(); ++index) {
    const Expression& key = access.operands[index];
    const bool is_computed = index < keys.size() && keys[index].is_known() && key.kind != Expression::Kind::Wildcard;
    name += '.' + (key.kind == Expression::Kind::Text ? key.text
                   : is_computed                      ? convert_to_text(keys[index]).text
                                                      : "*");
  }
  return name;
}

std::optional<Value> Scenario::choose_assumed_value(std::string_view name, std::span<const std::string> workflows,
                                                    const Value& unknown) {
  const std::string path = normalize_context_path(name);
  const auto matches_workflow = [&](const std::string& pattern) {
    paths.spend_work(workflows.size() * cost::match);
    return std::ranges::any_of(
        workflows, [&](const std::string& workflow) { return matches_pattern(fold_case(pattern), workflow); });
  };
  const Assumption* found = nullptr;
  for (const Assumption& assumption : inputs.assumptions) {
    paths.spend_work(cost::match);
    if (!matches_pattern(normalize_context_path(assumption.name), path)) continue;
    if (assumption.workflows.empty() && found == nullptr) found = &assumption;
    if (std::ranges::any_of(assumption.workflows, matches_workflow)) {
      found = &assumption;
      break;
    }
  }
  if (found == nullptr) return std::nullopt;
  const Located<std::string>& value =
      found->values[paths.choose_option(assumed[{found, make_identity_key(unknown)}], found->values.size())];
  Value text = Value::make_text(value.value, Excerpt::make_whole(value));
  // A label set is stored as a JSON list. Of the values that name runners, only those of a matrix can be lists.
  if (!path.starts_with("matrix.") || !text.text.starts_with('[')) return text;
  return parse_json_value(text).value_or(text);
}

}  // namespace fleetc::github
