#include "importers/arc/node_labels.h"

#include <algorithm>
#include <set>

namespace fleetc::arc {

bool allows_label_value(const ConfigValue& term, std::string_view label, std::string_view value) {
  return std::ranges::all_of(term["matchExpressions"].get_items(), [&](const ConfigValue& rule) {
    const std::string_view operation = rule["operator"].text;
    if (rule["key"].text != label || (operation != "In" && operation != "NotIn") || !rule["values"].is_list())
      return true;
    return std::ranges::contains(rule["values"].get_items(), value, &ConfigValue::text) == (operation == "In");
  });
}

std::vector<const ConfigValue*> find_label_values(const ConfigValue& pod_spec, std::string_view label, Budget& budget) {
  const ConfigValue& selected = pod_spec["nodeSelector"][label];
  if ((selected.has_text() || selected.is_unknown()) && selected.key == label) return {&selected};
  std::vector<const ConfigValue*> values;
  std::set<std::string_view> seen;
  // A node need meet only one term, so each must list values.
  for (const ConfigValue& term : pod_spec.get_at_path(node_terms_path).get_items()) {
    const std::span<const ConfigValue> rules = term["matchExpressions"].get_items();
    const auto listing = std::ranges::find_if(rules, [label](const ConfigValue& rule) {
      return rule["key"].text == label && rule["operator"].text == "In" && rule["values"].is_list();
    });
    if (listing == rules.end()) return {};
    std::size_t rule_cost = 0;
    for (const ConfigValue& rule : rules) rule_cost += cost::step + rule["values"].children.size();
    for (const ConfigValue& value : (*listing)["values"].get_items()) {
      if (!value.has_text()) return {};
      budget.consume_work(rule_cost, value.span);
      if (allows_label_value(term, label, value.text) && seen.insert(value.text).second) values.push_back(&value);
    }
  }
  return values;
}

}  // namespace fleetc::arc
