#include "emitters/arc/emit_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "compiler/model/fallbacks.h"
#include "compiler/model/pods.h"
#include "importers/arc/chart.h"
#include "importers/arc/node_labels.h"
#include "importers/common/config_value.h"
#include "importers/common/kubernetes.h"
#include "support/text.h"
#include "support/yaml.h"

namespace fleetc::arc {
namespace {

// The chart's defaults, which no longer apply once the values contain a list of containers.
constexpr std::string_view default_image = "ghcr.io/actions/actions-runner:latest";
constexpr std::string_view default_command = "/home/runner/run.sh";

// Returns a pod's default request for a resource. `usable` and `allocatable` are its machine's amounts, of which a part
// is left for DaemonSets.
Count compute_default_request(Count usable, Fraction allocatable, const Pool& pool) {
  return (std::min(usable * Fraction(85, 100), allocatable * Fraction(95, 100)) * pool.slice.value).floor();
}

// `base` may be null. The pool's own figure counts if it is larger.
Fraction get_sidecar_cpus(const Pool& pool, const BaseValues* base) {
  return std::max(base != nullptr ? get_amount(base->requests.sidecars, "cpu") : 0,
                  get_optional_value(pool.sidecar_cpus).value_or(0));
}

Count get_sidecar_mib(const Pool& pool, const BaseValues* base) {
  return std::max(base != nullptr ? (get_amount(base->requests.sidecars, "memory") / bytes_per_mib).ceil() : 0,
                  pool.sidecar_memory ? pool.sidecar_memory->value.mib : 0);
}

// The runner's CPU request if the pool states none. It is not positive if the sidecars leave nothing. The CPUs of
// `machine` must be known.
Count compute_default_millicores(const Machine& machine, const Pool& pool, const BaseValues* base) {
  const Fraction allocatable = *compute_allocatable_cpus(machine, AllocatableBound::Lower);
  return compute_default_request(*machine.hardware.cpus * millicores, allocatable * millicores, pool) -
         (get_sidecar_cpus(pool, base) * millicores).ceil();
}

// Sets the devices of `pool` to those that its generated pod requests.
void select_requested_devices(const Machine& machine, Pool& pool) {
  const bool has_requests = pool.declared_cpus || pool.declared_memory || pool.declared_gpus;
  if (pool.kubernetes && !has_requests && !pool.unknown.gpus && pool.slice.value == 1) {
    pool.hardware.gpus = machine.hardware.gpus;
    pool.hardware.devices = machine.hardware.devices;
  }
  // A node advertises EFA only if it was launched with such interfaces, so only the pool's own `devices` count.
  std::erase_if(pool.hardware.devices, [](const Device& device) { return device.name == efa_resource; });
  apply_declared_devices(pool, pool.hardware);
}

// The rule for a node label's value, and for the part of a resource's name after the `/`.
bool is_label_value(std::string_view text) {
  constexpr std::size_t max_bytes = 63;
  const auto is_alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
  return !text.empty() && text.size() <= max_bytes && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, [&](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; });
}

bool is_device_name(std::string_view name) {
  const std::vector<std::string_view> parts = split_text(name, '/');
  return parts.size() == 2 && is_object_name(parts[0]) && is_label_value(parts[1]);
}

// The chart inserts the runner group into its manifest without quotes.
bool is_safe_unquoted(std::string_view text) {
  Context scratch;
  const FileId file = scratch.sources.add_file("", fmt::format("key: {}", text));
  const auto document = read_yaml(scratch.sources[file], file, {}, scratch.diagnostics, scratch.budget);
  const YamlNode* value = document ? document->get_root().find("key") : nullptr;
  return value != nullptr && value->is_scalar() && value->get_text() == text && !parse_yaml_number(text) &&
         !parse_yaml_bool(text);
}

std::string_view get_kubernetes_arch(Arch arch) {
  return arch == Arch::X64 ? "amd64" : arch == Arch::X86 ? "386" : to_string(arch);
}

// Returns the Kubernetes resource name of `model`, or an empty string if it is unknown.
std::string get_device_name(const Accelerator& model) {
  const std::string vendor = fold_case(model.vendor);
  const bool is_standard_gpu = !model.from_library && (vendor == "nvidia" || vendor == "amd");
  return model.device.empty() && is_standard_gpu ? vendor + ".com/gpu" : model.device;
}

class ValuesPlanner {
 public:
  ValuesPlanner(const Fleet& fleet, const Pool& pool, const Emit& emit, Context& context)
      : fleet_(fleet), pool_(pool), emit_(emit), context_(context), values_{pool.name, pool.description} {}

  ScaleSetValues build_values(const EmitFields& fields) && {
    base_ = fields.base.get();
    if (const auto error = find_set_name_error(pool_.name))
      report_unwritable_pool(pool_.location, "its name " + *error, "rename it");
    add_labels();
    add_group();
    add_counts();
    add_image_and_command(fields);
    // The pods of a `slots` pool only submit jobs, so they do not run on the pool's machine.
    if (!pool_.slots) add_resources();
    add_node_selector();
    if (base_ != nullptr) merge_base(*base_, fleet_, pool_, values_, context_);
    return std::move(values_);
  }

 private:
  void report_unwritable_pool(const SourceLocation& location, std::string_view problem, std::string_view remedy) {
    context_.diagnostics
        .add_diagnostic(Code::PoolUnwritable, location, pool_.name,
                        fmt::format("pool {} cannot be a scale set: {}", quote_code(pool_.name), problem))
        .add_note("it is emitted here", emit_.location.span)
        .set_help(fmt::format("{}, or leave it out of the emit's `pools`", remedy));
  }

  // A scale set has its name and the labels that are listed, and no default ones.
  void add_labels() {
    std::vector<std::string_view> labels = get_default_labels(pool_);
    for (const Located<LabelId>& label : pool_.labels) labels.emplace_back(fleet_.labels[label.value].name);
    for (const LabelId label : fleet_.classes[pool_.classes.first].labels)
      labels.emplace_back(fleet_.labels[label].name);
    context_.budget.consume_work(labels.size() * cost::name_run);
    if (std::ranges::none_of(labels,
                             [this](std::string_view label) { return equals_ignoring_case(label, pool_.name); })) {
      report_unwritable_pool(pool_.location, "its name would be one more label",
                             fmt::format("add {} to its `labels`", quote_code(pool_.name)));
    }
    if (pool_.default_labels && (!pool_.os || !pool_.arch)) {
      const std::string_view unknown = pool_.os ? "`arch`" : pool_.arch ? "`os`" : "`os` and `arch`";
      report_unwritable_pool(pool_.location,
                             fmt::format("its default labels must be listed, but cannot be without its {}", unknown),
                             fmt::format("state {}, set `default-labels = false`", unknown));
    }
    std::unordered_set<std::string> listed_labels = {fold_case(pool_.name)};
    for (const std::string_view label : labels) {
      if (const auto error =
              escape_unprintable(label) == label ? find_set_label_error(label) : "has a control character") {
        report_unwritable_pool(pool_.location, fmt::format("its label {} {}", quote_code(label), *error),
                               "change the label");
      }
      if (listed_labels.insert(fold_case(label)).second) values_.labels.emplace_back(label);
    }
  }

  void add_group() {
    values_.group = get_optional_value(pool_.group);
    if (!pool_.group || is_safe_unquoted(pool_.group->value)) return;
    report_unwritable_pool(pool_.group->location,
                           fmt::format("the chart does not quote its group, so {} would not stay that text",
                                       quote_code(pool_.group->value)),
                           "rename the group");
  }

  // A drained pool accepts no jobs, so its set must start no runners.
  void add_counts() {
    values_.min = pool_.drain && pool_.min ? 0 : get_optional_value(pool_.min);
    values_.max = pool_.drain ? 0 : pool_.size();
    const Count min = values_.min.value_or(0);
    if (std::max(min, values_.max.value_or(0)) > std::numeric_limits<std::int32_t>::max()) {
      report_unwritable_pool(pool_.location, "ARC cannot count so many runners", "lower `min` and `max`");
    } else if (min > values_.max.value_or(min)) {
      report_unwritable_pool(
          pool_.min->location,
          fmt::format("its `min` is above the {} that it can have", format_count(*values_.max, "runner")),
          "lower `min`");
    }
  }

  void add_image_and_command(const EmitFields& fields) {
    const ConfigValue& base_runner = base_ != nullptr ? base_->get_runner() : ConfigValue::get_absent();
    const std::string_view base_image = base_runner["image"].text;
    values_.image = get_optional_value(fields.image).value_or(std::string(base_image.empty() ? default_image : ""));
    values_.command = fields.command;
    // A base that names an image of its own without a command relies on the entrypoint of that image.
    const bool uses_entrypoint = values_.image.empty() && !base_image.contains("actions/actions-runner");
    const bool has_command = !fields.command.empty() || !base_runner["command"].is_unset() || uses_entrypoint;
    if (!has_command) values_.command = {std::string(default_command)};
    if (pool_.os == Os::Macos)
      report_unwritable_pool(pool_.location, "Kubernetes runs no macOS pods", "correct its `os`");
    if (pool_.os == Os::Windows && (values_.image == default_image || !has_command)) {
      report_unwritable_pool(pool_.location, "the default image and command are for Linux",
                             "give it an emit with `image` and `command`");
    }
  }

  std::optional<Count> find_min_default_millicores() const {
    const auto compute_request = [this](const Pool& variant) {
      const Machine* machine = variant.machine ? &fleet_.machines[variant.machine->value] : nullptr;
      return machine != nullptr && machine->hardware.cpus
                 ? std::optional(compute_default_millicores(*machine, variant, base_))
                 : std::nullopt;
    };
    return std::ranges::min(pool_.get_variants() | std::views::transform(compute_request));
  }

  void add_resources() {
    const Hardware& hardware = pool_.hardware;
    if (pool_.declared_cpus && !pool_.declared_cpus->value.is_integer()) {
      values_.requests.emplace_back("cpu", fmt::format("{}m", (pool_.declared_cpus->value * millicores).ceil()));
    } else if (hardware.cpus.value_or(0) > 0) {
      values_.requests.emplace_back("cpu", std::to_string(*hardware.cpus));
    } else if (const std::optional<Count> request = find_min_default_millicores()) {
      values_.requests.emplace_back("cpu", fmt::format("{}m", *request));
    }
    if (hardware.memory) values_.requests.emplace_back("memory", format_quantity(*hardware.memory));
    if (hardware.disk) values_.requests.emplace_back(disk_resource, format_quantity(*hardware.disk));
    if (hardware.gpus.value_or(0) > 0) add_gpus(*hardware.gpus);
    for (const Device& device : hardware.devices) add_device(device);
    for (const Pool& variant : pool_.get_variants()) {
      if (variant.machine && !pool_.kubernetes) check_stated_requests(variant);
    }
    // `merge_base` reports this for the sidecars of a base.
    for (const auto& [resource, quantity] : values_.requests) {
      if (parse_quantity(quantity).value_or(0) > 0 || (base_ != nullptr && base_->requests.sidecars.contains(resource)))
        continue;
      report_unwritable_pool(pool_.location, fmt::format("no {} is left for the runner", quote_code(resource)),
                             "give it a larger `slice` or `machine`");
    }
  }

  // The capacity checks apply the allocatable CPUs and memory only to a pool with `kubernetes = true`.
  void check_stated_requests(const Pool& variant) {
    const Machine& machine = fleet_.machines[variant.machine->value];
    for (const ResourceRequest& request : list_requests(fleet_, variant, machine)) {
      const Fraction available = request.allocatable * variant.slice.value;
      if (request.amount <= available || (request.resource != "cpu" && request.resource != "memory")) continue;
      const bool is_cpu = request.resource == "cpu";
      report_unwritable_pool(request.location,
                             fmt::format("each of its pods can request at most {} of {}",
                                         is_cpu ? format_cpus(Fraction((available * millicores).floor(), millicores))
                                                : to_string(Memory{available.floor()}),
                                         quote_code(machine.name)),
                             is_cpu ? "lower `cpus`" : "lower `memory`");
    }
  }

  void add_gpus(Fraction gpus) {
    if (!gpus.is_integer()) {
      return report_unwritable_pool(pool_.location, fmt::format("a pod cannot request {} of a GPU", to_string(gpus)),
                                    "choose another `machine`");
    }
    if (pool_.gpu_resource) return add_device({pool_.gpu_resource->value, gpus.floor()});
    if (has_mixed_gpu_resources(fleet_, pool_)) {
      return report_unwritable_pool(pool_.location, "the GPUs of its machines are different Kubernetes resources",
                                    "declare one pool for each");
    }
    const Accelerator* accelerator = find_common_accelerator(fleet_, pool_);
    if (accelerator == nullptr) {
      return report_unwritable_pool(pool_.location,
                                    "the model of its GPUs is unknown, and so is the resource to request",
                                    "state its `accelerator`");
    }
    const Accelerator& model = *accelerator;
    if (get_device_name(model).empty()) {
      return report_unwritable_pool(pool_.location,
                                    fmt::format("accelerator {} has no `device` to request", quote_code(model.name)),
                                    "declare the accelerator with its Kubernetes resource name");
    }
    add_device({get_device_name(model), gpus.floor()});
  }

  // Kubernetes requires a limit for a device, and that its request is the same.
  void add_device(const Device& device) {
    context_.budget.consume_work(cost::value + values_.limits.size() * cost::match);
    if (std::ranges::contains(values_.limits, device.name, &ScaleSetValues::Pairs::value_type::first)) return;
    if (!is_device_name(device.name)) {
      report_unwritable_pool(pool_.location, fmt::format("{} is no Kubernetes resource name", quote_code(device.name)),
                             "write it as `DOMAIN/NAME`");
    }
    values_.requests.push_back(values_.limits.emplace_back(device.name, std::to_string(device.count)));
  }

  void add_node_selector() {
    if (pool_.os) values_.node_selector.emplace_back("kubernetes.io/os", to_string(*pool_.os));
    if (pool_.arch) values_.node_selector.emplace_back("kubernetes.io/arch", get_kubernetes_arch(*pool_.arch));
    if (pool_.slots) return;
    add_instance_types();
    add_market_rules();
  }

  void add_instance_types() {
    std::vector<std::string> types;
    for (const auto& [id, location] : pool_.machines) {
      const std::string& type = types.emplace_back(fleet_.machines[id].instance_type);
      if (type.empty()) return;
      if (is_label_value(type)) continue;
      report_unwritable_pool(location, fmt::format("no node can have the instance type {}", quote_code(type)),
                             "correct the machine's `instance-type`");
    }
    std::unordered_set<std::string> seen;
    std::erase_if(types, [&seen](const std::string& type) { return !seen.insert(type).second; });
    if (types.size() == 1) values_.node_selector.emplace_back(instance_type_label, types.front());
    if (types.size() > 1) values_.node_rules.push_back({instance_type_label, "In", std::move(types)});
  }

  // The rules only exclude nodes, because a node has just the label of its own provisioner, or none. A reserved machine
  // may be labelled as on-demand, so those two markets do not exclude each other.
  void add_market_rules() {
    if (!pool_.market) return;
    std::unordered_set<std::string> clouds;
    if (pool_.site) clouds.insert(fold_case(fleet_.sites[pool_.site->value].cloud));
    for (const Located<MachineId>& id : pool_.machines) clouds.insert(fold_case(fleet_.machines[id.value].cloud));
    for (const MarketLabel& label : market_labels) {
      std::vector<std::string> excluded;
      for (const Market market : {Market::OnDemand, Market::Spot, Market::Reserved}) {
        const std::string_view value = label.values.at(std::to_underlying(market));
        if (!value.empty() && (market == Market::Spot) != (pool_.market->value == Market::Spot))
          excluded.emplace_back(value);
      }
      if (!excluded.empty() && clouds.contains(std::string(label.cloud)))
        values_.node_rules.push_back({label.key, "NotIn", std::move(excluded)});
    }
  }

  const Fleet& fleet_;
  const Pool& pool_;
  const Emit& emit_;
  Context& context_;
  const BaseValues* base_ = nullptr;
  ScaleSetValues values_;
};

}  // namespace

void reduce_to_requests(const Fleet& fleet, Pool& pool, const BaseValues* base) {
  if (!pool.machine || pool.slots) return;
  if (!pool.variants.empty()) {
    for (Pool& variant : pool.variants) reduce_to_requests(fleet, variant, base);
    return merge_variants(pool);
  }
  const Machine& machine = fleet.machines[pool.machine->value];
  const Hardware& machine_hardware = machine.hardware;
  select_requested_devices(machine, pool);
  // An earlier emit of the pool may have derived its memory, or reduced it for another base.
  const bool is_memory_derived = !pool.declared_memory || pool.declared_memory->location.span == pool.location.span;
  if (base != nullptr && pool.kubernetes && pool.slice.location.span == pool.location.span) {
    Pool pod = pool;
    if (is_memory_derived) pod.declared_memory.reset();
    if (pod.declared_cpus) pod.sidecar_cpus = {get_sidecar_cpus(pool, base), pool.location};
    if (pod.declared_memory) pod.sidecar_memory = {Memory{get_sidecar_mib(pool, base)}, pool.location};
    pool.slice.value = std::max(pool.slice.value, compute_pod_slice(fleet, pod, machine));
  }
  if (machine_hardware.cpus && !pool.declared_cpus) {
    const Count cpus = std::max<Count>(compute_default_millicores(machine, pool, base), 0) / millicores;
    pool.hardware.cpus = std::min(cpus, pool.hardware.cpus.value_or(cpus));
  }
  if (machine_hardware.memory && is_memory_derived) {
    const Memory allocatable = *compute_allocatable_memory(machine, AllocatableBound::Lower);
    const Count pod_mib = compute_default_request(machine_hardware.memory->mib, allocatable.mib, pool);
    const Count mib = std::max<Count>(pod_mib - get_sidecar_mib(pool, base), 0);
    pool.hardware.memory = Memory{pool.declared_memory ? std::min(mib, pool.declared_memory->value.mib) : mib};
    // A request is exact, unlike the estimate from which it is derived.
    pool.declared_memory = {*pool.hardware.memory, pool.location};
  }
}

ScaleSetValues plan_values(const Fleet& fleet, const Pool& pool, const Emit& emit, const EmitFields& fields,
                           Context& context) {
  return ValuesPlanner(fleet, pool, emit, context).build_values(fields);
}

}  // namespace fleetc::arc
