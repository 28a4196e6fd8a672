#include "importers/arc/recognition.h"

#include <algorithm>

#include "importers/arc/chart.h"

namespace fleetc::arc {
namespace {

// Returns whether `node` or a descendant names the scale set chart or has one of its keys.
bool mentions_scale_set(const YamlNode& node) {
  return refers_to_chart(node.get_text(), scale_set_chart) ||
         std::ranges::any_of(node.get_items(), mentions_scale_set) ||
         std::ranges::any_of(node.get_entries(), [](const YamlEntry& entry) {
           // A controller's release is often named after the scale set chart.
           if (entry.key.get_text() == "name" || entry.key.get_text() == "releaseName" ||
               entry.key.get_text() == "sourceRef")
             return false;
           return is_scale_set_key(entry.key.get_text()) || mentions_scale_set(entry.value);
         });
}

bool has_scale_set_key(const YamlNode& map) {
  return std::ranges::any_of(map.get_entries(),
                             [](const YamlEntry& entry) { return is_scale_set_key(entry.key.get_text()); });
}

bool is_runner_document(const YamlNode& root) {
  const auto get_text = [](const YamlNode& map, std::string_view key) {
    return map.find(key) != nullptr ? map.find(key)->get_text() : "";
  };
  const auto get_list_items = [&](std::string_view key) {
    return root.find(key) != nullptr ? root.find(key)->get_items() : std::span<const YamlNode>();
  };
  const std::string_view kind = get_text(root, "kind");
  if (std::ranges::contains(runner_kinds, kind)) return get_text(root, "apiVersion").starts_with("actions.");
  if (kind.ends_with("List")) return std::ranges::any_of(get_list_items("items"), is_runner_document);
  if (kind == "HelmRelease" || kind == "Application" || kind == "ApplicationSet") {
    return root.find("spec") != nullptr && mentions_scale_set(*root.find("spec"));
  }
  if (kind == "ConfigMap") {
    return std::ranges::any_of(root.find_entries("data"), [](const YamlEntry& entry) {
      const std::string_view text = entry.value.get_text();
      return text.contains("githubConfigUrl:") || (text.contains("$job") && text.contains("containers:"));
    });
  }
  const auto is_scale_set_chart = [&](const YamlNode& chart) { return get_text(chart, "name") == scale_set_chart; };
  if (std::ranges::any_of(get_list_items("helmCharts"), is_scale_set_chart)) return true;
  const auto patches_scale_set = [&](const YamlNode& patch) {
    return mentions_scale_set_key(get_text(patch, "patch"));
  };
  if (std::ranges::any_of(get_list_items("patches"), patches_scale_set)) return true;
  return kind.empty() &&
         (has_scale_set_key(root) || std::ranges::any_of(root.get_entries(), [](const YamlEntry& entry) {
            return entry.key.get_text() == scale_set_chart || entry.value.find("githubConfigUrl") != nullptr;
          }));
}

}  // namespace

bool is_arc_file(const CandidateFile& sample) {
  if (!sample.documents.empty()) return std::ranges::any_of(sample.documents, is_runner_document);
  return sample.text.contains("githubConfigUrl:") || sample.text.contains("runnerScaleSetName:") ||
         sample.text.contains(legacy_group);
}

}  // namespace fleetc::arc
