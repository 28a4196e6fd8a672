#include "importers/inferencemax/config_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Finds the smallest pools once, so the cost of checking a config does not depend on the number of pools.
class SizeChecker {
 public:
  SizeChecker(const ConfigGroup& group, DemandChecker& checker, CompileContext& context)
      : group_(group), checker_(checker), context_(context), fleet_(checker.get_router().get_fleet()) {
    context.budget.consume_work(group.route->serving.size() * cost::value, group.get_runner().location.span);
    std::vector<PoolId> pools;
    pools.reserve(group.route->serving.size());
    for (const Match& match : group.route->serving) pools.push_back(fleet_.classes[match.runners].pool);
    sort_unique(pools);
    for (const PoolId pool : pools) add_pool(fleet_.pools[pool]);
  }

  void check_configs() {
    for (const MasterConfig* config : group_.configs) {
      context_.budget.consume_work((config->rows.size() + 1) * (smallest_pools_.size() + 1) * cost::match,
                                   config->name.location.span);
      check_single_node(*config);
      if (std::ranges::none_of(config->rows, &MasterRow::multi_node)) continue;
      unknown_hosts_.configs.push_back(config);
      for (const auto& [host_gpus, pool] : smallest_pools_) check_multi_node(*config, host_gpus, *pool);
    }
    report_unchecked_configs(unknown_gpus_, "single-node", "GPUs", "a `machine` with `gpus`");
    report_unchecked_configs(unknown_hosts_, "multi-node", "hosts", "`hosts`, and a `machine` with `gpus`");
  }

 private:
  // The pools with an unknown resource, and the configs that depend on it. Reported as one note per label.
  struct UncheckedConfigs {
    std::vector<const Pool*> pools;
    std::vector<const MasterConfig*> configs;
  };

  void add_pool(const Pool& pool) {
    if (const std::optional<Fraction> gpus = pool.hardware.gpus) {
      min_gpu_count_ = std::min(min_gpu_count_.value_or(*gpus), *gpus);
    } else {
      unknown_gpus_.pools.push_back(&pool);
    }
    const auto count_gpus = [this](const Located<MachineId>& id) {
      return fleet_.machines[id.value].hardware.gpus.value_or(0);
    };
    const Fraction host_gpus = pool.machine ? count_gpus(std::ranges::min(pool.machines, {}, count_gpus)) : 0;
    if (!pool.hosts || host_gpus == 0) unknown_hosts_.pools.push_back(&pool);
    if (!pool.hosts) return;
    const Pool*& smallest = smallest_pools_[host_gpus];
    if (smallest == nullptr || pool.hosts->value < smallest->hosts->value) smallest = &pool;
  }

  void report_unchecked_configs(const UncheckedConfigs& unchecked, std::string_view row_kind,
                                std::string_view resource_name, std::string_view fields) {
    if (unchecked.configs.empty() || unchecked.pools.empty()) return;
    std::vector<std::string> pools;
    pools.reserve(unchecked.pools.size());
    for (const Pool* pool : unchecked.pools) pools.push_back(quote_code(pool->name));
    const auto& [runner, location] = unchecked.configs.front()->runner;
    context_.diagnostics
        .add_diagnostic(Code::NotChecked, location, runner,
                        fmt::format("cannot tell whether the {} rows of {} on {} fit: the {} of {} {} are unknown",
                                    row_kind, format_count(std::ssize(unchecked.configs), "config"), quote_code(runner),
                                    resource_name, pools.size() == 1 ? "pool" : "pools", format_list(pools)))
        .set_help(fmt::format("in each pool, state {}", fields));
  }

  // Rows are separate jobs, so only the largest is checked.
  void check_single_node(const MasterConfig& config) {
    OptionalField<Fraction> gpus;
    for (const MasterRow& row : config.rows) {
      if (!row.multi_node && (!gpus || gpus->value < row.gpus.value)) gpus = {row.gpus.value, row.gpus.location};
    }
    if (gpus) unknown_gpus_.configs.push_back(&config);
    Demand demand = make_demand(config);
    // A requirement that all known pools meet is omitted, or each config would get a note about the unknown pools.
    if (gpus && min_gpu_count_ && *min_gpu_count_ < gpus->value) demand.requirements.gpus = gpus;
    checker_.check_demand(demand, {.noun = "config"});
  }

  // A runner is only a job slot, so the limit is the `hosts` field of `pool`.
  void check_multi_node(const MasterConfig& config, Fraction host_gpus, const Pool& pool) {
    const MasterRow* largest = nullptr;
    Count max_hosts = pool.hosts->value;
    for (const MasterRow& row : config.rows) {
      if (!row.multi_node) continue;
      const Count hosts = std::max(row.stated_hosts, host_gpus > 0 ? (row.gpus.value / host_gpus).ceil() : 1);
      if (hosts > max_hosts) std::tie(max_hosts, largest) = std::pair(hosts, &row);
    }
    if (largest == nullptr) return;
    const std::string requirement = max_hosts == largest->stated_hosts
                                        ? fmt::format("asks for {}", format_count(max_hosts, "host"))
                                        : fmt::format("needs at least {} for {}", format_count(max_hosts, "host"),
                                                      format_gpus(largest->gpus.value));
    context_.diagnostics
        .add_diagnostic(Code::JobTooLarge, largest->gpus.location, config.name.value,
                        fmt::format("config {} {}, but pool {} has {}", quote_code(config.name.value), requirement,
                                    quote_code(pool.name), pool.hosts->value))
        .add_note("the pool's hosts are stated here", pool.hosts->location.span)
        .set_help(format_waiver_help("use fewer workers or another `runner`", Code::JobTooLarge, config.name.value));
  }

  const ConfigGroup& group_;
  DemandChecker& checker_;
  CompileContext& context_;
  const Fleet& fleet_;
  std::optional<Fraction> min_gpu_count_;
  std::map<Fraction, const Pool*> smallest_pools_;  // The pool with the fewest hosts, by GPUs per machine.
  UncheckedConfigs unknown_gpus_;
  UncheckedConfigs unknown_hosts_;
};

}  // namespace

Demand make_demand(const MasterConfig& config) {
  Demand demand;
  demand.name = config.name.value;
  demand.location = config.runner.location;
  demand.labels = {config.runner};
  demand.force_name_labels = true;
  return demand;
}

void check_config_sizes(const ConfigGroup& group, DemandChecker& checker, CompileContext& context) {
  SizeChecker(group, checker, context).check_configs();
}

}  // namespace fleetc
