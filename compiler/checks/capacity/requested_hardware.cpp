#include <fmt/format.h>

#include "compiler/checks/capacity/supply.h"
#include "compiler/checks/shared_messages.h"
#include "compiler/model/pods.h"
#include "support/text.h"

namespace fleetc {
namespace {

bool is_compute_resource(std::string_view resource) { return resource == "cpu" || resource == "memory"; }

std::string format_requested(const ResourceRequest& request) {
  const Count count = request.amount.floor();
  const std::string text = request.resource == "cpu"      ? format_cpus(request.amount)
                           : request.resource == "memory" ? to_string(Memory{count}) + " of memory"
                           : request.resource.empty()     ? format_count(count, "GPU")
                                                          : fmt::format("{} x {}", count, quote_code(request.resource));
  return request.sidecar_span ? text + ", counting all its containers" : text;
}

std::string format_available(std::string_view resource, Fraction amount) {
  if (resource == "cpu")
    return format_cpus(Fraction((amount * millicores).floor(), millicores)) + " that pods can request";
  if (resource == "memory") return to_string(Memory{amount.floor()}) + " that pods can request";
  return amount < 1 ? "none" : std::to_string(amount.floor());
}

}  // namespace

void check_requested_hardware(const Fleet& fleet, const Pool& pool, Diagnostics& diagnostics) {
  const Machine& machine = fleet.machines[pool.machine->value];
  const Fraction slice = pool.slots ? 1 : pool.slice.value;
  const auto report_excess = [&](const SourceLocation& location, const std::string& requested,
                                 const std::string& available) -> Diagnostic& {
    return diagnostics
        .add_diagnostic(Code::SliceInvalid, location, pool.name,
                        fmt::format("pool {} gives each runner {}, but {}{} has {}", quote_code(pool.name), requested,
                                    slice == 1 ? "" : to_string(slice) + " of ", quote_code(machine.name), available))
        .add_note("the machine is chosen here", pool.machine->location.span)
        .set_help(format_waiver_help("ask for less, choose another machine", Code::SliceInvalid, pool.name));
  };
  const std::optional<AcceleratorId> model = machine.hardware.accelerator;
  if (pool.declared_accelerator && model && pool.declared_accelerator->value != *model) {
    report_excess(pool.declared_accelerator->location,
                  quote_code(fleet.accelerators[pool.declared_accelerator->value].name),
                  quote_code(fleet.accelerators[*model].name));
  }
  for (const ResourceRequest& request : list_requests(fleet, pool, machine)) {
    const Fraction available = request.allocatable * slice;
    if (request.amount <= available || (!pool.kubernetes && is_compute_resource(request.resource))) continue;
    Diagnostic& diagnostic =
        report_excess(request.location, format_requested(request), format_available(request.resource, available));
    if (request.sidecar_span && *request.sidecar_span != request.location.span)
      diagnostic.add_note("a further request is here", *request.sidecar_span);
  }
}

}  // namespace fleetc
