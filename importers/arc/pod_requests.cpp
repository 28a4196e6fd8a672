#include "importers/arc/pod_requests.h"

#include <fmt/format.h>

#include "importers/arc/chart.h"
#include "importers/common/config_fields.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

// `part` is `requests` or `limits`.
ResourceAmounts parse_amounts(const ConfigValue& part, Context& context) {
  ResourceAmounts amounts;
  for (const ConfigValue& entry : part.get_entries()) {
    context.budget.consume_work(cost::value, entry.span);
    if (is_templated(entry.key)) continue;
    if (const OptionalField<Fraction> amount = read_quantity(entry, context)) amounts.emplace(entry.key, *amount);
  }
  return amounts;
}

// A limit without a request is also the request. Unknown requests are appended to `unknown`.
ResourceAmounts parse_requests(const ConfigValue& resources, std::vector<const ConfigValue*>& unknown,
                               Context& context) {
  ResourceAmounts requests;
  for (const std::string_view part : {"limits", "requests"}) {
    for (const auto& [resource, amount] : parse_amounts(resources[part], context)) requests[resource] = amount;
    for (const ConfigValue& entry : resources[part].get_entries()) {
      if (entry.is_unknown()) requests.erase(entry.key);
    }
  }
  for (const std::string_view part : {"limits", "requests"}) {
    for (const ConfigValue& entry : resources[part].get_entries()) {
      if (entry.is_unknown() && !requests.contains(entry.key)) unknown.push_back(&entry);
    }
  }
  return requests;
}

void add_amounts(const ResourceAmounts& amounts, ResourceAmounts& sum) {
  for (const auto& [resource, amount] : amounts)
    sum[resource] = {get_amount(sum, resource) + amount.value, amount.location};
}

// Returns the `resources` of the regular containers of `spec` other than the one that runs the job.
std::vector<const ConfigValue*> list_sidecar_resources(const ConfigValue& spec, const ConfigValue& main,
                                                       std::string_view mode) {
  // The keys other than `containers` are those of legacy runners, whose controller adds the container `docker`.
  const ConfigValue& docker = spec["dockerdContainerResources"];
  const bool has_docker = spec["dockerEnabled"].get_bool().value_or(true) &&
                          !spec["dockerdWithinRunnerContainer"].get_bool().value_or(false);
  std::vector<const ConfigValue*> resources;
  if (has_docker && docker.is_map()) resources.push_back(&docker);
  for (const std::string_view list : {"containers", "sidecarContainers"}) {
    for (const ConfigValue& container : spec[list].get_items()) {
      const std::string_view name = container["name"].text;
      // In `dind` mode the chart replaces the container `dind` with one that requests nothing.
      const bool is_replaced = (name == "dind" && mode == "dind") || (name == "docker" && docker.is_map());
      // In a hook template, `$NAME` only amends a service container that a job may not have.
      if (&container != &main && name != runner_container && !is_replaced && !name.starts_with('$'))
        resources.push_back(&container["resources"]);
    }
  }
  return resources;
}

}  // namespace

Fraction get_amount(const ResourceAmounts& amounts, std::string_view resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? Fraction(0) : found->second.value;
}

PodRequests sum_pod_requests(const ConfigValue& spec, const ConfigValue& main, std::string_view mode,
                             Context& context) {
  PodRequests pod;
  std::vector<const ConfigValue*>& unknown = pod.unknown_others;
  pod.main = parse_requests(main["resources"], pod.unknown_main, context);
  pod.limits = parse_amounts(main.get_at_path("resources.limits"), context);
  for (const ConfigValue& container : spec["initContainers"].get_items()) {
    const ResourceAmounts requests = parse_requests(container["resources"], unknown, context);
    if (container["restartPolicy"].text == "Always") {
      add_amounts(requests, pod.sidecars);
      continue;
    }
    for (const auto& [resource, request] : requests) {
      const Fraction amount = get_amount(pod.sidecars, resource) + request.value;
      if (amount > get_amount(pod.init, resource)) pod.init[resource] = {amount, request.location};
    }
  }
  for (const ConfigValue* resources : list_sidecar_resources(spec, main, mode))
    add_amounts(parse_requests(*resources, unknown, context), pod.sidecars);
  pod.total = pod.main;
  add_amounts(pod.sidecars, pod.total);
  for (const auto& [resource, request] : pod.init) {
    if (request.value > get_amount(pod.total, resource)) pod.total[resource] = request;
  }
  // The pod's own request replaces the sum, and its own limit counts only if no container requests the resource. The
  // `resources` of a legacy runner's spec are those of its container.
  if (&spec != &main) {
    pod.total.merge(parse_requests(spec["resources"], unknown, context));
    for (const auto& [resource, request] : parse_amounts(spec.get_at_path("resources.requests"), context))
      pod.total[resource] = request;
  }
  return pod;
}

void report_uncounted_requests(std::span<const ConfigValue* const> requests, Severity severity, Context& context) {
  for (const ConfigValue* request : requests) {
    context.diagnostics
        .add_diagnostic(
            Code::NotChecked, request->span, request->key,
            fmt::format("a template fills in {}, so it is not counted in the pod's size", quote_code(request->key)))
        .set_help("write the quantity in this file")
        .severity = severity;
  }
}

}  // namespace fleetc::arc
