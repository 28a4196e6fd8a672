#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/plugin/generated_header.h"
#include "emitters/arc/emit_plan.h"
#include "importers/common/config_value.h"
#include "support/text.h"
#include "support/yaml.h"

namespace fleetc::arc {
namespace {

constexpr std::string_view runner_resources_path = "template.spec.containers[runner].resources.";

// Whether the value at `path` comes from the fleet. Any other value may be a credential.
bool is_fleet_path(std::string_view path) {
  constexpr auto paths = std::to_array<std::string_view>(
      {"runnerScaleSetName", "scaleSetLabels", "runnerGroup", "minRunners", "maxRunners",
       "template.spec.nodeSelector.kubernetes.io/os", "template.spec.nodeSelector.kubernetes.io/arch",
       "template.spec.nodeSelector.node.kubernetes.io/instance-type", "template.spec.containers[runner].name",
       "template.spec.containers[runner].image"});
  return std::ranges::contains(paths, path) || path.starts_with(runner_resources_path);
}

// Returns equal text for two leaves exactly if Helm gives them the same type and value.
std::string format_canonical_value(const YamlNode& node, std::string_view path) {
  if (!node.is_scalar()) return node.is_map() ? "{}" : node.is_list() ? "[]" : "null";
  const std::string_view text = node.get_text();
  if (const auto integer = node.to_integer()) return std::to_string(*integer);
  if (node.is_bare()) return std::string(text);
  // Kubernetes reads the quantities `4` and `"4"` alike.
  const bool is_integer_quantity = path.starts_with(runner_resources_path) && parse_yaml_integer(text);
  const bool needs_quotes = text.empty() || text == "null" || std::string_view("\"{[").contains(text.front()) ||
                            parse_yaml_bool(text) || (parse_yaml_number(text) && !is_integer_quantity);
  return needs_quotes ? fmt::format("\"{}\"", text) : std::string(text);
}

class ValuesContentReader {
 public:
  ValuesContentReader(const SourceFile& source, Budget& budget) : source_(source), budget_(budget) {}

  OutputContent read_document(const YamlDocument& document) && {
    if (!document.get_root().is_null()) add_node(document.get_root(), "", false);
    for (const YamlComment& comment : document.scan_comments()) {
      const std::optional<std::string_view> header_source = parse_header_source(comment.text);
      if (header_source && !content_.header_source) {
        content_.header_source = *header_source;
      } else if (!comment.text.empty()) {
        content_.items.push_back({ContentItem::Kind::Comment, "", std::string(comment.text), "",
                                  source_.position(comment.span.begin).line, true});
      }
    }
    std::ranges::stable_sort(content_.items, {}, &ContentItem::line);
    return std::move(content_);
  }

 private:
  // `is_aliased` is true below an alias, which may repeat a credential at any path.
  void add_node(const YamlNode& node, const std::string& path, bool is_aliased) {
    budget_.consume_work(cost::value + path.size() / cost::bytes_per_unit, node.get_use_span());
    is_aliased = is_aliased || node.is_alias();
    if (node.get_items().empty() && node.get_entries().empty()) return add_leaf(node, path, is_aliased);
    for (const auto& [key, value] : node.get_entries()) {
      const bool is_merged = !node.get_span().contains(key.get_span());
      add_node(value, fmt::format("{}{}{}", path, path.empty() ? "" : ".", key.get_text()), is_aliased || is_merged);
    }
    // The order of labels and containers is insignificant, unlike that of other lists such as `args` and `env`.
    std::size_t index = 0;
    for (const YamlNode& item : node.get_items()) {
      const YamlNode* name = path == "template.spec.containers" ? item.find("name") : nullptr;
      const std::string subscript = name != nullptr ? std::string(name->get_text()) : std::to_string(index++);
      add_node(item, path == "scaleSetLabels" ? path : fmt::format("{}[{}]", path, subscript), is_aliased);
    }
  }

  void add_leaf(const YamlNode& node, const std::string& path, bool is_aliased) {
    ContentItem item{.name = path,
                     .value = format_canonical_value(node, path),
                     .line = source_.position(node.get_use_span().begin).line,
                     .is_sensitive = is_aliased || !is_fleet_path(path)};
    if (path == "scaleSetLabels") {
      item.scope = quote_code(path);
      item.name = std::exchange(item.value, "");
    }
    content_.items.push_back(std::move(item));
  }

  const SourceFile& source_;
  Budget& budget_;
  OutputContent content_;
};

}  // namespace

std::optional<OutputContent> read_values_content(FileId file, Context& context) {
  const SourceFile& source = context.sources[file];
  return read_yaml(source, file, {}, context.diagnostics, context.budget).transform([&](const YamlDocument& document) {
    return ValuesContentReader(source, context.budget).read_document(document);
  });
}

}  // namespace fleetc::arc
