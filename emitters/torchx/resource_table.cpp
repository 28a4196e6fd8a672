#include "emitters/torchx/resource_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/model/fallbacks.h"
#include "compiler/model/pods.h"
#include "emitters/torchx/writer.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view amd_gpu_device = "amd.com/gpu";

// The library also has an AMD FPGA, which has no `device`.
bool is_amd_gpu(const Accelerator& model) {
  return equals_ignoring_case(model.vendor, "amd") &&
         (model.device == amd_gpu_device || (model.device.empty() && !model.from_library));
}

// `entry_points.txt` is an INI file without escapes.
bool is_valid_entry_point(std::string_view name) {
  const auto is_graphic = [](char c) { return c > ' ' && c <= '~'; };
  return is_graphic(name.front()) && is_graphic(name.back()) && name.find_first_of("[#;") != 0 && !name.contains('=') &&
         escape_unprintable(name) == name;
}

class ResourcePlanner {
 public:
  ResourcePlanner(const Fleet& fleet, const Emit& emit, const TorchxFields& fields, Context& context)
      : fleet_(fleet), emit_(emit), fields_(fields), context_(context) {}

  ResourceTable plan_resources() {
    for (const PoolId id : emit_.pools) {
      const Pool& pool = fleet_.pools[id];
      if (!pool.hardware.cpus || !pool.hardware.memory) continue;
      if (has_mixed_gpu_resources(fleet_, pool)) {
        report_unsupported({"pool", pool.name, pool.location}, "the GPUs of its machines are different resources",
                           "declare one pool for each");
        continue;
      }
      add_resource({"pool", pool.name, pool.location}, pool.name, pool.description, pool.hardware,
                   find_common_accelerator(fleet_, pool),
                   pool.machines.size() == 1 ? fleet_.machines[pool.machine->value].instance_type : "");
      table_.resources.back().is_fractional = pool.slice.value < 1;
      if (pool.unknown.gpus && !pool.hardware.gpus) {
        report_unsupported({"pool", pool.name, pool.location}, "its `gpus` are unknown, so its resource has `gpu=0`",
                           "state `gpus`")
            .severity = Severity::Warning;
      }
    }
    for (const auto& [id, location] : fields_.machines) {
      const Machine& machine = fleet_.machines[id];
      const Origin origin{"machine", machine.name, location};
      if (!machine.hardware.cpus || !machine.hardware.memory) {
        report_unsupported(origin, "its CPUs or memory are unknown", "state `cpus` and `memory`");
        continue;
      }
      std::string name = machine.name;
      if (const std::size_t dot = name.find('.'); dot != std::string::npos) name[dot] = '_';
      const std::optional<AcceleratorId> model = machine.hardware.accelerator;
      add_resource(origin, name, machine.from_library ? "" : machine.description, machine.hardware,
                   model ? &fleet_.accelerators[*model] : nullptr, machine.instance_type);
    }
    if (table_.resources.empty() &&
        !std::ranges::contains(context_.diagnostics, Code::TorchxUnsupported, &Diagnostic::code)) {
      context_.diagnostics
          .add_diagnostic(Code::TorchxUnsupported, emit_.location, "torchx",
                          "this `emit torchx` defines no resource, as none of its pools has known CPUs and memory")
          .set_help("give a pool a `machine`, or `cpus` and `memory`, or list `machines` in the emit")
          .severity = Severity::Warning;
    }
    return std::move(table_);
  }

 private:
  struct Origin {
    std::string_view kind;
    std::string_view name;
    SourceLocation location;
  };

  Diagnostic& report_unsupported(const Origin& origin, std::string_view problem, std::string_view remedy) {
    return context_.diagnostics
        .add_diagnostic(Code::TorchxUnsupported, origin.location, origin.name,
                        fmt::format("TorchX cannot express {} {}: {}", origin.kind, quote_code(origin.name), problem))
        .add_note("emitted here", emit_.location.span)
        .set_help(
            fmt::format("{}{}leave it out of the emit's `{}s`", remedy, remedy.empty() ? "" : ", or ", origin.kind));
  }

  void add_resource(const Origin& origin, const std::string& name, std::string description, const Hardware& hardware,
                    const Accelerator* model, const std::string& instance_type) {
    context_.budget.consume_work(cost::name_run + description.size() / cost::bytes_per_unit +
                                 hardware.devices.size() * cost::value);
    if (const auto [first, is_new] = origins_.try_emplace(name, origin.location.span); !is_new) {
      context_.diagnostics
          .add_diagnostic(Code::Duplicate, origin.location, name,
                          fmt::format("two TorchX resources are named {}", quote_code(name)))
          .add_note("the other comes from here", first->second)
          .set_help("rename one, or leave it out of the emit");
    }
    if (name == "NULL" || name == "MISSING") report_unsupported(origin, "TorchX reserves that name", "rename it");
    if (fields_.dist_info && !is_valid_entry_point(name)) {
      report_unsupported(origin, "an entry point cannot have that name", "rename it, set `entry-points = false`");
    }
    // TorchX counts whole CPUs, and its schedulers omit the request for `cpu=0`.
    ResourceTable::Resource resource{
        name,          std::move(description), std::max<Count>(*hardware.cpus, 1), 0, *hardware.memory,
        instance_type, hardware.devices};
    // A duplicate function name gets a number before its `_`, which cannot collide with another resource's name.
    const std::string identifier = make_python_name(name);
    const int use_count = ++function_uses_[identifier];
    resource.function = use_count == 1 ? "r_" + identifier : fmt::format("r{}_{}", use_count, identifier);
    if (hardware.gpus.value_or(0) > 0) add_accelerators(origin, hardware, model, resource);
    table_.resources.push_back(std::move(resource));
  }

  void add_accelerators(const Origin& origin, const Hardware& hardware, const Accelerator* accelerator,
                        ResourceTable::Resource& resource) {
    if (!hardware.gpus->is_integer()) {
      report_unsupported(origin, fmt::format("it has {} of a GPU", to_string(*hardware.gpus)), "");
      return;
    }
    if (accelerator == nullptr) {
      report_unsupported(origin, "the model of its GPUs is unknown", "give the machine an `accelerator`");
      return;
    }
    const Accelerator& model = *accelerator;
    const bool is_amd = is_amd_gpu(model);
    std::string_view device = is_amd ? amd_gpu_device : model.device;
    // The Kubernetes scheduler passes the name on. Those for Docker and AWS Batch mount devices only for the old name.
    if (device == neuron_resource && fields_.scheduler != Scheduler::Kubernetes) device = legacy_neuron_resource;
    const Count count = hardware.gpus->get_numerator();
    if (equals_ignoring_case(model.vendor, "nvidia") || (is_amd && fields_.scheduler == Scheduler::Slurm)) {
      resource.gpus = count;
    } else if (is_amd && !fields_.scheduler) {
      report_missing_scheduler(origin);
    } else if (is_amd && fields_.scheduler == Scheduler::Docker) {
      report_unsupported(origin, "its Docker scheduler cannot attach AMD GPUs", "use another `scheduler`");
    } else if (device.empty()) {
      report_unsupported(origin, fmt::format("accelerator {} has no `device`", quote_code(model.name)),
                         "declare the accelerator with its Kubernetes resource name");
    } else if (!std::ranges::contains(resource.devices, device, &Device::name)) {
      resource.devices.push_back({std::string(device), count});
    }
  }

  void report_missing_scheduler(const Origin& origin) {
    if (std::exchange(has_reported_scheduler_, true)) return;
    context_.diagnostics
        .add_diagnostic(Code::MissingField, emit_.location, "scheduler",
                        fmt::format("this `emit torchx` needs `scheduler`, as {} {} has AMD GPUs", origin.kind,
                                    quote_code(origin.name)))
        .add_note("it comes from here", origin.location.span)
        .set_help("add `scheduler = kubernetes` or `scheduler = slurm`; each asks for AMD GPUs in its own way");
  }

  const Fleet& fleet_;
  const Emit& emit_;
  const TorchxFields& fields_;
  Context& context_;
  ResourceTable table_;
  std::unordered_map<std::string, Span> origins_;
  std::unordered_map<std::string, int> function_uses_;
  bool has_reported_scheduler_ = false;
};

}  // namespace

ResourceTable plan_resource_table(const Fleet& fleet, const Emit& emit, const TorchxFields& fields, Context& context) {
  return ResourcePlanner(fleet, emit, fields, context).plan_resources();
}

}  // namespace fleetc
