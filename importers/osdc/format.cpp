#include <algorithm>
#include <array>
#include <set>

#include "importers/common/config_files.h"
#include "importers/formats.h"
#include "importers/osdc/definition.h"

namespace fleetc {
namespace {

std::set<std::string, std::less<>> read_defined_names(const std::vector<Path>& files, const Project& project) {
  std::set<std::string, std::less<>> names;
  for (const Path& path : files) {
    Context scratch;
    const std::optional<FileId> file = project.load_file(path, {}, scratch);
    const auto yaml =
        file ? read_yaml(scratch.sources[*file], *file, {}, scratch.diagnostics, scratch.budget) : std::nullopt;
    const YamlNode* runner = yaml ? yaml->get_root().find("runner") : nullptr;
    if (const YamlNode* name = runner != nullptr ? runner->find("name") : nullptr) names.emplace(name->get_text());
  }
  return names;
}

class OsdcReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "an OSDC runner definition"; }

  bool recognizes_file(const CandidateFile& sample) const override {
    const auto contains_key = [&](std::string_view key) { return sample.text.find(key) != std::string_view::npos; };
    if (sample.documents.empty())
      return contains_key("runner:") && contains_key("instance_type:") && contains_key("vcpu:");
    return std::ranges::any_of(sample.documents, [](const YamlNode& root) {
      const YamlNode* runner = root.find("runner");
      return runner != nullptr && runner->find("instance_type") != nullptr && runner->find("vcpu") != nullptr;
    });
  }

  std::span<const std::string_view> get_visible_keys() const override {
    static constexpr auto keys = std::to_array<std::string_view>(
        {"default", "disk_size", "exclude_regions", "gpu", "instance_type", "max_runners", "max_runners.*", "memory",
         "name", "pause_runners", "runner_class", "runner_group", "vcpu"});
    return keys;
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    constexpr std::array<std::string_view, 2> keywords = {"instance_type", "vcpu"};
    ConfigFiles files(request, {keywords, true}, context);
    OsdcClusters clusters(request, files, context);
    const std::size_t initial_pool_count = imported.pools.size();
    for (const ConfigFile& file : files.get_input_files()) {
      for (const ConfigValue& document : file.documents) {
        if (!is_osdc_definition(document["runner"])) continue;
        const std::vector<OsdcDeployment> deployments = clusters.find_deployments(file.path, document["runner"]);
        if (auto pool = read_osdc_definition(document["runner"], request, deployments, context))
          imported.pools.push_back(std::move(*pool));
      }
    }
    if (imported.pools.size() == initial_pool_count) files.report_suppressed_errors();
  }

  // The definitions do not contain the prefix, so it is inferred from the labels that workflows request.
  std::vector<ReadSettings> infer_settings(const std::vector<Path>& files,
                                           std::span<const std::string> requested_labels,
                                           const Project& project) const override {
    const auto names = read_defined_names(files, project);
    std::set<std::string_view> prefixes;
    for (const std::string_view label : requested_labels) {
      for (std::size_t length = 0; length < label.size(); ++length) {
        const bool may_end_prefix = length == 0 || label[length - 1] == '-' || label[length - 1] == '.';
        if (!may_end_prefix || !names.contains(label.substr(length))) continue;
        prefixes.insert(label.substr(0, length));
        break;
      }
    }
    std::vector<ReadSettings> reads;
    for (const std::string_view prefix : prefixes) {
      reads.emplace_back();
      if (!prefix.empty()) reads.back()["prefix"].value = prefix;
    }
    if (reads.empty()) reads.emplace_back();
    return reads;
  }

  std::string_view describe_uncertainty(const ReadSettings& settings) const override {
    return settings.contains("prefix") ? "" : "the `prefix` that a cluster puts before OSDC's names, such as `mt-`";
  }
};

}  // namespace

Format make_osdc_format() {
  static const OsdcReader reader;
  return {.name = "osdc",
          .read = FormatDeclaration{"Takes a pool from each OSDC runner definition",
                                    {{"prefix", Type::Text, "What the cluster puts before each name, such as `mt-`"},
                                     {"cluster", Type::Text,
                                      "The one cluster that it stands for (default: all with that `prefix`)"}}},
          .reader = &reader};
}

}  // namespace fleetc
