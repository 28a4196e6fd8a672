#include "importers/arc/base_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/plugin/redaction.h"
#include "importers/arc/chart.h"
#include "importers/arc/node_labels.h"
#include "importers/arc/reader.h"
#include "importers/common/config_fields.h"
#include "importers/common/credentials.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// Reports the literal credentials in the part of a base that is copied.
class CredentialScanner {
 public:
  CredentialScanner(const ConfigValue& root, std::span<const std::string> public_variables, Context& context)
      : public_variables_(public_variables), context_(context) {
    for (const ConfigValue& entry : root["githubConfigSecret"].get_entries()) {
      if (entry.has_text() && !entry.key.ends_with("_id") && !entry.text.empty()) github_secrets_.insert(entry.text);
    }
  }

  // `name` is the key, variable name or preceding flag that labels `node`.
  void scan_node(const ConfigValue& node, std::string_view name) {
    if (node.has_text() && (github_secrets_.contains(node.text) || is_literal_credential(name, node.text))) {
      context_.diagnostics
          .add_diagnostic(Code::BadValue, node.span, "base",
                          "this value appears to be a credential, and `base` would copy it into each generated file")
          .set_help(
              "put it in a Secret, and pass it in an `env` entry with `valueFrom.secretKeyRef`; if it is no "
              "credential, pass it in an `env` entry whose name is in the emit's `public-env`");
    }
    std::string_view flag;
    for (const ConfigValue& item : node.get_items()) {
      scan_node(item, item.text.starts_with('-') ? "" : flag);
      flag = item.text.starts_with('-') && !item.text.contains('=') ? item.text : "";
    }
    for (const ConfigValue& entry : node.get_entries()) {
      const std::string_view variable = entry.key == "value" ? node["name"].text : "";
      if (!std::ranges::contains(public_variables_, variable)) scan_node(entry, variable);
    }
  }

 private:
  std::span<const std::string> public_variables_;
  Context& context_;
  std::set<std::string_view> github_secrets_;
};

void check_base_structure(const BaseValues& base, Context& context) {
  const ConfigValue& root = base.root;
  if (root.is_unset()) return;
  if (!root.is_map() || root["kind"].has_text() || root[scale_set_chart].is_map()) {
    context.diagnostics
        .add_diagnostic(Code::BadValue, root["kind"].value_or(root).span, "base",
                        fmt::format("`base` must be a values file of the chart {}", quote_code(scale_set_chart)))
        .set_help("move the values to a file of their own, with keys such as `template` at the top level");
    return;
  }
  const ConfigValue& containers = base.get_containers();
  if (!containers.is_unset() && !containers.is_list())
    report_invalid_value(containers, "a list", context).set_help("start each container with `- name:`");
  std::set<std::string_view> names;
  for (const ConfigValue& container : containers.get_items()) {
    if (container["name"].is_scalar() && names.insert(container["name"].text).second) continue;
    context.diagnostics
        .add_diagnostic(Code::BadValue, container["name"].value_or(container).span, "base",
                        "each container of `base` must have a unique, literal `name`")
        .set_help("name the container that runs the jobs `runner`");
  }
}

}  // namespace

const ConfigValue& BaseValues::get_runner() const { return get_containers().find_named_item(runner_container); }

std::unique_ptr<const BaseValues> load_base_values(const UnresolvedPath& path,
                                                   std::span<const std::string> public_variables,
                                                   const Project& project, Context& context) {
  const std::optional<Path> real_path = project.resolve_path(path, context);
  const std::optional<FileId> file = real_path ? project.load_file(*real_path, path.location, context) : std::nullopt;
  if (!file) return nullptr;
  auto base = std::make_unique<BaseValues>();
  base->display_path = project.format_path(*real_path);
  const FileId copy = base->unredacted_sources.add_file("", std::string(context.sources[*file].get_bytes()));
  redact_yaml(context.sources, *file, get_reader().get_visible_keys());
  base->document =
      read_yaml(base->unredacted_sources[copy], *file, {.last_key_wins = true}, context.diagnostics, context.budget);
  if (!base->document) return nullptr;
  base->root = ConfigValue::convert_yaml(base->document->get_root(), context.budget);

  const auto error_count = context.diagnostics.count_fatal_errors();
  check_base_structure(*base, context);
  CredentialScanner scanner(base->root, public_variables, context);
  scanner.scan_node(base->get_containers(), "");
  scanner.scan_node(base->get_pod_spec().get_at_path(node_terms_path), "");
  base->requests = sum_pod_requests(base->get_pod_spec(), base->get_runner(),
                                    base->root.get_at_path("containerMode.type").text, context);
  report_uncounted_requests(base->requests.unknown_main, Severity::Warning, context);
  report_uncounted_requests(base->requests.unknown_others, Severity::Warning, context);
  if (context.diagnostics.count_fatal_errors() > error_count) return nullptr;
  return base;
}

}  // namespace fleetc::arc
