#include "importers/actionlint/reader.h"

#include <fmt/format.h>

#include "compiler/plugin/yaml_ownership.h"

namespace fleetc {
namespace {

bool check_node_kind(const YamlNode& node, YamlNode::Kind kind, std::string_view expected, Context& context) {
  if (node.is_null() || node.get_kind() == kind) return true;
  context.diagnostics
      .add_diagnostic(Code::BadValue, node.get_use_span(), "",
                      fmt::format("expected {}, but found {}", expected, node.describe_kind()))
      .set_help("actionlint reads `self-hosted-runner: { labels: [a, b] }`");
  return false;
}

void collect_label_comments(ActionlintConfig& config, std::string_view text) {
  const Span owned_span = find_owned_span(config.document, text, actionlint_labels_path);
  config.comments = config.document.scan_comments();
  config.header = find_header(config.comments);
  std::erase_if(config.comments, [&](const YamlComment& comment) {
    return !owned_span.contains(comment.span) || (config.header && config.header->span == comment.span);
  });
}

}  // namespace

std::optional<ActionlintConfig> read_actionlint_config(FileId file, Context& context) {
  const SourceFile& source = context.sources[file];
  auto document =
      read_yaml(source, file, {.later_documents = LaterDocuments::Ignore}, context.diagnostics, context.budget);
  if (!document) return std::nullopt;
  ActionlintConfig config{file, std::move(*document)};
  const YamlNode& root = config.document.get_root();
  if (!check_node_kind(root, YamlNode::Kind::Map, "a mapping of settings", context)) return std::nullopt;
  config.section = root.find_entry(actionlint_section);
  if (config.section == nullptr) return config;
  const YamlNode& section = config.section->value;
  if (!check_node_kind(section, YamlNode::Kind::Map, "a mapping with `labels`", context)) return std::nullopt;
  config.labels = section.find_entry(actionlint_labels);
  if (config.labels == nullptr) return config;
  const YamlNode& list = config.labels->value;
  if (!check_node_kind(list, YamlNode::Kind::List, "a list of labels", context)) return std::nullopt;
  for (const YamlNode& item : list.get_items()) {
    if (!check_node_kind(item, YamlNode::Kind::Scalar, "a label", context)) return std::nullopt;
    if (item.is_scalar() && !item.get_text().empty()) config.patterns.push_back(&item);
  }
  collect_label_comments(config, source.get_text());
  return config;
}

}  // namespace fleetc
