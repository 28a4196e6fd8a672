#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grammar/syntax_text.h"
#include "importers/arc/scale_set.h"
#include "importers/common/config_fields.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

constexpr std::string_view chart_description = "the chart";
constexpr auto chart_keys = std::to_array<std::string_view>(
    {"annotations", "containerMode", "controllerServiceAccount", "githubConfigSecret", "githubConfigUrl",
     "githubServerTLS", "keyVault", "labels", "listenerMetrics", "listenerTemplate", "maxRunners", "minRunners",
     "namespaceOverride", "proxy", "resourceMeta", "runnerGroup", "runnerScaleSetName", "scaleSetLabels", "template"});
constexpr auto rendered_keys =
    std::to_array<std::string_view>({"githubConfigSecret", "githubConfigUrl", "maxRunners", "minRunners", "runnerGroup",
                                     "runnerScaleSetLabels", "runnerScaleSetName", "template"});
constexpr auto template_keys = std::to_array<std::string_view>({"metadata", "spec"});
constexpr auto mode_keys = std::to_array<std::string_view>({"type"});
constexpr auto modes = std::to_array<std::string_view>({"dind", "kubernetes", "kubernetes-novolume"});

// A key that belongs to another ARC kind or to another nesting level, and its equivalent in the chart.
struct MisplacedKey {
  std::string_view key;
  std::string_view suggestion;
};
constexpr auto misplaced_keys = std::to_array<MisplacedKey>({
    {"affinity", "template.spec.affinity"},
    {"maxReplicas", "maxRunners"},
    {"minReplicas", "minRunners"},
    {"nodeSelector", "template.spec.nodeSelector"},
    {"resources", "template.spec.containers"},
    {"runnerLabels", "scaleSetLabels"},
    {"runnerScaleSetLabels", "scaleSetLabels"},
    {"scaleSetName", "runnerScaleSetName"},
    {"spec", "template.spec"},
    {"tolerations", "template.spec.tolerations"},
});

void report_misplaced_key(const ConfigValue& entry, std::string_view suggestion, std::string_view tool,
                          Context& context) {
  if (entry.has_anchor || (entry.children.empty() && !entry.has_text())) return;
  Diagnostic& diagnostic = report_ignored_entry(
      entry, fmt::format("{} has no key {} here, so this has no effect", tool, quote_code(entry.key)), context);
  if (suggestion.starts_with("template.")) {
    diagnostic.set_help(fmt::format("move it into `{}`", suggestion)).severity = Severity::Warning;
  } else {
    add_suggestion(diagnostic, context.sources, entry.key, std::string(suggestion));
  }
}

void check_container_mode(const ConfigValue& mode, Context& context) {
  if (!mode.is_unset() && (mode.is_scalar() || mode.is_list())) {
    report_invalid_value(mode, "a mapping", context).set_help("write it as `containerMode: { type: dind }`");
  }
  report_misspelled_keys(mode, mode_keys, chart_description, context);
  const ConfigValue& type = mode["type"];
  if (!type.is_scalar() || std::ranges::contains(modes, type.text)) return;
  // A value such as `none` is commonly used to request a plain pod, and has that effect.
  const std::optional<std::string> suggestion = suggest_name(type.text, modes);
  if (!suggestion) return;
  add_suggestion(context.diagnostics.add_diagnostic(
                     Code::SettingIgnored, type.span, type.text,
                     fmt::format("the chart has no container mode {}, so it makes a plain pod", quote_code(type.text))),
                 context.sources, type.text, suggestion);
}

// The chart inserts these values into its manifests without quoting or validation.
void check_unquoted_values(const ConfigValue& values, Context& context) {
  const ConfigValue& group = values["runnerGroup"];
  if (group.is_scalar() && (parse_yaml_number(group.text) || parse_yaml_bool(group.text) || group.text.contains(": ") ||
                            group.text.contains(" #"))) {
    context.diagnostics
        .add_diagnostic(Code::BadValue, group.span, group.text,
                        "the chart writes this group without quotes, which changes its meaning")
        .set_help("give the group a name that YAML reads as plain text");
  }
  constexpr std::size_t max_namespace_length = 63;
  const ConfigValue& namespace_override = values["namespaceOverride"];
  if (namespace_override.is_scalar() && namespace_override.text.size() > max_namespace_length) {
    report_invalid_value(namespace_override, fmt::format("at most {} bytes long", max_namespace_length), context)
        .set_help("shorten it");
  }
}

}  // namespace

void check_chart_keys(const ConfigValue& values, Context& context) {
  for (const ConfigValue& entry : values.get_entries()) {
    const auto known = std::ranges::find(misplaced_keys, entry.key, &MisplacedKey::key);
    if (known != misplaced_keys.end()) report_misplaced_key(entry, known->suggestion, chart_description, context);
  }
  if (const ConfigValue& labels = values["labels"]; !labels.get_items().empty()) {
    add_suggestion(
        report_ignored_entry(labels, "`labels` are those of Kubernetes objects, and no runner carries them", context),
        context.sources, "labels", "scaleSetLabels");
  }
  report_misspelled_keys(values, chart_keys, chart_description, context);
  report_misspelled_keys(values["template"], template_keys, chart_description, context);
  check_container_mode(values["containerMode"], context);
  check_unquoted_values(values, context);
}

void check_rendered_keys(const ConfigValue& spec, Context& context) {
  constexpr std::string_view kind = "an `AutoscalingRunnerSet`";
  report_misspelled_keys(spec, rendered_keys, kind, context);
  report_misplaced_key(spec["scaleSetLabels"].is_list() ? spec["scaleSetLabels"] : ConfigValue::get_absent(),
                       "runnerScaleSetLabels", kind, context);
}

}  // namespace fleetc::arc
