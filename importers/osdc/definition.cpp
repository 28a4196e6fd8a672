#include "importers/osdc/definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "importers/common/config_fields.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr auto definition_keys = std::to_array<std::string_view>(
    {"disk_size", "gpu", "instance_type", "max_burst_capacity", "max_runners", "memory", "name", "node_fleet",
     "proactive_capacity", "runner_class", "runner_group", "vcpu"});

void report_missing_key(const ConfigValue& map, std::string_view key, Context& context) {
  context.diagnostics
      .add_diagnostic(Code::MissingField, map.key_span, key, fmt::format("{} needs `{}`", quote_code(map.key), key))
      .set_help("add it, as OSDC makes no scale set without it");
}

// `max_runners` is either one count for all clusters or a mapping from cluster name to count. It applies to
// each of `deployments`, so the maximum of `pool` is their sum.
void set_max_runners(const ConfigValue& max_runners, std::span<const OsdcDeployment> deployments, ImportedPool& pool,
                     Context& context) {
  const auto read_positive_count = [&](const ConfigValue& value) {
    const OptionalField<Count> count = read_count_value(value, context);
    if (count && count->value == 0) report_invalid_value(value, "1 or more", context).set_help("OSDC refuses 0");
    return count;
  };
  for (const ConfigValue& cluster_limit : max_runners.get_entries()) read_positive_count(cluster_limit);
  if (max_runners.is_map() && max_runners["default"].is_unset()) report_missing_key(max_runners, "default", context);
  OptionalField<Count> total;
  for (const OsdcDeployment& deployment : deployments) {
    if (deployment.disabled_by) continue;
    const ConfigValue& chosen =
        max_runners.is_map() ? max_runners[deployment.cluster].value_or(max_runners["default"]) : max_runners;
    record_if_unknown(chosen, "max", pool);
    const OptionalField<Count> count = read_positive_count(chosen);
    if (!count) return;
    total = {count->value + get_optional_value(total).value_or(0), count->location};
  }
  pool.max = total ? *total : Located<Count>{0, *deployments.front().disabled_by};
}

}  // namespace

bool is_osdc_definition(const ConfigValue& runner) {
  return std::ranges::any_of(runner.get_entries(), [](const ConfigValue& entry) {
    return entry.key == "instance_type" || entry.key == "vcpu";
  });
}

std::optional<ImportedPool> read_osdc_definition(const ConfigValue& runner, const ReadRequest& request,
                                                 std::span<const OsdcDeployment> deployments, Context& context) {
  report_misspelled_keys(runner, definition_keys, "OSDC", context);
  for (const std::string_view key : {"name", "instance_type", "vcpu", "memory"}) {
    if (runner[key].is_unset()) report_missing_key(runner, key, context);
  }
  if (runner["name"].is_unknown()) {
    context.diagnostics
        .add_diagnostic(Code::BadValue, runner["name"].span, "name", "a template has yet to fill in this name")
        .set_help("read the file that is made from this one");
  }
  OptionalField<std::string> name = read_text_value(runner["name"], context);
  if (!name || deployments.empty()) return std::nullopt;
  name->value.insert(0, get_optional_value(request.find_setting("prefix")).value_or(""));

  ImportedPool pool{.name = *name, .labels = {*name}, .default_labels = false, .kubernetes = true};
  pool.omitted_fields = {"max"};
  add_machine(runner["instance_type"], "aws", pool, context);
  set_cpus(runner["vcpu"], pool, context);
  set_memory(runner["memory"], pool, context);
  constexpr Memory default_disk{Count{100} * 1024};
  if (runner["disk_size"].is_absent()) pool.disk = {default_disk, name->location};
  set_disk(runner["disk_size"], pool);
  record_if_unknown(runner["gpu"], "gpus", pool);
  pool.gpus = runner["gpu"].is_unset() ? Located<Count>{0, name->location} : read_count_value(runner["gpu"], context);
  set_max_runners(runner["max_runners"], deployments, pool, context);
  // The cluster determines the group of release runners, so `runner_group` is ignored for them.
  if (runner["runner_class"].text != "release") {
    record_if_unknown(runner["runner_group"], "group", pool);
    pool.group = read_text_value(runner["runner_group"], context);
  }
  return pool;
}

}  // namespace fleetc
