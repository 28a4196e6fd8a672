#include "importers/arc/legacy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "importers/arc/chart.h"
#include "importers/arc/pod.h"
#include "importers/common/config_fields.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

constexpr auto runner_keys =
    std::to_array<std::string_view>({"enterprise", "group", "labels", "organization", "repository"});
constexpr auto replica_keys =
    std::to_array<std::string_view>({"maxReplicas", "minReplicas", "replicas", "scaleTargetRef"});

bool is_autoscaler(const ManifestDocument& document) {
  return document.has_kind("HorizontalRunnerAutoscaler", legacy_group);
}

void set_owner(const ConfigValue& runner, ImportedPool& pool, Context& context) {
  const ConfigValue& owner = runner["repository"].value_or(runner["organization"]).value_or(runner["enterprise"]);
  record_if_unknown(owner, "repositories", pool);
  pool.serves = read_text_value(owner, context);
  if (pool.serves && owner.key == "enterprise") pool.serves->value.insert(0, "enterprises/");
  const ConfigValue& group = runner["group"];
  if (!pool.serves || owner.key != "repository") {
    record_if_unknown(group, "group", pool);
    pool.group = read_text_value(group, context);
  } else if (group.is_scalar() && !group.is_unset() && !equals_ignoring_case(group.text, "default")) {
    report_ignored_entry(group, "a repository's runners are in no group, so this has no effect", context)
        .set_help("remove it, or register the runners with the `organization`")
        .severity = Severity::Warning;
  }
}

void set_replicas(const ManifestDocument& runners, const ConfigValue& autoscaler, ImportedPool& pool,
                  Context& context) {
  if (autoscaler.is_absent()) {
    const ConfigValue& replicas = runners.get_at_path("spec.replicas");
    record_if_unknown(replicas, "max", pool);
    pool.min = pool.max =
        replicas.is_unset() ? Located<Count>{1, pool.name.location} : read_count_value(replicas, context);
    return;
  }
  report_misspelled_keys(autoscaler, replica_keys, "ARC", context);
  for (const auto& [key, field] : {std::pair("minReplicas", "min"), {"maxReplicas", "max"}}) {
    record_if_unknown(autoscaler[key], field, pool);
    if (!autoscaler[key].is_unset()) continue;
    context.diagnostics
        .add_diagnostic(Code::MissingField, autoscaler.key_span, key, fmt::format("this autoscaler needs `{}`", key))
        .set_help("add it, as ARC scales nothing without it");
  }
  pool.min = read_count_value(autoscaler["minReplicas"], context);
  pool.max = read_count_value(autoscaler["maxReplicas"], context);
}

// A webhook compares a job's labels only with `labels`. If nothing else starts runners, a job that requests an OS or
// architecture label that is not listed there stays queued.
bool starts_only_for_listed_labels(const ConfigValue& autoscaler, const ImportedPool& pool) {
  return get_optional_value(pool.min) == 0 && !autoscaler["scaleUpTriggers"].get_items().empty() &&
         std::ranges::all_of(
             autoscaler["scaleUpTriggers"].get_items(),
             [](const ConfigValue& trigger) { return !trigger.get_at_path("githubEvent.workflowJob").is_absent(); }) &&
         autoscaler["metrics"].get_items().empty() && autoscaler["scheduledOverrides"].get_items().empty();
}

void add_legacy_labels(const ConfigValue& labels, ImportedPool& pool, Context& context) {
  if (labels.is_scalar() || labels.is_map())
    report_invalid_value(labels, "a list", context).set_help("write it in brackets");
  record_if_unknown(labels, "labels", pool);
  for (const ConfigValue& label : labels.get_items()) {
    record_if_unknown(label, "labels", pool);
    if (!read_text_value(label, context)) continue;
    // The runner receives its labels as one comma-separated string.
    for (const std::string_view part : split_text(label.text, ',')) {
      if (!trim_whitespace(part).empty()) add_pool_label({std::string(trim_whitespace(part)), label.span}, pool);
    }
  }
  remove_duplicate_labels(pool);
}

}  // namespace

LegacyRunners::LegacyRunners(Manifests& manifests) : manifests_(manifests) {
  for (const ManifestDocument& document : manifests.get_documents()) {
    if (!is_autoscaler(document)) continue;
    const ConfigValue& target = document.get_at_path("spec.scaleTargetRef");
    (target["kind"].text == "RunnerSet" ? for_sets_ : for_deployments_).add_document(target["name"].text, document);
    if (target["name"].is_unknown()) templated_target_ = &target["name"];
  }
}

bool LegacyRunners::is_runner_object(const ManifestDocument& document) {
  return document.has_kind("RunnerDeployment", legacy_group) || document.has_kind("RunnerSet", legacy_group);
}

const ConfigValue& LegacyRunners::find_autoscaler(const ManifestDocument& runners) {
  const DocumentIndex& index = runners.has_kind("RunnerSet") ? for_sets_ : for_deployments_;
  const std::vector<ManifestDocument> found =
      index.find_nearest_documents(runners.get_at_path("metadata.name").text, runners, manifests_.context.budget);
  if (found.empty()) return templated_target_ != nullptr ? *templated_target_ : ConfigValue::get_absent();
  for (const ManifestDocument& autoscaler : found) used_.insert(autoscaler.root);
  if (found.size() > 1) {
    const ConfigValue& target = found[1].get_at_path("spec.scaleTargetRef.name");
    manifests_.context.diagnostics
        .add_diagnostic(Code::Duplicate, target.value_or(*found[1].root).span, target.text,
                        "these runners have a second autoscaler")
        .add_note("the first is here", found[0].get_at_path("spec.scaleTargetRef.name").span)
        .set_help("remove one, or leave it out of `paths`");
  }
  return found.front().get_at_path("spec");
}

std::optional<ImportedPool> LegacyRunners::convert_to_pool(const ManifestDocument& document) {
  Context& context = manifests_.context;
  const ConfigValue& spec = document.get_at_path("spec.template.spec");
  const ConfigValue& runner = document.has_kind("RunnerSet") ? document.get_at_path("spec") : spec;
  const ConfigValue& autoscaler = find_autoscaler(document);
  report_misspelled_keys(runner, runner_keys, "ARC", context);
  report_misspelled_keys(document.get_at_path("spec"), replica_keys, "ARC", context);
  if (runner["repository"].value_or(runner["organization"]).value_or(runner["enterprise"]).is_unset()) {
    manifests_.report_skipped_value(
        document.get_at_path("kind"),
        "these runners name no repository, organisation or enterprise, so they are not read",
        "add one; if this is a patch, read what `kustomize build` makes of it");
    return std::nullopt;
  }
  const OptionalField<std::string> name =
      manifests_.resolve_object_name(document, document.get_at_path("metadata.name"));
  if (!name) return std::nullopt;

  ImportedPool pool{.name = *name, .omitted_fields = {"group"}};
  set_owner(runner, pool, context);
  set_replicas(document, autoscaler, pool, context);
  const ConfigValue& container = spec["containers"].find_named_item(runner_container);
  const bool is_sized_in_container =
      document.has_kind("RunnerSet") || (spec["resources"].is_unset() && !container.is_absent());
  set_pod_hardware(
      {spec, is_sized_in_container ? container : spec, spec["dockerdContainerResources"], runner["containerMode"]},
      document, manifests_, pool);
  if (starts_only_for_listed_labels(autoscaler, pool)) {
    pool.default_labels = false;
    pool.labels.push_back({"self-hosted", name->location});
    pool.comments.emplace_back(
        "# Its webhook starts no runner for a job that names an OS or architecture that is not listed.");
  }
  add_legacy_labels(runner["labels"], pool, context);
  return pool;
}

void LegacyRunners::report_unused_autoscalers() {
  for (const ManifestDocument& document : manifests_.get_documents()) {
    if (!is_autoscaler(document) || used_.contains(document.root)) continue;
    if (document.get_at_path("spec.scaleTargetRef.name").is_unset())
      manifests_.report_skipped_patch(document.get_at_path("kind"));
    if (!document.get_at_path("spec.scaleTargetRef.name").is_scalar()) continue;
    manifests_.report_skipped_value(document.get_at_path("spec.scaleTargetRef.name"),
                                    "none of these files has the runners that this autoscaler sizes",
                                    "correct its `name`, `kind` or namespace, or add their file to `paths`");
  }
}

}  // namespace fleetc::arc
