// Imports a runner map as named runners, labels and machines.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "compiler/plugin/repository_scan.h"
#include "importers/formats.h"
#include "importers/inferencemax/audit.h"
#include "importers/inferencemax/conventions.h"
#include "importers/inferencemax/map_discovery.h"
#include "importers/inferencemax/reader.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Adds one runner map to an `GeneratedFleetSource`.
class MapImporter {
 public:
  MapImporter(const RunnerMapFile& map, FileId file, ImportedFleet& imported, Context& context)
      : map_(map), file_(file), imported_(imported), context_(context), machine_of_entry_(map.hardware.size()) {}

  void import_map() && {
    add_labels();
    // Cluster entries are added first, because their names make better machine names.
    for (const bool clusters : {true, false}) {
      for (std::size_t i = 0; i < map_.hardware.size(); ++i) {
        const bool is_cluster = map_.hardware[i].yaml_entry->key.get_text().starts_with(cluster_prefix);
        if (is_cluster == clusters) machine_of_entry_[i] = add_hardware(map_.hardware[i]);
      }
    }
    for (const RunnerMapFile::ClusterRecord& record : map_.clusters) add_cluster(record);
    import_comments();
  }

 private:
  void add_labels() {
    std::size_t name_count = 0;
    for (const YamlEntry& entry : map_.labels) name_count += entry.value.get_items().size();
    context_.budget.consume_work(name_count * cost::value);
    imported_.reserve_runners(name_count);
    // The last label that listed each runner, which prevents duplicate members.
    Table<const YamlEntry*, ImportedRunner> last_label(imported_.runners.size() + name_count);
    for (const YamlEntry& entry : map_.labels) {
      ImportedLabel& label =
          imported_.labels[imported_.intern_label(entry.key.get_text(), entry.key.get_use_span(), context_)];
      label.in_roster = true;
      for (const Id<ImportedRunner> member : label.members) last_label[member] = &entry;
      std::vector<Id<ImportedRunner>>& label_runners = runners_by_label_[entry.key.get_text()];
      label_runners.reserve(entry.value.get_items().size());
      for (const YamlNode& node : entry.value.get_items()) {
        const Id<ImportedRunner> runner = imported_.intern_runner(node.get_text(), node.get_use_span(), context_);
        label_runners.push_back(runner);
        std::vector<FileId>& rosters = imported_.runners[runner].traits.rosters;
        if (rosters.empty() || rosters.back() != file_) rosters.push_back(file_);
        if (std::exchange(last_label[runner], &entry) != &entry) label.members.push_back(runner);
      }
    }
  }

  Id<ImportedMachine> add_machine(const YamlNode& key, const ImportedHardware& hardware) {
    std::string_view name = key.get_text();
    if (name.starts_with(cluster_prefix)) name.remove_prefix(cluster_prefix.size());
    return imported_.machines.add_row({{std::string(name), key.get_use_span()}, hardware});
  }

  // A record without a label adds nothing. `check` reports it.
  void add_cluster(const RunnerMapFile::ClusterRecord& record) {
    const YamlNode& key = record.yaml_entry->key;
    const auto label = runners_by_label_.find(fmt::format("{}{}", cluster_prefix, key.get_text()));
    if (label != runners_by_label_.end()) assign_machine(key, {record.memory, record.gpus, record.arch}, label->second);
  }

  // Returns the machine of the label's first runner, which an earlier entry may have assigned already.
  Id<ImportedMachine> add_hardware(const RunnerMapFile::HardwareEntry& entry) {
    const YamlNode& key = entry.yaml_entry->key;
    const auto label = runners_by_label_.find(key.get_text());
    if (label == runners_by_label_.end()) {
      check_imported_name(key.get_text(), key.get_use_span(), context_);
      context_.diagnostics
          .add_diagnostic(Code::HardwareUnknown, key.get_use_span(), key.get_text(),
                          fmt::format("hardware entry {} is for no label, so a built map cannot have it",
                                      quote_code(key.get_text())))
          .set_help(
              "its values stay as a `machine`; give that to a pool, or let `fleetc build --force` drop the entry");
      return add_machine(key, {entry.memory, entry.gpus});
    }
    return assign_machine(key, {entry.memory, entry.gpus}, label->second);
  }

  // Gives `runners` a machine named after `key`, unless they have one. Returns the machine of the first runner.
  Id<ImportedMachine> assign_machine(const YamlNode& key, const ImportedHardware& values,
                                     std::span<const Id<ImportedRunner>> runners) {
    std::optional<Id<ImportedMachine>> new_machine;
    for (const Id<ImportedRunner> id : runners) {
      ImportedRunner& runner = imported_.runners[id];
      if (!runner.machine) {
        if (!new_machine) new_machine = add_machine(key, values);
        runner.machine = new_machine;
        runner.traits.hardware = values;
      } else if (runner.traits.hardware != values) {
        context_.diagnostics
            .add_diagnostic(Code::HardwareConflict, key.get_use_span(), key.get_text(),
                            fmt::format("hardware entry {} contradicts another for runner {}",
                                        quote_code(key.get_text()), quote_code(runner.name)))
            .add_note("the other entry", imported_.machines[*runner.machine].name.location.span)
            .set_help("a runner has one kind of hardware: correct one entry, or take the runner out of one label");
        break;
      }
    }
    return *imported_.runners[runners.front()].machine;
  }

  // Comments in that section stay in the file, so the fleet needs no copy of them.
  bool is_in_clusters_section(Span span) const {
    if (map_.layout != MapLayout::Clusters) return false;
    const std::uint32_t clusters_offset = map_.document.get_root().find_entry("clusters")->key.get_use_span().begin;
    const std::uint32_t labels_offset = map_.document.get_root().find_entry("labels")->key.get_use_span().begin;
    return span.begin > clusters_offset && (labels_offset < clusters_offset || span.begin < labels_offset);
  }

  void import_comments() {
    std::vector<YamlComment> comments = map_.document.scan_comments();
    std::erase_if(comments, [this](const YamlComment& comment) { return is_in_clusters_section(comment.span); });
    if (comments.empty()) return;
    std::vector<CommentOwner> owners;
    for (const YamlEntry& label : map_.labels) {
      owners.push_back(
          {label.key.get_use_span().begin, &imported_.labels[*imported_.find_label(label.key.get_text())].comments});
      if (label.value.is_alias()) continue;
      auto runner = runners_by_label_[label.key.get_text()].begin();
      for (const YamlNode& node : label.value.get_items()) {
        owners.push_back({node.get_use_span().begin, &imported_.runners[*runner++].comments});
      }
    }
    for (std::size_t i = 0; i < map_.hardware.size(); ++i) {
      AttachedComments* remarks = &imported_.machines[machine_of_entry_[i]].comments;
      owners.push_back({map_.hardware[i].yaml_entry->key.get_use_span().begin, remarks});
      for (const YamlEntry& field : map_.hardware[i].yaml_entry->value.get_entries()) {
        owners.push_back({field.key.get_use_span().begin, remarks});
      }
    }
    const std::string_view source = context_.sources[file_].get_text();
    const std::uint32_t first_key = map_.document.get_root().get_span().begin;
    const auto body = std::ranges::partition_point(
        comments, [&](const YamlComment& comment) { return owners.empty() || comment.span.begin < first_key; });
    attach_comments({comments.begin(), body},
                    {{static_cast<std::uint32_t>(source.size()), &imported_.leading_comments}}, source);
    if (body != comments.end()) attach_comments({body, comments.end()}, std::move(owners), source);
  }

  const RunnerMapFile& map_;
  FileId file_;
  ImportedFleet& imported_;
  Context& context_;
  std::unordered_map<std::string_view, std::vector<Id<ImportedRunner>>>
      runners_by_label_;  // By label, as this map lists them.
  std::vector<Id<ImportedMachine>> machine_of_entry_;
};

class RunnerMapFormatReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "an InferenceMAX runner map"; }

  // The `env` of a cluster record may hold credentials. `.*` matches the labels of the flat layout.
  std::span<const std::string_view> get_visible_keys() const override {
    static constexpr auto keys =
        std::to_array<std::string_view>({".*", "labels.*", "arch", "available-cpu-dram-mib", "gpus-per-node"});
    return keys;
  }

  // Many files map keys to lists, so a flat map also needs the default file name or `BASE_NUMBER` runner names.
  bool recognizes_file(const CandidateFile& sample) const override {
    const bool has_default_name = sample.path.stem() == "runners" && sample.path.extension() != ".json";
    if (sample.documents.size() != 1 || sample.documents.front().is_null()) {
      return has_default_name && !sample.text.contains("kind:");
    }
    const YamlNode& root = sample.documents.front();
    const auto has_name_list = [](const YamlEntry& entry) {
      return entry.value.is_list() && std::ranges::any_of(entry.value.get_items(), &YamlNode::is_scalar);
    };
    const auto nested = root.find_entries("labels");
    if (!nested.empty()) return std::ranges::any_of(nested, has_name_list);
    const auto is_map = [](const YamlEntry& entry) { return entry.value.is_map(); };
    if (!root.is_map() || std::ranges::any_of(root.get_entries(), is_map)) return false;
    const auto may_be_label = [&](const YamlEntry& entry) {
      return has_name_list(entry) || (!entry.value.is_scalar() && entry.value.get_items().empty());
    };
    return has_default_name || (std::ranges::all_of(root.get_entries(), may_be_label) &&
                                std::ranges::any_of(root.get_entries(), lists_numbered_runner));
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    for (const FileId file : request.files) {
      std::optional<RunnerMapFile> parsed_map = read_runner_map(file, context);
      if (!parsed_map) continue;
      const auto map = std::make_shared<const RunnerMapFile>(std::move(*parsed_map));
      run_at_span(Span::from_offsets(file, 0, 0), [&] { MapImporter(*map, file, imported, context).import_map(); });
      imported.write_backs.push_back({file, [map](auto&&... arguments) { declare_map_emit(*map, arguments...); }});
    }
  }

  void propose_declarations(RepositoryScan& survey) const override { discover_runner_maps(survey, *this); }
};

}  // namespace

Format make_inferencemax_format() {
  static const RunnerMapFormatReader reader;
  return {.name = "inferencemax", .audit = make_config_audit_declaration(), .reader = &reader};
}

}  // namespace fleetc
