#include <algorithm>

#include "compiler/frontend/library.h"
#include "compiler/model/fallbacks.h"
#include "importers/runs_on/provider.h"
#include "support/algorithms.h"
#include "support/patterns.h"
#include "support/text.h"

namespace fleetc::runs_on {
namespace {

using Machines = std::vector<const Machine*>;

constexpr Count mib_per_gb = 1024;  // RunsOn's "GB" are those of EC2, which are binary.
constexpr Count default_cpus = 2;

struct Limits {
  std::optional<Range> cpu;
  std::optional<Range> ram;
  std::optional<Arch> arch;

  bool accepts_machine(const Machine& machine) const {
    const auto is_within = [](const std::optional<Range>& range, Fraction amount) {
      return !range || range->contains(amount);
    };
    return is_within(cpu, machine.hardware.cpus.value_or(0)) &&
           is_within(ram, {machine.nominal_memory.value_or(Memory()).mib, mib_per_gb}) &&
           (!arch || machine.hardware.arch == arch);
  }
};

bool is_exact_type(std::string_view family) { return family.contains('.') && !has_wildcard(family); }

// `family` is an exact instance type, a glob, or a prefix of a type's name.
std::string make_family_pattern(std::string_view family) {
  return "aws." + fold_case(family) + (is_exact_type(family) && !family.ends_with('.') ? "" : "*");
}

// Returns the minimum of each amount, and each other property that all `machines` share.
NonFleetRunner compute_common_properties(const Machines& machines, const Fleet& library) {
  NonFleetRunner runner{.hardware = machines.front()->hardware};
  Hardware& common = runner.hardware;
  if (common.accelerator) runner.accelerator = library.accelerators[*common.accelerator];
  for (const Machine* machine : machines) {
    const Hardware& hardware = machine->hardware;
    intersect_hardware(common, hardware);
    if (!hardware.accelerator) runner.accelerator.reset();
    if (!runner.accelerator) continue;
    const Accelerator& model = library.accelerators[*hardware.accelerator];
    if (model.name != runner.accelerator->name) runner.accelerator->name.clear();
    if (model.vendor != runner.accelerator->vendor) runner.accelerator->vendor.clear();
    if (model.device != runner.accelerator->device) runner.accelerator->device.clear();
    runner.accelerator->memory = std::min(runner.accelerator->memory, model.memory);
  }
  common.accelerator.reset();
  return runner;
}

// Without the full list of candidates, only the query's own bounds are known.
NonFleetRunner make_runner_from_limits(const Limits& limits) {
  NonFleetRunner runner;
  runner.hardware.arch = limits.arch;
  if (limits.cpu) runner.hardware.cpus = limits.cpu->low.ceil();
  if (limits.ram) runner.hardware.memory = estimate_usable_memory({(limits.ram->low * mib_per_gb).floor()});
  return runner;
}

}  // namespace

const Fleet& InstanceFinder::load_library(const std::vector<std::string>& patterns, Budget& budget) const {
  const std::scoped_lock lock(mutex_);
  if (const auto cached = libraries_.find(patterns); cached != libraries_.end()) return cached->second;
  constexpr std::size_t library_scan_cost = 16 * cost::file;
  budget.consume_work((patterns.size() + 1) * library_scan_cost);
  const Fleet& library = libraries_[patterns] = load_library_machines(patterns);
  budget.consume_work(library.machines.size() * cost::declaration);
  return library;
}

InstanceMatch InstanceFinder::find_instances(const Settings& settings, const Platform& platform, Budget& budget) const {
  const Limits limits{parse_range(settings.cpu), parse_range(settings.ram), platform.arch};
  InstanceMatch found{make_runner_from_limits(limits)};
  found.runner.os = platform.os;
  const bool has_unknown_limit = (!limits.cpu && !settings.cpu.empty()) || (!limits.ram && !settings.ram.empty());
  if (settings.family.empty() || is_partly_unknown(settings.family)) return found;

  const std::vector<std::string> patterns = transform_to_vector(settings.family, make_family_pattern);
  const Fleet& library = load_library(patterns, budget);
  budget.consume_work(library.machines.size() * patterns.size() * cost::match);

  Machines candidates;
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    Machines members;
    for (const Machine& machine : library.machines) {
      if (matches_pattern(patterns[i], machine.name)) members.push_back(&machine);
    }
    if (members.empty()) found.unknown_families.push_back(settings.family[i]);
    // The default size is not applied if it would exclude every type, because existing queries depend on that.
    const auto has_other_size = [](const Machine* machine) { return machine->hardware.cpus != default_cpus; };
    std::erase_if(members, [&](const Machine* machine) { return !limits.accepts_machine(*machine); });
    if (settings.cpu.empty() && settings.ram.empty() && !std::ranges::all_of(members, has_other_size))
      std::erase_if(members, has_other_size);
    candidates.append_range(members);
  }
  found.has_no_match = candidates.empty();
  if (found.has_no_match || has_unknown_limit || !found.unknown_families.empty()) return found;
  found.runner = compute_common_properties(candidates, library);
  found.runner.os = platform.os;
  return found;
}

}  // namespace fleetc::runs_on
