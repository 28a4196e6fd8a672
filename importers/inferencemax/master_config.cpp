#include "importers/inferencemax/master_config.h"

#include <fmt/format.h>

#include "support/numbers.h"
#include "support/text.h"
#include "support/yaml.h"

namespace fleetc {
namespace {

// Overrides the product of a worker's parallelism degrees. The schema with this key has no `dram-utilization`.
constexpr std::string_view worker_gpus_key = "gpus-per-worker";

// Accepts the spellings of true in InferenceMAX's YAML 1.1 parser.
bool is_yaml_true(const YamlNode* flag) {
  const std::string text = flag == nullptr ? "" : fold_case(flag->get_text());
  return text == "true" || text == "yes" || text == "on";
}

// InferenceMAX treats an optional field that is null as absent.
const YamlEntry* find_non_null_entry(const YamlNode& map, std::string_view key) {
  const YamlEntry* entry = map.find_entry(key);
  return entry == nullptr || entry->value.is_null() ? nullptr : entry;
}

// Returns `N` from the setting `PREFILL_NODES=N` or `DECODE_NODES=N` of `role`, or 0.
Count read_host_count(const YamlEntry& role) {
  const YamlNode* settings = role.value.find("additional-settings");
  if (settings == nullptr) return 0;
  Count hosts = 0;
  for (const YamlNode& setting : settings->get_items()) {
    const std::string_view name = role.key.get_text() == "decode" ? "DECODE_NODES=" : "PREFILL_NODES=";
    if (setting.get_text().starts_with(name))
      hosts = parse_number<int>(setting.get_text().substr(name.size())).value_or(0);
  }
  return hosts;
}

class MasterEntryReader {
 public:
  MasterEntryReader(const YamlEntry& entry, Diagnostics& diagnostics) : entry_(entry), diagnostics_(diagnostics) {}

  std::optional<MasterConfig> read_config() {
    const YamlNode& fields = entry_.value;
    const YamlEntry* runner = fields.find_entry("runner");
    if (runner == nullptr) {
      // An anchored entry may exist only to be merged into other entries.
      if (!fields.has_anchor())
        report_invalid_config(entry_.key.get_span(), "it has no `runner`", "add `runner: LABEL`");
      return std::nullopt;
    }
    if (!runner->value.is_scalar() || runner->value.get_text().empty()) {
      report_invalid_config(runner->key.get_span(), "`runner` must be one label", "write `runner: LABEL`");
      return std::nullopt;
    }
    config_.name = {std::string(entry_.key.get_text()), entry_.key.get_span()};
    config_.runner = {std::string(runner->value.get_text()), runner->value.get_use_span()};
    multinode_ = is_yaml_true(fields.find("multinode"));

    const YamlEntry* sequences = find_non_null_entry(fields, "seq-len-configs");
    const YamlEntry* scenarios = find_non_null_entry(fields, "scenarios");
    if (sequences != nullptr) read_scenario(*sequences);
    if (scenarios != nullptr && check_kind(scenarios->value, YamlNode::Kind::Map, "`scenarios`")) {
      for (const YamlEntry& scenario : scenarios->value.get_entries()) read_scenario(scenario);
    }
    if (sequences == nullptr && scenarios == nullptr) {
      diagnostics_.add_diagnostic(
          Code::NotChecked, config_.name.location, config_.name.value,
          fmt::format("config {} has neither `scenarios` nor `seq-len-configs`, so its size is unknown",
                      quote_code(config_.name.value)));
    }
    return std::move(config_);
  }

 private:
  void report_invalid_config(Span span, std::string_view problem, std::string help) {
    const std::string_view name = entry_.key.get_text();
    diagnostics_
        .add_diagnostic(Code::ConfigInvalid, span, name,
                        fmt::format("config {} is invalid: {}", quote_code(name), problem))
        .set_help(std::move(help));
  }

  bool check_kind(const YamlNode& node, YamlNode::Kind kind, std::string_view description) {
    if (node.get_kind() == kind) return true;
    report_invalid_config(node.get_use_span(),
                          fmt::format("{} is {}, not {}", description, node.describe_kind(),
                                      kind == YamlNode::Kind::List ? "a list" : "a mapping"),
                          "check the indentation and the `-` marks around it");
    return false;
  }

  // Returns `default_value` if `key` is absent, or after it reports an invalid value.
  Count read_count(const YamlNode& map, std::string_view key, Count default_value = 1, Count minimum = 1) {
    const YamlEntry* entry = find_non_null_entry(map, key);
    if (entry == nullptr) return default_value;
    const YamlNode& value = entry->value;
    const std::optional<Count> number = value.is_bare() ? value.to_integer() : parse_number<Count>(value.get_text());
    if (number && *number >= minimum) return *number;
    report_invalid_config(value.get_use_span(),
                          fmt::format("{} must be a whole number, {} or more", quote_code(key), minimum),
                          fmt::format("write it as in `{}: 8`", key));
    return default_value;
  }

  void read_scenario(const YamlEntry& scenario) {
    if (scenario.value.is_null() ||
        !check_kind(scenario.value, YamlNode::Kind::List, quote_code(scenario.key.get_text())))
      return;
    for (const YamlNode& group : scenario.value.get_items()) {
      const bool is_video = scenario.key.get_text() == "video-generation";
      if (is_video || scenario.key.get_text() == "agentic-coding") config_.cluster_scenario = scenario.key.get_text();
      const YamlNode* rows = group.find("search-space");
      if (rows == nullptr) {
        report_invalid_config(group.get_use_span(), "this item has no `search-space`",
                              "list its rows under `search-space`");
      } else if (check_kind(*rows, YamlNode::Kind::List, "`search-space`")) {
        for (const YamlNode& row : rows->get_items()) {
          if (!check_kind(row, YamlNode::Kind::Map, "this row")) continue;
          run_at_span(row.get_use_span(), [&] { is_video ? read_video_row(row) : read_row(row, group); });
        }
      }
    }
  }

  // `ep`, `dp-attn` and `dcp-size` partition the same GPUs, so they do not affect the count.
  std::optional<Located<Count>> read_worker_gpus(const YamlNode& worker, Span span) {
    const YamlEntry* tp = find_non_null_entry(worker, "tp");
    if (tp == nullptr) {
      report_invalid_config(span, "`tp` is missing here",
                            "give a single-node row `tp`, and a multi-node row workers that each have it");
      return std::nullopt;
    }
    const Count tensor = read_count(worker, "tp", 0);
    if (tensor == 0) return std::nullopt;
    if (const Count decode = read_count(worker, "dcp-size"); tensor % decode != 0) {
      report_invalid_config(worker.find("dcp-size")->get_use_span(),
                            fmt::format("`dcp-size` {} does not divide `tp` {}", decode, tensor),
                            "choose a divisor of `tp`");
    }
    if (const YamlEntry* allocation = find_non_null_entry(worker, worker_gpus_key)) {
      return Located<Count>{read_count(worker, worker_gpus_key), allocation->value.get_use_span()};
    }
    const Count pipeline = read_count(worker, "pp");
    return Located<Count>{multiply_checked(multiply_checked(tensor, pipeline), read_count(worker, "pcp-size")),
                          tp->value.get_use_span()};
  }

  void add_role(const YamlEntry& role, MasterRow& row) {
    const auto gpus = read_worker_gpus(role.value, role.key.get_span());
    const Count workers = read_count(role.value, "num-worker", 1, 0);
    if (!gpus || workers == 0) return;
    if (!row.gpus.location.span.is_known()) row.gpus.location = role.key.get_span();
    row.gpus.value = add_checked(row.gpus.value, multiply_checked(workers, gpus->value));
    row.stated_hosts += read_host_count(role);
    if (row.dram_span.is_known() && role.key.get_text() != "decode") row.offloading_worker_gpus = gpus;
  }

  // A row with `node-count` becomes two: its share of one machine, and its number of machines.
  void read_video_row(const YamlNode& fields) {
    const YamlEntry* gpus = find_non_null_entry(fields, "gpus");
    if (gpus == nullptr)
      return report_invalid_config(fields.get_use_span(), "`gpus` is missing here", "give each video row `gpus`");
    const Count gpu_count = read_count(fields, "gpus", 0);
    const Count node_count = read_count(fields, "node-count");
    if (gpu_count == 0) return;
    if (gpu_count % node_count != 0) {
      return report_invalid_config(gpus->value.get_use_span(),
                                   fmt::format("`node-count` {} does not divide `gpus` {}", node_count, gpu_count),
                                   "make `gpus` a multiple of `node-count`");
    }
    config_.rows.push_back({.gpus = {gpu_count / node_count, gpus->value.get_use_span()}});
    if (node_count == 1) return;
    config_.rows.push_back(
        {.multi_node = true, .gpus = {gpu_count, gpus->value.get_use_span()}, .stated_hosts = node_count});
  }

  void read_row(const YamlNode& fields, const YamlNode& group) {
    MasterRow row{};
    if (const YamlNode* tiers = fields.find("kv-offloading")) {
      for (const YamlNode& tier : tiers->is_list() ? tiers->get_items() : std::span(tiers, 1)) {
        if (tier.get_text() == "dram") row.dram_span = tier.get_use_span();
      }
    }
    bool states_worker_gpus = find_non_null_entry(fields, worker_gpus_key) != nullptr;
    for (const std::string_view name : {"prefill", "decode", "worker"}) {
      if (const YamlEntry* role = find_non_null_entry(fields, name)) {
        row.multi_node = true;
        add_role(*role, row);
        states_worker_gpus |= find_non_null_entry(role->value, worker_gpus_key) != nullptr;
      }
    }
    if (!row.multi_node) {
      row.gpus = read_worker_gpus(fields, fields.get_use_span()).value_or(row.gpus);
      row.multi_node = multinode_;
    }
    row.stated_hosts = read_count(fields, "num-nodes", row.stated_hosts);
    if (const YamlEntry* utilization = find_non_null_entry(group, "dram-utilization"); row.dram_span.is_known()) {
      row.lacks_utilization = utilization == nullptr && !states_worker_gpus;
      if (utilization != nullptr) check_utilization(utilization->value);
    }
    if (row.gpus.value > 0) config_.rows.push_back(row);
  }

  void check_utilization(const YamlNode& utilization) {
    const double value = parse_number<double>(utilization.get_text()).value_or(0);
    if (!(value > 0 && value <= 1)) {
      report_invalid_config(utilization.get_use_span(), "`dram-utilization` must be above 0 and at most 1",
                            std::string(utilization_help));
    }
  }

  const YamlEntry& entry_;
  Diagnostics& diagnostics_;
  MasterConfig config_;
  bool multinode_ = false;
};

}  // namespace

std::vector<MasterConfig> read_master_configs(const SourceFile& source, FileId file, Diagnostics& diagnostics,
                                              Budget& budget) {
  const YamlOptions options{.code = Code::ConfigInvalid, .last_key_wins = true};
  const std::optional<YamlDocument> document = read_yaml(source, file, options, diagnostics, budget);
  if (!document) return {};
  const YamlNode& root = document->get_root();
  if (!root.is_map()) {
    diagnostics
        .add_diagnostic(Code::ConfigInvalid, root.is_null() ? Span::from_offsets(file, 0, 0) : root.get_span(), "",
                        fmt::format("this file holds {}, not a mapping from names to configs", root.describe_kind()))
        .set_help("write `{}` for no configs, or leave the file out of `configs`");
  }
  std::vector<MasterConfig> configs;
  for (const YamlEntry& entry : root.get_entries()) {
    if (auto config = MasterEntryReader(entry, diagnostics).read_config()) configs.push_back(std::move(*config));
  }
  return configs;
}

}  // namespace fleetc
