#include "importers/inferencemax/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grammar/syntax_text.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

class RunnerMapReader {
 public:
  explicit RunnerMapReader(Context& context) : context_(context) {}

  bool read_map(RunnerMapFile& map) {
    const YamlNode& root = map.document.get_root();
    if (!root.is_map()) return report_unexpected_node(root, "a mapping from labels to runners");
    map.layout = detect_map_layout(root);
    const YamlNode* labels = map.layout == MapLayout::Flat ? &root : root.find("labels");
    if (map.layout != MapLayout::Flat) {
      const bool has_clusters = map.layout == MapLayout::Clusters;
      const std::string_view section_key = has_clusters ? "clusters" : "hardware";
      const YamlNode* section = root.find(section_key);
      if (labels == nullptr) return report_missing_field(root.find_entry(section_key)->key, "labels", "the runner map");
      if (!labels->is_map()) return report_unexpected_node(*labels, "a mapping from labels to runners");
      if (section != nullptr && !section->is_map()) {
        return report_unexpected_node(
            *section, has_clusters ? "a mapping from cluster names to records" : "a mapping from labels to hardware");
      }
      check_keys(root, {"labels", section_key});
      if (has_clusters) {
        for (const YamlEntry& record : section->get_entries()) read_cluster(record, map);
      } else if (section != nullptr) {
        read_hardware(*section, map);
      }
    }
    map.labels = labels->get_entries();
    for (const YamlEntry& label : map.labels) check_label(label);
    return ok_;
  }

 private:
  using Keys = std::array<std::string_view, 2>;

  Diagnostic& report_error(Code code, const YamlNode& node, std::string_view subject, std::string message) {
    ok_ = false;
    return context_.diagnostics.add_diagnostic(code, node.get_use_span(), subject, std::move(message));
  }

  bool report_unexpected_node(const YamlNode& node, std::string_view expected) {
    const std::string actual = node.is_scalar() ? quote_code(node.get_text()) : std::string(node.describe_kind());
    report_error(Code::BadValue, node, node.get_text(), fmt::format("expected {}, but found {}", expected, actual))
        .set_help(
            "a runner map lists names under each label, as in `h100: [h100-cw_0]`, either at the top or under "
            "`labels`, beside `clusters` or `hardware`");
    return false;
  }

  bool report_missing_field(const YamlNode& node, std::string_view key, std::string_view owner) {
    report_error(Code::MissingField, node, key, fmt::format("{} has no `{}`", owner, key))
        .set_help("add it: InferenceMAX requires it");
    return false;
  }

  bool check_keys(const YamlNode& mapping, const Keys& known) {
    bool all_known = true;
    for (const YamlEntry& entry : mapping.get_entries()) {
      const std::string_view key = entry.key.get_text();
      if (std::ranges::contains(known, key)) continue;
      all_known = false;
      add_suggestion(report_error(Code::UnknownName, entry.key, key, fmt::format("unknown key {}", quote_code(key)))
                         .set_help(fmt::format("InferenceMAX accepts only `{}` and `{}` here", known[0], known[1])),
                     context_.sources, key, suggest_name(key, known));
    }
    return all_known;
  }

  void check_label(const YamlEntry& label) {
    const std::string_view name = label.key.get_text();
    if (name.empty()) report_unexpected_node(label.key, "a label");
    if (!label.value.is_list() && !label.value.is_null()) {
      report_unexpected_node(label.value, "a list of runners");
    } else if (label.value.get_items().empty()) {
      report_error(Code::BadValue, label.key, name, fmt::format("label {} has no runners", quote_code(name)))
          .set_help("InferenceMAX rejects such a map: list a runner, or remove the label");
    }
    for (const YamlNode& node : label.value.get_items()) {
      if (!node.is_scalar() || node.get_text().empty()) report_unexpected_node(node, "a runner's name");
    }
  }

  Count read_count(const YamlEntry& entry, std::string_view key, std::string_view entry_kind = "hardware entry") {
    const YamlNode* value = entry.value.find(key);
    if (value == nullptr) {
      report_missing_field(entry.key, key, fmt::format("{} {}", entry_kind, quote_code(entry.key.get_text())));
      return 0;
    }
    // InferenceMAX's validator also accepts `"8"` and `8.0`.
    std::string_view text = value->get_text();
    if (text.ends_with(".0")) text.remove_suffix(2);
    const Count count = parse_yaml_integer(text).value_or(0);
    if (count <= 0 || count > limits::count) report_unexpected_node(*value, "a whole number from 1 to 10^12");
    return count;
  }

  void read_hardware(const YamlNode& hardware, RunnerMapFile& map) {
    constexpr Keys fields = {memory_key, gpus_key};
    for (const YamlEntry& entry : hardware.get_entries()) {
      if (!entry.value.is_map()) {
        report_unexpected_node(entry.value, fmt::format("a mapping with `{}` and `{}`", fields[0], fields[1]));
      } else if (check_keys(entry.value, fields)) {
        map.hardware.push_back({&entry, {read_count(entry, fields[0])}, read_count(entry, fields[1])});
      }
    }
  }

  void read_cluster(const YamlEntry& entry, RunnerMapFile& map) {
    if (!entry.value.is_map()) {
      report_unexpected_node(entry.value, fmt::format("a mapping with `{}` and `{}`", gpus_key, arch_key));
      return;
    }
    RunnerMapFile::ClusterRecord record{&entry, read_count(entry, gpus_key, "cluster")};
    const YamlNode* memory = entry.value.find(memory_key);
    if (memory != nullptr && !memory->is_null()) record.memory = Memory{read_count(entry, memory_key)};
    const YamlNode* arch = entry.value.find(arch_key);
    if (arch == nullptr) {
      report_missing_field(entry.key, arch_key, "cluster " + quote_code(entry.key.get_text()));
    } else if (arch->get_text() == format_cluster_arch(Arch::Arm64)) {
      record.arch = Arch::Arm64;
    } else if (arch->get_text() != format_cluster_arch(Arch::X64)) {
      report_unexpected_node(*arch, "`x86_64` or `aarch64`");
    }
    map.clusters.push_back(record);
  }

  Context& context_;
  bool ok_ = true;
};

}  // namespace

MapLayout detect_map_layout(const YamlNode& root) {
  // In the flat layout any of these keys may be a label.
  const auto has_section = [&root](std::string_view key) {
    const YamlNode* value = root.find(key);
    return value != nullptr && !value->is_list();
  };
  if (has_section("clusters")) return MapLayout::Clusters;
  return has_section("labels") || has_section("hardware") ? MapLayout::Labels : MapLayout::Flat;
}

std::optional<RunnerMapFile> read_runner_map(FileId file, Context& context) {
  auto document = read_yaml(context.sources[file], file, {}, context.diagnostics, context.budget);
  if (!document) return std::nullopt;
  RunnerMapFile map{std::move(*document)};
  bool is_valid = false;
  context.run_within_limits(map.document.get_root().get_span(),
                            [&] { is_valid = RunnerMapReader(context).read_map(map); });
  if (!is_valid) return std::nullopt;
  return map;
}

}  // namespace fleetc
