#include "importers/runs_on/config.h"

#include <array>

#include "fleetc/routing.h"
#include "importers/common/config_fields.h"
#include "importers/common/config_files.h"

namespace fleetc::runs_on {
namespace {

constexpr auto top_keys = std::to_array<std::string_view>({"_extends", "runners", "images", "pools", "admins"});
constexpr auto runner_keys = std::to_array<std::string_view>(
    {"cpu", "ram", "family", "image", "spot", "volume", "sticky", "disk", "hdd", "extras", "retry", "ssh", "private",
     "nested-virt", "preinstall", "prerun", "tags", "debug", "id"});

class ConfigReader {
 public:
  ConfigReader(Config& config, Context& context) : config_(config), context_(context) {}

  void read_document(const ConfigValue& root) {
    if (root.is_unset()) return;
    if (!root.is_map()) {
      context_.diagnostics.add_diagnostic(Code::BadValue, root.span, "",
                                          "a RunsOn config is a mapping, with keys such as `runners`");
      return;
    }
    report_misspelled_keys(root, top_keys, "RunsOn", context_);
    if (root["_extends"].has_text()) config_.extends = root["_extends"].text;
    for (const ConfigValue* runner : read_definitions(root["runners"])) {
      report_misspelled_keys(*runner, runner_keys, "RunsOn", context_);
      const ConfigValue& keys = *runner;
      config_.runners[keys.key] = {{read_amounts(keys["cpu"]), read_amounts(keys["ram"]), read_values(keys["family"]),
                                    read_values(keys["image"]), read_values(keys["volume"])},
                                   keys.key_span};
    }
    for (const ConfigValue* image : read_definitions(root["images"]))
      config_.images[image->key] = {parse_os((*image)["platform"].text), parse_image_arch((*image)["arch"].text)};
    for (const ConfigValue* pool : read_definitions(root["pools"])) {
      if (const SettingValues runner = read_values((*pool)["runner"]); !runner.empty())
        config_.pools[pool->key] = runner.front();
    }
  }

 private:
  static std::optional<Arch> parse_image_arch(std::string_view word) {
    if (word == "x86_64" || word == "amd64") return Arch::X64;
    return word == "aarch64" ? Arch::Arm64 : parse_arch(word);
  }

  bool check_is_mapping(const ConfigValue& value) {
    if (value.is_map() || value.is_unset() || value.is_unknown()) return true;
    report_invalid_value(value, "a mapping", context_);
    return false;
  }

  std::vector<const ConfigValue*> read_definitions(const ConfigValue& section) {
    std::vector<const ConfigValue*> definitions;
    config_.may_have_unknown_names |= section.is_unknown() || section.unknown_entry != nullptr;
    if (!check_is_mapping(section)) return definitions;
    for (const ConfigValue& entry : section.get_entries()) {
      config_.may_have_unknown_names |= is_templated(entry.key);
      if (check_is_mapping(entry)) definitions.push_back(&entry);
    }
    return definitions;
  }

  SettingValues read_values(const ConfigValue& value) {
    SettingValues values;
    for (const ConfigValue& item : value.is_list() ? value.get_items() : std::span(&value, 1)) {
      if (item.is_unknown()) {
        values.emplace_back(1, unknown_placeholder);
      } else if (item.is_scalar()) {
        for (std::string& part : split_values(item.text)) values.push_back(std::move(part));
      } else if (!item.is_unset()) {
        report_invalid_value(value, "a value or a list of values", context_);
        return {};
      }
    }
    return values;
  }

  SettingValues read_amounts(const ConfigValue& value) {
    SettingValues values = read_values(value);
    if (values.empty() || is_partly_unknown(values) || parse_range(values)) return values;
    report_invalid_value(value, "a number, or a range such as `[2, 16]`", context_);
    return {};
  }

  Config& config_;
  Context& context_;
};

}  // namespace

Config read_config(const ReadRequest& request, Context& context) {
  constexpr auto keywords = std::to_array<std::string_view>({"runners", "images", "_extends"});
  ConfigFiles files(request, {keywords}, context);
  // A single input file is not an accidental glob match, so it must be a valid config.
  const bool is_only_file = files.get_input_files().size() == 1;
  if (is_only_file) files.report_suppressed_errors();
  Config config;
  for (const ConfigFile& file : files.get_input_files()) {
    if (is_only_file || file.get_root().is_map()) ConfigReader(config, context).read_document(file.get_root());
  }
  return config;
}

}  // namespace fleetc::runs_on
