#include <fmt/format.h>

#include <set>

#include "compiler/frontend/library.h"
#include "compiler/frontend/object_builder.h"
#include "compiler/model/fallbacks.h"
#include "compiler/model/pods.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Uses only `pool.machine`, so a pool with several machines needs one call for each variant.
void set_runner_hardware(const Fleet& fleet, const Record& record, Pool& pool) {
  if (pool.kubernetes && pool.machine && record.find_field("slice") == nullptr)
    pool.slice.value = compute_pod_slice(fleet, pool, fleet.machines[pool.machine->value]);
  pool.hardware = compute_runner_hardware(fleet, pool);
  if (!pool.slots) pool.arch = pool.hardware.arch;
  if (pool.unknown.cpus) pool.hardware.cpus.reset();
  if (pool.unknown.memory) pool.hardware.memory.reset();
  if (pool.unknown.gpus) pool.hardware.gpus.reset();
}

// A runner image and the default labels are specific to one architecture. Returns false after it reports an error.
bool check_single_arch(const Fleet& fleet, const Pool& pool, FrontEnd& front) {
  const Machine* first = nullptr;
  for (const auto& [id, location] : pool.machines) {
    const Machine& machine = fleet.machines[id];
    if (!machine.hardware.arch) continue;
    if (first == nullptr) first = &machine;
    if (machine.hardware.arch == first->hardware.arch) continue;
    front
        .report_diagnostic(Code::BadValue, location, pool.name,
                           fmt::format("pool {} mixes architectures: {} is {}, but {} is {}", quote_code(pool.name),
                                       quote_code(machine.name), to_string(*machine.hardware.arch),
                                       quote_code(first->name), to_string(*first->hardware.arch)))
        .set_help("declare one pool for each architecture");
    return false;
  }
  return true;
}

}  // namespace

void Resolver::resolve_hardware() {
  for (const Record* record : declarations_.get_records(Kind::Accelerator)) resolve_accelerator(*record);
  for (const Record* record : declarations_.get_records(Kind::Machine)) resolve_machine(*record);
}

AcceleratorId Resolver::resolve_accelerator(const Record& record) {
  const auto [entry, is_new] = accelerators_.try_emplace(&record);
  if (is_new) {
    entry->second = fleet_.accelerators.add_row(build_object<Accelerator>(record, *this));
    fleet_.accelerators[entry->second].from_library = record.from_library;
  }
  return entry->second;
}

MachineId Resolver::resolve_machine(const Record& record) {
  const auto [entry, is_new] = machines_.try_emplace(&record);
  if (!is_new) return entry->second;
  auto machine = build_object<Machine>(record, *this);
  machine.from_library = record.from_library;
  Hardware& hardware = machine.hardware;
  hardware.gpus = hardware.gpus.value_or(0);
  machine.memory_is_estimate = machine.nominal_memory && record.find_field("usable-memory") == nullptr;
  if (machine.nominal_memory && !hardware.memory) {
    hardware.memory = estimate_usable_memory(*machine.nominal_memory);
  } else if (machine.nominal_memory && hardware.memory > machine.nominal_memory) {
    front_
        .report_diagnostic(
            Code::BadValue, record.find_item("usable-memory")->location, machine.name,
            fmt::format("`usable-memory` is more than the machine's {}", to_string(*machine.nominal_memory)))
        .add_note("`memory` is stated here", record.find_item("memory")->location.span)
        .set_help("correct one of them");
  }
  if (const Item* name = record.find_item("accelerator")) {
    const Record* accelerator = declarations_.resolve_name(Kind::Accelerator, *name);
    if (accelerator != nullptr && hardware.gpus != 0) hardware.accelerator = resolve_accelerator(*accelerator);
  }
  std::erase_if(hardware.devices, [](const Device& device) { return device.count == 0; });
  return entry->second = fleet_.machines.add_row(std::move(machine));
}

void Resolver::resolve_pool_machines(const Record& record, Pool& pool) {
  std::set<MachineId> seen;
  std::erase_if(pool.machines,
                [&seen](const Located<MachineId>& machine) { return !seen.insert(machine.value).second; });
  const bool has_single_arch = check_single_arch(fleet_, pool, front_);
  std::vector<Located<MachineId>> machines = std::exchange(pool.machines, {});
  std::vector<Pool> variants;
  for (const Located<MachineId>& id : machines) {
    const Machine& machine = fleet_.machines[id.value];
    if (has_single_arch) check_machine_choice(record, *declarations_.find_record(Kind::Machine, machine.name));
    const std::size_t device_count = machine.hardware.devices.size();
    budget_.consume_work(device_count * cost::value);
    if (machines.size() == 1) break;
    const std::size_t item_count = pool.tags.size() + pool.repositories.size() + pool.declared_devices.size();
    budget_.consume_work(cost::declaration + pool.description.size() / cost::bytes_per_unit + item_count * cost::value +
                         (device_count + pool.declared_devices.size()) * (device_count + pool.declared_devices.size()));
    Pool& variant = variants.emplace_back(pool);
    variant.machines = {id};
    variant.machine = id;
    set_runner_hardware(fleet_, record, variant);
  }
  if (!machines.empty()) pool.machine = machines.front();
  pool.machines = std::move(machines);
  pool.variants = std::move(variants);
  if (pool.variants.empty()) return set_runner_hardware(fleet_, record, pool);
  merge_variants(pool);
  if (!pool.slots) pool.arch = pool.hardware.arch;
}

// Reports two likely mistakes that would silently give a job the wrong hardware.
void Resolver::check_machine_choice(const Record& pool, const Record& machine) {
  const Item* model = machine.find_item("accelerator");
  if (model != nullptr && machine.find_field("gpus") == nullptr && !machine.has_error) {
    front_
        .report_diagnostic(
            Code::MissingField, model->location, "gpus",
            fmt::format("machine {} has an `accelerator` but no `gpus`, so it has none", quote_code(machine.name.text)))
        .set_help("state `gpus`")
        .severity = Severity::Warning;
  }
  const OptionalField<Arch> pool_arch = pool.get_value<Arch>("arch");
  const OptionalField<Arch> machine_arch = machine.get_value<Arch>("arch");
  const auto is_arm = [](Arch arch) { return arch == Arch::Arm64 || arch == Arch::Arm; };
  if (!pool_arch || !machine_arch || is_arm(pool_arch->value) == is_arm(machine_arch->value) ||
      pool.get_flag("slots", false))
    return;
  // A pod's `arch` selects its node, so for pods the two must be equal. Another runner may be emulated, so its
  // diagnostic can be waived.
  const bool is_pod = pool.get_flag("kubernetes", false);
  if (!is_pod && (!pool.find_field("arch")->inherited || pool.find_field("machine")->inherited)) {
    front_
        .report_diagnostic(
            Code::LabelMisleading, pool_arch->location, pool.name.text,
            fmt::format("pool {} has `arch = {}`, but its machine {} is {}", quote_code(pool.name.text),
                        to_string(pool_arch->value), quote_code(machine.name.text), to_string(machine_arch->value)))
        .set_help("correct `arch` or `machine`; if the runners are emulated, accept it with `allow label-misleading`");
    return;
  }
  front_
      .report_diagnostic(
          Code::BadValue, pool_arch->location, pool.name.text,
          fmt::format("pool {} {} `arch = {}`, but its machine is {}", quote_code(pool.name.text),
                      is_pod ? "has" : "inherits", to_string(pool_arch->value), to_string(machine_arch->value)))
      .set_help(is_pod ? "choose a machine of that architecture" : "state `arch` in this pool")
      .severity = is_pod ? Severity::Error : Severity::Warning;
}

}  // namespace fleetc
