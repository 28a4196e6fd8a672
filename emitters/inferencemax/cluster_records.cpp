#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "compiler/checks/shared_messages.h"
#include "compiler/output/merge_conflict.h"
#include "emitters/inferencemax/map_emitter.h"
#include "importers/inferencemax/reader.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view partition_prefix = "partition:";

std::string_view get_cluster_name(const Label& label) {
  return std::string_view(label.name).substr(cluster_prefix.size());
}

// Every diagnostic has its excerpt in a fleet file, because a record's `env` can contain credentials.
class ClusterRecordChecker {
 public:
  ClusterRecordChecker(const Emit& emit, const Fleet& fleet, RunnerMap& map, CompileContext& context)
      : emit_(emit),
        map_(map),
        context_(context),
        fleet_(fleet),
        display_path_(quote_code(context.project.format_path(emit.path.value))) {}

  void check_other_layout() {
    if (!has_file()) return;
    // Errors in a file of another layout are reported when it is compared with the output.
    Context scratch;
    const std::optional<FileId> file = context_.project.load_file(emit_.path.value, {}, scratch);
    if (!file || !scratch.sources[*file].get_text().contains("clusters")) return;
    const auto document = parse_map(*file, scratch, scratch.diagnostics);
    if (!document || detect_map_layout(document->get_root()) != MapLayout::Clusters) return;
    report_invalid_cluster(emit_.path.location, "layout",
                           fmt::format("{} has a `clusters` section, which `layout = {}` would delete", display_path_,
                                       get_layout_name(map_.layout)))
        .set_help("set `layout = clusters` in this emit");
  }

  void check_clusters_layout() {
    if (const std::optional<YamlDocument> document = load_document()) {
      for (const YamlEntry& record : document->get_root().find_entries("clusters")) {
        records_.emplace(record.key.get_text(), &record);
      }
      check_labels_have_records();
      check_records_have_labels(document->get_root().find_entries("clusters"));
      check_runners();
    }
  }

 private:
  struct RunnerLabels {
    std::vector<LabelId> clusters;
    std::vector<LabelId> partitions;

    auto operator<=>(const RunnerLabels&) const = default;
  };

  bool has_file() const { return context_.project.get_files().get_kind(emit_.path.value) != FileKind::Missing; }

  Diagnostic& report_invalid_cluster(const SourceLocation& location, std::string_view subject, std::string message) {
    context_.budget.consume_work(cost::declaration, location.span);
    return context_.diagnostics.add_diagnostic(Code::ClusterInvalid, location, subject, std::move(message));
  }

  static std::optional<YamlDocument> parse_map(FileId file, Context& context, Diagnostics& diagnostics) {
    // The writer resolves a merge conflict in the same way, and reports one that touches launcher settings.
    if (const SourceFile& source = context.sources[file]; has_merge_conflict(source.get_text())) {
      file = context.sources.add_file(source.get_path(), split_merge_conflict(source.get_text(), true).front());
    }
    return read_yaml(context.sources[file], file, {.last_key_wins = true}, diagnostics, context.budget);
  }

  std::optional<YamlDocument> load_document() {
    constexpr std::string_view help =
        "fleetc does not create cluster records; write a top-level `clusters:` with one record for each `cluster:` "
        "label, each with `gpus-per-node`, `arch`, `scheduler` and that scheduler's settings";
    if (!has_file()) {
      report_invalid_cluster(emit_.path.location, "clusters",
                             fmt::format("`layout = clusters` edits {}, which does not exist", display_path_))
          .set_help(std::string(help));
      return std::nullopt;
    }
    const std::optional<FileId> file = context_.project.load_file(emit_.path.value, emit_.path.location, context_);
    if (!file) return std::nullopt;
    Diagnostics parse_diagnostics;
    std::optional<YamlDocument> document = parse_map(*file, context_, parse_diagnostics);
    if (!document) {
      const Diagnostic& error = *std::ranges::find(parse_diagnostics, Severity::Error, &Diagnostic::severity);
      report_invalid_cluster(emit_.path.location, "clusters",
                             fmt::format("the cluster records of {} cannot be parsed", display_path_))
          .add_note(error.message, error.span)
          .set_help("correct the YAML; fleetc does not overwrite cluster records");
      return std::nullopt;
    }
    const YamlNode* clusters = document->get_root().find("clusters");
    if (clusters != nullptr && clusters->is_map()) return document;
    report_invalid_cluster(emit_.path.location, "clusters", fmt::format("{} has no `clusters` mapping", display_path_))
        .set_help(std::string(help));
    return std::nullopt;
  }

  const YamlEntry* find_record(LabelId label) const {
    const auto record = records_.find(get_cluster_name(fleet_.labels[label]));
    return record != records_.end() ? record->second : nullptr;
  }

  void check_labels_have_records() {
    const auto members = index_by_label(map_.labels, fleet_);
    for (RunnerMap::ClusterHardware& cluster : map_.clusters) {
      const Label& label = fleet_.labels[cluster.label];
      const RunnerMap::Members& nodes = *members.at(label.name);
      const YamlEntry* record = find_record(cluster.label);
      if (record == nullptr) {
        if (!nodes.in_service.empty()) report_missing_record(cluster);
        continue;
      }
      // `--without` simulates an outage and writes no output.
      if (nodes.in_service.empty() && context_.options.without.empty()) report_drained_cluster(nodes, *record);
      const auto has_value = [record](std::string_view key) {
        const YamlNode* value = record->value.find(key);
        return value != nullptr && !value->is_null();
      };
      cluster.record_has_memory = has_value(memory_key);
      if (!cluster.gpus && !has_value(gpus_key)) report_missing_value(label, *record, gpus_key, "gpus");
      if (!cluster.arch && !has_value(arch_key)) report_missing_value(label, *record, arch_key, "arch");
    }
  }

  void report_missing_record(const RunnerMap::ClusterHardware& cluster) {
    const Label& label = fleet_.labels[cluster.label];
    report_invalid_cluster(label.location, label.name,
                           fmt::format("{} has no cluster record in {}", quote_code(label.name), display_path_))
        .set_help(fmt::format(
            "under `clusters`, add `{}: {{ {}: {}, {}: {}, scheduler: slurm, slurm: {{ ... }} }}` with the cluster's "
            "launcher settings",
            get_cluster_name(label), gpus_key, cluster.gpus ? std::to_string(*cluster.gpus) : "COUNT", arch_key,
            cluster.arch ? format_cluster_arch(*cluster.arch) : "ARCH"));
  }

  void report_missing_value(const Label& label, const YamlEntry& record, std::string_view key, std::string_view field) {
    report_invalid_cluster(label.location, label.name,
                           fmt::format("cluster record {} has no `{}`, and the fleet does not supply it",
                                       quote_code(record.key.get_text()), key))
        .add_note("the record is here", record.key.get_use_span())
        .set_help(fmt::format("add `{}` to the record, or give the cluster's pools a `machine` with `{}`", key, field));
  }

  void report_drained_cluster(const RunnerMap::Members& members, const YamlEntry& record) {
    const Label& label = fleet_.labels[members.label];
    DrainId last_drain{0};
    for (const Fleet::Segment& segment : members.segments) {
      last_drain = std::max(last_drain, *fleet_.classes[segment.runners].drain);
    }
    report_invalid_cluster(
        fleet_.drains[last_drain].location, label.name,
        fmt::format("every runner of {} is drained, but its cluster record requires one", quote_code(label.name)))
        .add_note("the record is here", record.key.get_use_span())
        .set_help(fmt::format("keep one runner in service, or comment out the record {} in {}",
                              quote_code(record.key.get_text()), display_path_));
  }

  void check_records_have_labels(std::span<const YamlEntry> records) {
    const auto clusters = index_by_label(map_.clusters, fleet_);
    for (const YamlEntry& record : records) {
      const std::string label = fmt::format("{}{}", cluster_prefix, record.key.get_text());
      if (clusters.contains(label)) continue;
      report_invalid_cluster(emit_.path.location, label,
                             fmt::format("cluster record {} has no label {} in this emit",
                                         quote_code(record.key.get_text()), quote_code(label)))
          .add_note("the record is here", record.key.get_use_span())
          .set_help(fmt::format("add {} to the `labels` of a pool with `nodes` that this emit includes, or delete the "
                                "record from {}",
                                quote_code(label), display_path_));
    }
  }

  // Reports once for each pool and combination of labels.
  void check_runners() {
    std::map<ClassId, RunnerLabels> labels_by_class;
    for (const RunnerMap::Members& members : map_.labels) {
      const std::string_view name = fleet_.labels[members.label].name;
      for (const Fleet::Segment& segment : members.segments) {
        if (fleet_.classes[segment.runners].drain) continue;
        RunnerLabels& labels = labels_by_class[segment.runners];
        if (!is_cluster_label(name) && !name.starts_with(partition_prefix)) continue;
        std::vector<LabelId>& label_ids = is_cluster_label(name) ? labels.clusters : labels.partitions;
        if (label_ids.empty() || label_ids.back() != members.label) label_ids.push_back(members.label);
      }
    }
    std::map<std::pair<PoolId, RunnerLabels>, std::vector<ClassId>> groups;
    for (auto& [id, labels] : labels_by_class) groups[{fleet_.classes[id].pool, std::move(labels)}].push_back(id);
    for (const auto& [key, classes] : groups) check_runner_group(fleet_.pools[key.first], key.second, classes);
  }

  void check_runner_group(const Pool& pool, const RunnerLabels& labels, std::span<const ClassId> classes) {
    const auto report_labels = [&](std::string_view prefix, std::span<const LabelId> actual) -> Diagnostic& {
      const NodeSet nodes = fleet_.collect_nodes(classes);
      return report_invalid_cluster(
          pool.location, pool.name,
          fmt::format("{} must have exactly one {} label, but {} {}", fleet_.nodes.describe_nodes(nodes), prefix,
                      count_nodes(nodes) == 1 ? "has" : "have",
                      actual.empty() ? "none" : list_names(fleet_.labels, actual)));
    };
    if (labels.clusters.size() != 1) {
      report_labels("`cluster:`", labels.clusters)
          .set_help(labels.clusters.empty()
                        ? "add `cluster:NAME` to the pool's `labels`, or leave the pool out of the emit's `pools`"
                        : "remove all but one of these labels from the nodes");
      return;
    }
    const YamlEntry* record = find_record(labels.clusters.front());
    if (record == nullptr) return;
    const YamlNode* slurm = record->value.find("slurm");
    const YamlNode* partitions = slurm != nullptr ? slurm->find("partitions") : nullptr;
    if (partitions == nullptr) return;
    const auto allowed_labels = transform_to_vector(partitions->get_items(), [](const YamlNode& partition) {
      return quote_code(fmt::format("{}{}", partition_prefix, partition.get_text()));
    });
    context_.budget.consume_work(allowed_labels.size() * cost::value, pool.location.span);
    if (allowed_labels.empty() ||
        (labels.partitions.size() == 1 &&
         std::ranges::contains(allowed_labels, quote_code(fleet_.labels[labels.partitions.front()].name)))) {
      return;
    }
    report_labels("allowed `partition:`", labels.partitions)
        .add_note(fmt::format("cluster record {} has `slurm.partitions`", quote_code(record->key.get_text())),
                  record->key.get_use_span())
        .set_help(
            fmt::format("give each node exactly one of {}, or change `slurm.partitions`", format_list(allowed_labels)));
  }

  const Emit& emit_;
  RunnerMap& map_;
  CompileContext& context_;
  const Fleet& fleet_;
  std::string display_path_;
  std::unordered_map<std::string_view, const YamlEntry*> records_;  // Valid within `check_clusters_layout`.
};

// Returns the value of `field` in the pools of `members` that know it. Reports `hardware-conflict` if two differ.
template <class Value>
std::optional<Value> find_common_value(const Fleet& fleet, const RunnerMap::Members& members, std::string_view key,
                                       std::optional<Value> Hardware::* field, Diagnostics& diagnostics) {
  const Pool* first = nullptr;
  for (const Fleet::Segment& segment : members.segments) {
    const Pool& pool = fleet.get_pool(segment.runners);
    if (!(pool.hardware.*field)) continue;
    if (first == nullptr) first = &pool;
    if (first->hardware.*field == pool.hardware.*field) continue;
    const Label& label = fleet.labels[members.label];
    const auto describe_pool = [field](const Pool& each) {
      return fmt::format("pool {} has {}", quote_code(each.name), to_string(*(each.hardware.*field)));
    };
    diagnostics
        .add_diagnostic(Code::HardwareConflict, label.location, label.name,
                        fmt::format("the nodes of {} differ in `{}`, but its cluster record has one value",
                                    quote_code(label.name), key))
        .add_note(describe_pool(*first), first->location.span)
        .add_note(describe_pool(pool), pool.location.span)
        .set_help("give each kind of machine a cluster of its own, or correct the machine that is wrong");
    return std::nullopt;
  }
  return first != nullptr ? first->hardware.*field : std::nullopt;
}

}  // namespace

void plan_cluster_hardware(const Fleet& fleet, const MapFields& fields, RunnerMap& map, Diagnostics& diagnostics) {
  for (const RunnerMap::Members& members : map.labels) {
    const Label& label = fleet.labels[members.label];
    if (!is_cluster_label(label.name)) continue;
    RunnerMap::ClusterHardware& cluster = map.clusters.emplace_back(members.label);
    if (!std::ranges::binary_search(fields.hardware.value, members.label) ||
        std::ranges::binary_search(fields.no_hardware, members.label)) {
      continue;
    }
    const auto report_unsupported = [&](std::string_view key, std::string_view expected, std::string_view actual) {
      diagnostics
          .add_diagnostic(Code::ClusterInvalid, label.location, label.name,
                          fmt::format("`{}` of {} must be {}, but its pools have {}", key, quote_code(label.name),
                                      expected, actual))
          .set_help(
              "correct the pools' `machine`, or list the label in the emit's `no-hardware` to keep the record's "
              "values");
    };
    cluster.memory = find_common_value(fleet, members, memory_key, &Hardware::memory, diagnostics);
    if (const auto gpus = find_common_value(fleet, members, gpus_key, &Hardware::gpus, diagnostics)) {
      if (gpus->is_integer() && *gpus > 0) {
        cluster.gpus = gpus->get_numerator();
      } else {
        report_unsupported(gpus_key, "a positive integer", to_string(*gpus));
      }
    }
    if (const auto arch = find_common_value(fleet, members, arch_key, &Hardware::arch, diagnostics)) {
      if (format_cluster_arch(*arch).empty()) {
        report_unsupported(arch_key, "x64 or arm64", to_string(*arch));
      } else {
        cluster.arch = arch;
      }
    }
  }
}

void check_cluster_records(const Emit& emit, const Fleet& fleet, RunnerMap& map, CompileContext& context) {
  ClusterRecordChecker checker(emit, fleet, map, context);
  if (map.layout == MapLayout::Clusters) {
    checker.check_clusters_layout();
  } else {
    checker.check_other_layout();
  }
}

}  // namespace fleetc
