#include <unordered_map>

#include "compiler/output/yaml/content_reader.h"
#include "emitters/inferencemax/map_emitter.h"
#include "importers/inferencemax/reader.h"
#include "support/text.h"

namespace fleetc {
namespace {

void add_label_content(const YamlNode& labels, const MapOwnership& ownership, YamlContentReader& reader) {
  for (const YamlEntry& label : labels.get_entries()) {
    if (!label.value.is_list() && !label.value.is_null()) {
      reader.add_value(label, "").is_sensitive = true;
      continue;
    }
    const std::string scope = "label `" + std::string(label.key.get_text()) + '`';
    reader.open_scope(label.key, scope);
    // This entry makes the label order significant. A drained label is still in the fleet, so only its nodes count.
    if (label.value.get_items().empty() || !ownership.drained_labels.contains(std::string(label.key.get_text()))) {
      reader.add_entry(label.key, "", scope);
    }
    reader.add_items(label.value, scope, false);
  }
}

void add_hardware_content(const YamlNode& hardware, const MapOwnership& ownership, YamlContentReader& reader) {
  for (const YamlEntry& entry : hardware.get_entries()) {
    const std::string label(entry.key.get_text());
    const std::string scope = "the hardware of `" + label + '`';
    reader.open_scope(entry.key, scope);
    if (entry.value.get_entries().empty()) reader.add_value(entry, "`hardware`");
    for (const YamlEntry& field : entry.value.get_entries()) {
      reader.add_value(field, scope).is_protected = ownership.labels_without_hardware.contains(label);
    }
  }
}

void add_cluster_content(const YamlNode& root, const YamlData& records, YamlContentReader& reader) {
  std::unordered_map<std::string_view, const YamlNode*> existing_records;
  for (const YamlEntry& record : root.find_entries(clusters_key))
    existing_records[record.key.get_text()] = &record.value;
  for (const YamlData& record : records.children) {
    const YamlNode* existing = existing_records[record.get_key()];
    for (const YamlData& owned_value : record.children) {
      const YamlEntry* entry = existing != nullptr ? existing->find_entry(owned_value.get_key()) : nullptr;
      if (entry != nullptr && !entry->value.is_null())
        reader.add_value(*entry, "cluster `" + std::string(record.get_key()) + '`');
    }
  }
}

}  // namespace

std::optional<OutputContent> read_map_content(FileId file, const MapOwnership& ownership, bool includes_settings,
                                              Context& context) {
  const bool is_partial = ownership.layout == MapLayout::Clusters;
  const auto document =
      read_yaml(context.sources[file], file, {.last_key_wins = is_partial}, context.diagnostics, context.budget);
  if (!document) return std::nullopt;
  const YamlNode& root = document->get_root();
  if (!root.is_map() && !root.is_null()) {
    context.diagnostics.add_diagnostic(
        Code::BadValue, root.get_use_span(), "",
        "expected a mapping from labels to runners, but found " + std::string(root.describe_kind()));
    return std::nullopt;
  }
  YamlContentReader reader(context.sources[file], *document);
  if (detect_map_layout(root) == MapLayout::Flat) {
    add_label_content(root, ownership, reader);
    return std::move(reader).finish_content({}, false);
  }
  YamlData owned = make_partial_mapping("");
  for (const auto& [key, value] : root.get_entries()) {
    const bool is_labels = key.get_text() == labels_key;
    if ((!is_labels && (is_partial || key.get_text() != hardware_key)) || (!value.is_map() && !value.is_null()))
      continue;
    owned.children.push_back(make_yaml_data(YamlData::Kind::Map, key.get_text()));
    reader.open_scope(key, "");
    if (is_labels) {
      // This entry makes the content differ from that of a flat map with the same labels.
      reader.add_entry(key, "", "the section `labels`");
      add_label_content(value, ownership, reader);
    } else {
      add_hardware_content(value, ownership, reader);
    }
  }
  if (is_partial) {
    add_cluster_content(root, ownership.cluster_records, reader);
    owned.children.push_back(ownership.cluster_records);
  }
  if (!is_partial || includes_settings) reader.add_user_entries(root, owned);
  return std::move(reader).finish_content(get_owned_path(ownership.layout), includes_settings);
}

}  // namespace fleetc
