#include "importers/arc/scale_set.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "importers/arc/chart.h"
#include "importers/arc/pod.h"
#include "importers/arc/pod_validation.h"
#include "importers/common/config_fields.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// The URL is `https://HOST/ORG`, `https://HOST/OWNER/REPO` or `https://HOST/enterprises/NAME`. It may hold a password,
// so no message quotes it.
void set_scope(const ConfigValue& url, ImportedPool& pool, Context& context) {
  if (record_if_unknown(url, "repositories", pool) || url.is_unset()) return;
  std::string_view address = trim_whitespace(url.text);
  if (address.ends_with('/')) address.remove_suffix(1);
  const std::vector<std::string_view> parts = split_text(address, '/');
  const auto is_name = [](std::string_view part) {
    const auto is_allowed = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; };
    return !part.empty() && std::ranges::all_of(part, is_allowed);
  };
  if (parts.size() < 4 || parts.size() > 5 || !parts[0].starts_with("http") || !parts[1].empty() ||
      !std::all_of(parts.begin() + 3, parts.end(), is_name)) {
    report_invalid_value(url, "the URL of an organisation, a repository or an enterprise", context)
        .set_help("write it as `https://github.com/ORG` or `https://github.com/OWNER/REPO`");
    return;
  }
  pool.serves = {fmt::format("{}", fmt::join(parts.begin() + 3, parts.end(), "/")), url.span};
  const std::string_view host = parts[2].substr(parts[2].rfind('@') + 1);
  pool.registration = fmt::format("{}/{}", host, pool.serves->value);
}

void add_extra_labels(const ConfigValue& labels, ImportedPool& pool, Context& context) {
  record_if_unknown(labels, "labels", pool);
  if (labels.unknown_entry) record_if_unknown(*labels.unknown_entry, "labels", pool);
  for (const ConfigValue& label : labels.get_items()) {
    if (record_if_unknown(label, "labels", pool)) continue;
    if (!label.is_scalar() || label.get_number() || label.get_bool()) {
      report_invalid_value(label, "text to be a label", context).set_help("put it in quotes");
    } else if (const auto error = find_set_label_error(label.text)) {
      context.diagnostics.add_diagnostic(Code::BadValue, label.span, label.text, fmt::format("this label {}", *error))
          .set_help("correct or remove it");
    } else if (const OptionalField<std::string> text = read_text_value(label, context)) {
      pool.labels.push_back(*text);
    }
  }
  remove_duplicate_labels(pool);
}

// The chart uses `count` only if it is a number, and truncates a fraction.
OptionalField<Count> read_chart_count(const ConfigValue& count, std::string_view consequence, Context& context) {
  if (count.is_unknown() || count.is_unset()) return std::nullopt;
  const std::optional<double> number = count.get_number();
  if (!number) {
    const bool is_quoted = count.is_scalar() && parse_yaml_number(count.text);
    report_ignored_entry(
        count, fmt::format("{} is not a number, so the chart drops it and {}", quote_code(count.key), consequence),
        context)
        .set_help(is_quoted ? "write it without quotes" : "write a whole number");
    return std::nullopt;
  }
  if (*number < 0 || *number > static_cast<double>(limits::count) || *number == std::floor(*number)) {
    return read_count_value(count, context);
  }
  const auto truncated = static_cast<Count>(*number);
  report_ignored_entry(count, fmt::format("the chart rounds {} down to {}", quote_code(count.key), truncated), context)
      .set_help("write a whole number")
      .severity = Severity::Warning;
  return Located<Count>{truncated, count.span};
}

// These keys are the same in values and in a rendered set.
ImportedPool make_scale_set_pool(const Located<std::string>& name, const ConfigValue& values, Context& context) {
  ImportedPool pool{.name = name, .labels = {name}, .default_labels = false};
  set_scope(values["githubConfigUrl"], pool, context);
  record_if_unknown(values["maxRunners"], "max", pool);
  if (values["minRunners"].key == "minRunners") record_if_unknown(values["minRunners"], "min", pool);
  const bool is_unknown = record_if_unknown(values["runnerGroup"], "group", pool);
  pool.group = read_text_value(values["runnerGroup"], context);
  // GitHub identifies a scale set by its scope, its group and its name.
  const std::string group = get_optional_value(pool.group).value_or("default");
  const bool is_identified = !is_unknown && (pool.serves || values["githubConfigUrl"].is_unset());
  pool.registration = is_identified ? fold_case(fmt::format("{} {} {}", pool.registration, group, name.value)) : "";
  // Values without the URL are incomplete, so a key that they omit may be set elsewhere.
  if (!values["githubConfigUrl"].is_unset()) {
    for (const auto& [key, field] : {std::pair("maxRunners", "max"), {"minRunners", "min"}, {"runnerGroup", "group"}}) {
      if (!values[key].is_unknown()) pool.omitted_fields.emplace_back(field);
    }
  }
  return pool;
}

void read_pod_template(const ConfigValue& values, Completeness completeness, const ManifestDocument& document,
                       Manifests& manifests, ImportedPool& pool) {
  Context& context = manifests.context;
  const ConfigValue& spec = values.get_at_path("template.spec");
  const ConfigValue& containers = spec["containers"];
  const ConfigValue& runner = containers.find_named_item(runner_container);
  if (containers.is_scalar() || containers.is_map()) {
    report_invalid_value(containers, "a list", context).set_help("start each container with `- name:`");
  } else if (containers.is_list() && runner.is_absent()) {
    report_ignored_entry(containers, "no container is named `runner`, so ARC starts no runner in this pod", context)
        .set_help("give that name to the container that runs the jobs")
        .severity = Severity::Warning;
  }
  const ConfigValue& mode = values.get_at_path("containerMode.type");
  const ConfigValue& dind_resources = containers.find_named_item("dind")["resources"];
  if (mode.text == "dind" && !dind_resources.get_entries().empty()) {
    report_ignored_entry(dind_resources, "in `dind` mode the chart replaces this container, and drops its resources",
                         context)
        .set_help("remove `containerMode`, and write out all that Docker needs")
        .severity = Severity::Warning;
  }
  const ConfigValue& docker =
      mode.text == "dind" ? ConfigValue::get_absent()
                          : dind_resources.value_or(spec["initContainers"].find_named_item("dind")["resources"]);
  if (values["githubConfigUrl"].is_unset()) completeness = Completeness::Partial;
  validate_pod(values, completeness, pool, context);
  set_container_support(values, completeness, pool);
  set_pod_hardware({spec, runner, docker, mode}, document, manifests, pool);
}

// Unavailable values may rename the set. If the other values are available, those most likely contain only credentials,
// so the release name is used and the labels are recorded as unknown.
OptionalField<std::string> resolve_set_name(const Release& release, const ConfigValue& values, Manifests& manifests) {
  const ConfigValue& name_value = values["runnerScaleSetName"];
  if (!name_value.is_unknown() && !name_value.is_unset()) return read_text_value(name_value, manifests.context);
  const bool is_set_externally =
      name_value.is_unknown() && (name_value.key == "runnerScaleSetName" || !has_scale_set_keys(values));
  if (is_set_externally) return manifests.claim_name_setting(name_value);
  if (!release.name) return manifests.claim_name_setting(values);
  if (!is_templated(release.name->value)) return release.name;
  return manifests.claim_name_setting(ConfigValue::make_unknown(release.name->location.span, ""));
}

}  // namespace

std::optional<ImportedPool> convert_release(const Release& release, const ManifestDocument& document,
                                            Manifests& manifests) {
  Context& context = manifests.context;
  const ConfigValue& values = release.only_file != nullptr ? *release.only_file : release.values;
  check_chart_keys(values, context);
  const OptionalField<std::string> name = resolve_set_name(release, values, manifests);
  if (!name) return std::nullopt;
  if (const auto error = find_set_name_error(name->value)) {
    context.diagnostics
        .add_diagnostic(Code::BadValue, name->location, name->value,
                        fmt::format("the name {} {}", quote_code(name->value), *error))
        .set_help("choose another name; a label of any form is allowed in `scaleSetLabels`");
    return std::nullopt;
  }
  ImportedPool pool = make_scale_set_pool(*name, values, context);
  if (release.is_complete && values["githubConfigUrl"].is_unset()) {
    context.diagnostics
        .add_diagnostic(Code::MissingField, name->location, name->value,
                        "the chart refuses a scale set without `githubConfigUrl`")
        .set_help("add it to the values, unless a patch does")
        .severity = Severity::Warning;
  }
  pool.min = read_chart_count(values["minRunners"], "keeps no runner idle", context);
  pool.max = read_chart_count(values["maxRunners"], "sets no limit", context);

  if (name->location.span == (release.name ? release.name->location.span : Span())) {
    record_if_unknown(values["runnerScaleSetName"], "labels", pool);
  }
  const ConfigValue& labels = values["scaleSetLabels"];
  if (!labels.get_items().empty() && lacks_label_support(release.chart_version.text)) {
    report_ignored_entry(labels, "this version of the chart drops `scaleSetLabels`", context)
        .add_note("the version is chosen here", release.chart_version.span)
        .set_help("use version 0.14.0 or later");
  } else if (!labels.is_unset() && (labels.is_scalar() || labels.is_map())) {
    report_ignored_entry(labels, "`scaleSetLabels` is not a list, so the chart drops it", context)
        .set_help("write it in brackets, as in `[gpu, linux]`");
  } else {
    add_extra_labels(labels, pool, context);
  }
  const Completeness completeness = release.is_complete ? Completeness::Complete : Completeness::PlainFile;
  read_pod_template(values, release.is_customized ? Completeness::Partial : completeness, document, manifests, pool);
  return pool;
}

std::optional<ImportedPool> convert_rendered_set(const ManifestDocument& document, Manifests& manifests) {
  Context& context = manifests.context;
  const ConfigValue& spec = document.get_at_path("spec");
  check_rendered_keys(spec, context);
  const OptionalField<std::string> name = manifests.resolve_object_name(
      document, spec["runnerScaleSetName"].value_or(document.get_at_path("metadata.name")));
  if (!name) return std::nullopt;
  ImportedPool pool = make_scale_set_pool(*name, spec, context);
  pool.min = read_count_value(spec["minRunners"], context);
  pool.max = read_count_value(spec["maxRunners"], context);
  const ConfigValue& labels = spec["runnerScaleSetLabels"];
  if (labels.is_scalar() || labels.is_map())
    report_invalid_value(labels, "a list", context).set_help("write it in brackets");
  add_extra_labels(labels, pool, context);
  read_pod_template(spec, Completeness::Complete, document, manifests, pool);
  return pool;
}

}  // namespace fleetc::arc
