#include <algorithm>
#include <set>

#include "compiler/frontend/library.h"
#include "compiler/model/pods.h"
#include "importers/arc/node_labels.h"
#include "importers/arc/pod.h"
#include "importers/common/config_fields.h"
#include "stdlib/library.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// Returns the value that one of `labels` must have on every node that can run the pod.
const ConfigValue& find_node_label(const ConfigValue& spec, std::initializer_list<std::string_view> labels,
                                   Budget& budget) {
  for (const std::string_view label : labels) {
    if (const auto values = find_label_values(spec, label, budget); values.size() == 1) return *values.front();
  }
  return ConfigValue::get_absent();
}

Pool make_requesting_pool(const ImportedPool& imported) {
  Pool pool;
  pool.declared_cpus = imported.cpus;
  pool.declared_memory = imported.memory;
  pool.declared_gpus = imported.gpus;
  pool.declared_devices = imported.devices;
  pool.gpu_resource = imported.gpu_resource;
  pool.sidecar_cpus = imported.sidecar_cpus;
  pool.sidecar_memory = imported.sidecar_memory;
  pool.sidecar_devices.emplace();
  for (const Located<Device>& device : imported.sidecar_devices) pool.sidecar_devices->value.push_back(device.value);
  return pool;
}

// The scheduler skips the listed instance types on which the pod cannot run. If that is all of them, they are kept so
// that the checks report them.
void remove_unschedulable_machines(ImportedPool& pool, Budget& budget) {
  static const Fleet library = load_library_machines();
  const Pool pod = make_requesting_pool(pool);
  const auto exceeds_node = [](const ResourceRequest& request) { return request.amount > request.allocatable; };
  const std::size_t device_count = pool.devices.size() + pool.sidecar_devices.size();
  std::vector<Located<std::string>> machines;
  std::set<std::optional<Arch>> archs;
  for (const Located<std::string>& name : pool.machines) {
    budget.consume_work((library.machines.size() * cost::step) + (device_count * cost::value), name.location.span);
    const Machine& machine = *std::ranges::find(library.machines, name.value, &Machine::name);
    const Hardware& hardware = machine.hardware;
    if (std::ranges::any_of(list_requests(library, pod, machine), exceeds_node) ||
        (pool.arch && pool.arch->value != hardware.arch))
      continue;
    machines.push_back(name);
    archs.insert(hardware.arch);
  }
  if (!machines.empty()) pool.machines = std::move(machines);
  if (archs.size() < 2) return;
  record_if_unknown(
      ConfigValue::make_unknown(pool.machines.front().location.span, "its instance types have different architectures"),
      "machine", pool);
  pool.machines.clear();
}

void set_node_machines(const ConfigValue& pod_spec, ImportedPool& pool, Context& context) {
  std::vector<const ConfigValue*> types = find_label_values(pod_spec, instance_type_label, context.budget);
  if (types.empty()) types = find_label_values(pod_spec, beta_instance_type_label, context.budget);
  pool.machines.clear();
  for (const ConfigValue* type : types) add_machine(*type, "", pool, context);
  // The pod may run on the unknown type, so the known ones guarantee nothing.
  if (pool.machines.size() < types.size()) pool.machines.clear();
  if (pool.machines.size() > 1) remove_unschedulable_machines(pool, context.budget);
}

void set_market(const ConfigValue& pod_spec, ImportedPool& pool, Budget& budget) {
  for (const MarketLabel& label : market_labels) {
    const ConfigValue& value = find_node_label(pod_spec, {label.key}, budget);
    const auto found = std::ranges::find(label.values, value.text);
    if (!value.text.empty() && found != label.values.end())
      pool.market = {static_cast<Market>(found - label.values.begin()), value.span};
  }
}

// Finds `a100-80gb` in `NVIDIA-A100-SXM4-80GB`: the longest name in the library whose every word is in the product's.
std::string_view find_product_accelerator(std::string_view product) {
  // GKE's name for the smaller A100 does not state its memory.
  const std::string folded = product == "nvidia-tesla-a100" ? "a100-40gb" : fold_case(product);
  const std::vector<std::string_view> words = split_text(folded, '-');
  const auto is_in_product = [&](std::string_view word) { return std::ranges::contains(words, word); };
  // A GPU partition has less memory than the full device.
  if (is_in_product("mig") || is_in_product("shared")) return {};
  std::string_view best;
  for (const std::string_view name : list_library_names(LibrarySection::Accelerators)) {
    if (name.size() > best.size() && std::ranges::all_of(split_text(name, '-'), is_in_product)) best = name;
  }
  return best;
}

}  // namespace

void set_platform(const ConfigValue& pod_spec, ImportedPool& pool, Budget& budget) {
  const ConfigValue& os = find_node_label(pod_spec, {"kubernetes.io/os", "beta.kubernetes.io/os"}, budget);
  record_if_unknown(os, "os", pool);
  if (const std::optional<Os> named = parse_os(os.text)) pool.os = {*named, os.span};
  const ConfigValue& arch = find_node_label(pod_spec, {"kubernetes.io/arch", "beta.kubernetes.io/arch"}, budget);
  record_if_unknown(arch, "arch", pool);
  if (const auto named = arch.text == "amd64" ? Arch::X64 : parse_arch(arch.text)) pool.arch = {*named, arch.span};
}

void set_node_hardware(const ConfigValue& pod_spec, ImportedPool& pool, Context& context) {
  // A pool with a machine and no request gets the entire machine, which would overstate an unknown request.
  const auto is_request = [](const UnknownField& unknown) {
    return unknown.field == "cpus" || unknown.field == "memory" || unknown.field == "gpus";
  };
  if (std::ranges::none_of(pool.unknown, is_request)) set_node_machines(pod_spec, pool, context);
  set_market(pod_spec, pool, context.budget);
  if (!pool.machines.empty() || get_optional_value(pool.gpus).value_or(0) == 0) return;
  const ConfigValue& product =
      find_node_label(pod_spec, {"nvidia.com/gpu.product", "cloud.google.com/gke-accelerator"}, context.budget);
  if (record_if_unknown(product, "accelerator", pool) || product.is_unset()) return;
  const std::string_view name = find_product_accelerator(product.text);
  if (!name.empty()) pool.accelerator = {std::string(name), product.span};
}

}  // namespace fleetc::arc
