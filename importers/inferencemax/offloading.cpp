#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "importers/inferencemax/config_sizes.h"
#include "importers/inferencemax/runner_map.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Checks the configs of one directory against the runner map in the same directory, as InferenceMAX pairs them.
class OffloadingChecker {
 public:
  OffloadingChecker(const Path& directory, const Fleet& fleet, CompileContext& context)
      : context_(context), fleet_(fleet) {
    context.budget.consume_work(context.build_config.emits.size() * cost::match);
    for (const Emit& emit : context.build_config.emits) {
      if (PlannedMap::find_for_emit(emit) == nullptr ||
          (emit_ != nullptr && emit_->path.value.parent_path() == directory))
        continue;
      emit_ = &emit;
    }
    if (emit_ == nullptr) return;
    context.budget.consume_work((get_emitter().map.hardware.size() + get_emitter().map.clusters.size()) * cost::value);
    clusters_ = index_by_label(get_emitter().map.clusters, fleet_);
    hardware_ = index_by_label(get_emitter().map.hardware, fleet_);
  }

  void check_config(const MasterConfig& config, const ConfigGroup& group) {
    const auto offloading = std::ranges::find_if(config.rows, &Span::is_known, &MasterRow::dram_span);
    if (has_layout(MapLayout::Clusters)) {
      check_cluster_runner(config);
      if (offloading != config.rows.end()) check_cluster_memory(config, offloading->dram_span);
      return;
    }
    check_utilization(config);
    const RunnerMap::HardwareEntry* hardware = hardware_[config.runner.value];
    if (offloading != config.rows.end() && hardware == nullptr)
      return report_no_hardware(config, group, offloading->dram_span);
    // InferenceMAX has had this rule since the `labels` layout.
    if (has_layout(MapLayout::Labels)) check_cluster_runner(config);
    if (hardware == nullptr) return;
    for (const MasterRow& row : config.rows) {
      const auto& worker = row.offloading_worker_gpus;
      if (!worker || worker->value % hardware->gpus == 0 || hardware->gpus % worker->value == 0) continue;
      context_.diagnostics
          .add_diagnostic(
              Code::ConfigInvalid, worker->location, config.name.value,
              fmt::format("config {} offloads to DRAM from workers of {}, which do not pack into machines of {}",
                          quote_code(config.name.value), format_gpus(worker->value), hardware->gpus))
          .set_help(fmt::format("make `tp` x `pp` x `pcp-size` a divisor or a multiple of {}", hardware->gpus));
    }
  }

 private:
  const PlannedMap& get_emitter() const { return *PlannedMap::find_for_emit(*emit_); }

  bool has_layout(MapLayout layout) const { return emit_ != nullptr && get_emitter().fields.layout == layout; }

  void check_cluster_runner(const MasterConfig& config) {
    if (config.cluster_scenario.empty() || is_cluster_label(config.runner.value)) return;
    context_.diagnostics
        .add_diagnostic(
            Code::ConfigInvalid, config.runner.location, config.name.value,
            fmt::format("config {} has scenario {}, but {} is no `cluster:` label", quote_code(config.name.value),
                        quote_code(config.cluster_scenario), quote_code(config.runner.value)))
        .set_help("name the one cluster on which all its rows run");
  }

  void check_utilization(const MasterConfig& config) {
    for (const MasterRow& row : config.rows) {
      if (!row.lacks_utilization) continue;
      context_.diagnostics
          .add_diagnostic(Code::ConfigInvalid, row.dram_span, config.name.value,
                          fmt::format("config {} is invalid: this row offloads to DRAM without a `dram-utilization`",
                                      quote_code(config.name.value)))
          .set_help(std::string(utilization_help));
    }
  }

  void check_cluster_memory(const MasterConfig& config, Span dram) {
    const std::string& runner = config.runner.value;
    const RunnerMap::ClusterHardware* cluster = clusters_[runner];
    if (cluster == nullptr || cluster->memory || cluster->record_has_memory) return;
    context_.diagnostics
        .add_diagnostic(
            Code::HardwareMissing, config.runner.location, runner,
            fmt::format("offloading to DRAM needs `{}` in the cluster record of {}, but {} will have none", memory_key,
                        quote_code(runner), quote_code(context_.project.format_path(emit_->path.value))))
        .add_note(fmt::format("config {} offloads here", quote_code(config.name.value)), dram)
        .set_help(fmt::format("give the nodes of {} a `machine` that states `usable-memory`", quote_code(runner)));
  }

  void report_no_hardware(const MasterConfig& config, const ConfigGroup& group, Span dram) {
    const std::string& runner = config.runner.value;
    if (emit_ == nullptr) {
      context_.diagnostics.add_diagnostic(
          Code::NotChecked, group.get_runner().location, runner,
          fmt::format("cannot tell whether {} has a hardware entry: the fleet has no `emit inferencemax`",
                      quote_code(runner)));
      return;
    }
    context_.diagnostics
        .add_diagnostic(Code::HardwareMissing, config.runner.location, runner,
                        fmt::format("offloading to DRAM needs a hardware entry for {}, but {} will have none",
                                    quote_code(runner), quote_code(context_.project.format_path(emit_->path.value))))
        .add_note(fmt::format("config {} offloads here", quote_code(config.name.value)), dram)
        .set_help(format_hardware_help(runner));
  }

  std::string format_hardware_help(std::string_view runner) const {
    const MapFields& fields = get_emitter().fields;
    if (fields.layout == MapLayout::Flat) return "the flat layout has no hardware entries; emit with `layout = labels`";
    context_.budget.consume_work((fields.hardware.value.size() + fields.no_hardware.size()) * cost::step);
    const auto is_runner = [&](LabelId label) { return fleet_.labels[label].name == runner; };
    if (std::ranges::any_of(fields.no_hardware, is_runner)) {
      return fmt::format("take {} out of the emit's `no-hardware`, and give its nodes a `machine`", quote_code(runner));
    }
    if (std::ranges::none_of(fields.hardware.value, is_runner)) {
      return fmt::format(
          "name a `cluster:` label as the `runner`, or list {} beside `cluster:*` in the emit's `hardware`",
          quote_code(runner));
    }
    return fmt::format("give all the nodes of {} one `machine` that states its memory and `gpus`", quote_code(runner));
  }

  CompileContext& context_;
  const Fleet& fleet_;
  const Emit* emit_ = nullptr;
  std::unordered_map<std::string_view, const RunnerMap::HardwareEntry*> hardware_;
  std::unordered_map<std::string_view, const RunnerMap::ClusterHardware*> clusters_;
};

}  // namespace

void check_offloading(std::span<const ConfigGroup> groups, const Fleet& fleet, CompileContext& context) {
  std::map<Path, OffloadingChecker> checkers;
  for (const ConfigGroup& group : groups) {
    // An unknown label is reported once, without the errors that follow from it.
    if (group.route->has_unknown_label()) continue;
    for (const MasterConfig* config : group.configs) {
      const Path directory = Path(context.sources[config->name.location.span.file].get_path()).parent_path();
      checkers.try_emplace(directory, directory, fleet, context).first->second.check_config(*config, group);
    }
  }
}

}  // namespace fleetc
