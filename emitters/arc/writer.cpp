#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>
#include <yaml-cpp/null.h>

#include <algorithm>

#include "emitters/arc/emit_plan.h"
#include "importers/arc/chart.h"
#include "importers/arc/node_labels.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// Whether a `|` block without indicators reads back as `text`.
bool is_literal_block_text(std::string_view text) {
  const auto is_plain_character = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
  return text.ends_with('\n') && !text.ends_with("\n\n") && !text.contains(" \n") && text.front() > ' ' &&
         std::ranges::all_of(text, is_plain_character);
}

// A scalar keeps its type: it is quoted unless the base has it without quotes.
void write_node(const ConfigValue& node, YAML::Emitter& out) {
  if ((node.is_map() || node.is_list()) && node.children.empty()) out << YAML::Flow;
  if (node.is_map()) {
    out << YAML::BeginMap;
    for (const ConfigValue& entry : node.children) write_node(entry, out << entry.key);
    out << YAML::EndMap;
  } else if (node.is_list()) {
    out << YAML::BeginSeq;
    for (const ConfigValue& item : node.children) write_node(item, out);
    out << YAML::EndSeq;
  } else if (!node.has_text()) {
    out << YAML::Null;
  } else {
    if (!node.is_unquoted) out << (is_literal_block_text(node.text) ? YAML::Literal : YAML::DoubleQuoted);
    out << std::string(node.text);
  }
}

// The result refers to `text`.
ConfigValue make_string(std::string_view text, std::string_view key = {}) {
  return {.kind = ConfigValue::Kind::Scalar, .text = text, .key = std::string(key)};
}

ConfigValue make_map(std::string_view key) { return {.kind = ConfigValue::Kind::Map, .key = std::string(key)}; }

ConfigValue make_list_value(std::string_view key) { return {.kind = ConfigValue::Kind::List, .key = std::string(key)}; }

void add_string_list(std::string_view key, const std::vector<std::string>& texts, ConfigValue& parent) {
  if (texts.empty()) return;
  ConfigValue& list = parent.children.emplace_back(make_list_value(key));
  for (const std::string& text : texts) list.children.push_back(make_string(text));
}

void add_string_map(std::string_view key, const ScaleSetValues::Pairs& pairs, ConfigValue& parent) {
  if (pairs.empty()) return;
  ConfigValue& map = parent.children.emplace_back(make_map(key));
  for (const auto& [name, text] : pairs) map.children.push_back(make_string(text, name));
}

// Helm replaces the base's list of terms with this one. A node must meet one term, so each gets all the rules.
void add_node_affinity(const ScaleSetValues& values, ConfigValue& spec) {
  if (values.node_rules.empty()) return;
  ConfigValue* terms = &spec;
  for (const std::string_view key : split_text(node_terms_path, '.'))
    terms = &terms->children.emplace_back(make_map(key));
  terms->kind = ConfigValue::Kind::List;
  terms->children.assign_range(values.base_node_terms);
  if (terms->children.empty()) terms->children.push_back(make_map(""));
  for (ConfigValue& term : terms->children) {
    ConfigValue rules = make_list_value("matchExpressions");
    rules.children.assign_range(term["matchExpressions"].get_items());
    for (const ScaleSetValues::NodeRule& rule : values.node_rules) {
      ConfigValue& entry = rules.children.emplace_back(make_map(""));
      entry.children = {make_string(rule.key, "key"), make_string(rule.operation, "operator")};
      add_string_list("values", rule.values, entry);
    }
    ConfigValue overrides = make_map("");
    overrides.children.push_back(std::move(rules));
    term.merge_overrides(std::move(overrides));
  }
}

// The base's containers in their order, with the fleet's settings merged into `runner`.
ConfigValue build_containers(const ScaleSetValues& values) {
  ConfigValue runner = make_map("");
  runner.children.push_back(make_string(runner_container, "name"));
  if (!values.image.empty()) runner.children.push_back(make_string(values.image, "image"));
  add_string_list("command", values.command, runner);
  if (!values.requests.empty()) {
    ConfigValue& resources = runner.children.emplace_back(make_map("resources"));
    add_string_map("requests", values.requests, resources);
    add_string_map("limits", values.limits, resources);
  }
  ConfigValue containers = make_list_value("containers");
  if (values.base_containers != nullptr) containers.children = values.base_containers->children;
  const auto base_runner = std::ranges::find(containers.children, runner_container,
                                             [](const ConfigValue& container) { return container["name"].text; });
  if (base_runner == containers.children.end()) {
    containers.children.insert(containers.children.begin(), std::move(runner));
  } else {
    base_runner->merge_overrides(std::move(runner));
  }
  return containers;
}

}  // namespace

std::string write_values(const ScaleSetValues& values, std::string_view header) {
  ConfigValue root = make_map("");
  root.children.push_back(make_string(values.name, "runnerScaleSetName"));
  add_string_list("scaleSetLabels", values.labels, root);
  if (values.group) root.children.push_back(make_string(*values.group, "runnerGroup"));
  const std::string min_text = std::to_string(values.min.value_or(0));
  const std::string max_text = std::to_string(values.max.value_or(0));
  if (values.min) root.children.emplace_back(make_string(min_text, "minRunners")).is_unquoted = true;
  if (values.max) root.children.emplace_back(make_string(max_text, "maxRunners")).is_unquoted = true;
  ConfigValue& spec = root.children.emplace_back(make_map("template")).children.emplace_back(make_map("spec"));
  add_string_map("nodeSelector", values.node_selector, spec);
  add_node_affinity(values, spec);
  spec.children.push_back(build_containers(values));

  YAML::Emitter out;
  write_node(root, out);
  std::string text = fmt::format("# {}\n", header);
  if (!values.description.empty()) text += fmt::format("# {}\n", escape_unprintable(values.description));
  text += out.c_str();
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace fleetc::arc
