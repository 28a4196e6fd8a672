#include <fmt/format.h>

#include "compiler/checks/capacity/supply.h"
#include "compiler/checks/shared_messages.h"
#include "compiler/model/packing.h"
#include "stdlib/regions.h"
#include "support/text.h"

namespace fleetc {
namespace {

void check_slice(const Pool& pool, const Machine& machine, Diagnostics& diagnostics) {
  const Hardware& total = machine.hardware;
  const Fraction slice = pool.slice.value;
  const std::string share = (slice == 1 ? "" : to_string(slice) + " of ") + quote_code(machine.name);
  const auto report_invalid_slice = [&](const SourceLocation& location, const std::string& problem,
                                        const std::string& remedy) {
    diagnostics
        .add_diagnostic(Code::SliceInvalid, location, pool.name,
                        fmt::format("pool {} gives each runner {}", quote_code(pool.name), problem))
        .add_note(fmt::format("{} is declared here", quote_code(machine.name)), machine.location.span)
        .set_help(format_waiver_help(remedy, Code::SliceInvalid, pool.name));
  };
  if (slice < 1 && !(*total.gpus * slice).is_integer()) {
    return report_invalid_slice(pool.slice.location,
                                fmt::format("{}, which is {}", share, format_gpus(*total.gpus * slice)),
                                *total.gpus > 1 ? "use a multiple of " + to_string(1 / *total.gpus) : "remove `slice`");
  }
  if (total.cpus && *total.cpus * slice < 1) {
    return report_invalid_slice(pool.slice.location, share + ", which is less than one CPU",
                                fmt::format("use at least 1/{}", *total.cpus));
  }
  if (total.cpus && pool.declared_cpus && *total.cpus * slice < pool.declared_cpus->value) {
    report_invalid_slice(
        pool.declared_cpus->location,
        fmt::format("{}, but {} has {}", format_cpus(pool.declared_cpus->value), share, (*total.cpus * slice).floor()),
        "lower `cpus`");
  }
  if (total.memory && pool.declared_memory && total.memory->mib * slice < pool.declared_memory->value.mib) {
    report_invalid_slice(pool.declared_memory->location,
                         fmt::format("{}, but {} has {} of usable memory", to_string(pool.declared_memory->value),
                                     share, to_string(Memory{(total.memory->mib * slice).floor()})),
                         "lower `memory`");
  }
}

void check_hosts(const Pool& pool, Diagnostics& diagnostics) {
  const Count needed = Fraction(*pool.size(), count_runners_per_machine(pool)).ceil();
  if (needed <= pool.hosts->value) return;
  diagnostics
      .add_diagnostic(
          Code::HostsExceeded, pool.hosts->location, pool.name,
          fmt::format("pool {} needs {} for {}, but has {}", quote_code(pool.name), format_count(needed, "host"),
                      format_count(*pool.size(), "runner"), pool.hosts->value))
      .set_help(format_waiver_help("raise `hosts`, state a `slice`, set `slots = true` for a batch scheduler",
                                   Code::HostsExceeded, pool.name));
}

void check_site(const Pool& pool, const Machine& machine, const Site& site, Diagnostics& diagnostics) {
  if (machine.cloud.empty() || site.cloud.empty() || equals_ignoring_case(machine.cloud, site.cloud)) return;
  diagnostics
      .add_diagnostic(Code::SiteMismatch, pool.site->location, pool.name,
                      fmt::format("pool {} runs a machine of {} at a site of {}", quote_code(pool.name),
                                  quote_code(machine.cloud), quote_code(site.cloud)))
      .add_note("its machine is " + quote_code(machine.name), pool.machine->location.span)
      .add_note(fmt::format("site {} is declared here", quote_code(site.name)), site.location.span)
      .set_help(format_waiver_help("choose a machine and a site of one cloud", Code::SiteMismatch, pool.name));
}

void check_region(const Pool& pool, const Machine& machine, const Site& site, Diagnostics& diagnostics) {
  if (!site.region || !equals_ignoring_case(machine.cloud, "aws")) return;
  const auto missing = find_missing_aws_offering(machine.instance_type, fold_case(site.region->value));
  if (!missing) return;
  diagnostics
      .add_diagnostic(Code::MachineUnavailable, pool.machine->location, pool.name,
                      fmt::format("pool {} runs {} in {}, where AWS did not offer it as of {}", quote_code(pool.name),
                                  quote_code(machine.name), quote_code(site.region->value), missing->data_date))
      .add_note(fmt::format("site {} states the region here", quote_code(site.name)), site.region->location.span)
      .add_note("AWS offers it in " + format_names(missing->offering_regions))
      .set_help(format_waiver_help("choose another machine or region", Code::MachineUnavailable, pool.name));
}

void check_machine(const Fleet& fleet, const Pool& pool, Diagnostics& diagnostics) {
  const Machine& machine = fleet.machines[pool.machine->value];
  if (!pool.kubernetes) check_slice(pool, machine, diagnostics);
  check_requested_hardware(fleet, pool, diagnostics);
  if (!pool.site) return;
  check_site(pool, machine, fleet.sites[pool.site->value], diagnostics);
  check_region(pool, machine, fleet.sites[pool.site->value], diagnostics);
}

}  // namespace

void check_pools(const Fleet& fleet, Diagnostics& diagnostics) {
  for (const Pool& pool : fleet.pools) {
    run_at_span(pool.location.span, [&] {
      if (pool.hosts && !pool.slots) check_hosts(pool, diagnostics);
      if (!pool.machine) return;
      for (const Pool& variant : pool.get_variants()) check_machine(fleet, variant, diagnostics);
    });
  }
}

}  // namespace fleetc
