#include <algorithm>
#include <array>

#include "importers/common/config_files.h"
#include "importers/formats.h"
#include "importers/scale_config/runner_types.h"

namespace fleetc {
namespace {

constexpr std::string_view types_key = "runner_types";

class ScaleConfigReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "a scale config"; }

  bool recognizes_file(const CandidateFile& sample) const override {
    if (sample.documents.empty()) return sample.text.find("runner_types:") != std::string_view::npos;
    const auto is_type = [](const YamlEntry& type) { return type.value.find("instance_type") != nullptr; };
    return std::ranges::any_of(sample.documents, [&](const YamlNode& root) {
      return std::ranges::any_of(root.find_entries(types_key), is_type);
    });
  }

  std::span<const std::string_view> get_visible_keys() const override {
    static constexpr auto keys = std::to_array<std::string_view>(
        {"disk_size", "instance_type", "is_ephemeral", "labels", "max_available", "min_available", "os"});
    return keys;
  }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    constexpr std::array<std::string_view, 2> keywords = {types_key, "is_ephemeral"};
    ConfigFiles files(request, {.keywords = keywords, .merge_keys = false}, context);
    const std::size_t initial_pool_count = imported.pools.size();
    for (const ConfigFile& file : files.get_input_files()) {
      for (const ConfigValue& document : file.documents) {
        if (document.is_map()) read_runner_types(document, imported, context);
      }
    }
    if (imported.pools.size() == initial_pool_count) files.report_suppressed_errors();
  }
};

}  // namespace

Format make_scale_config_format() {
  static const ScaleConfigReader reader;
  return {.name = "scale-config",
          .read = FormatDeclaration{"Takes a pool from each runner type of a `scale-config.yml`"},
          .reader = &reader};
}

}  // namespace fleetc
