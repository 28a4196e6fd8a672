#include "importers/arc/pod.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/model/pods.h"
#include "importers/arc/pod_requests.h"
#include "importers/common/config_fields.h"
#include "importers/common/kubernetes.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

constexpr std::string_view kubernetes = "Kubernetes";
constexpr auto pod_keys = std::to_array<std::string_view>({"affinity", "containers", "initContainers", "nodeSelector"});
constexpr auto container_keys = std::to_array<std::string_view>({"resources"});
constexpr auto resources_keys = std::to_array<std::string_view>({"claims", "limits", "requests"});
constexpr auto resource_names = std::to_array<std::string_view>({"cpu", "memory"});

// Besides the GPU resources, those with these words in their names are accelerators, or parts of one.
constexpr auto accelerator_words = std::to_array<std::string_view>({"ascend", "gpu", "mig-", "neuron", "npu"});

// A request is the guaranteed amount. Without one, Kubernetes uses the limit as the request.
const ConfigValue& get_request(const ConfigValue& resources, std::string_view name) {
  return resources["requests"][name].value_or(resources["limits"][name]);
}

bool is_device(std::string_view resource) { return resource.contains('/'); }

void set_devices(const ConfigValue& resources, ImportedPool& pool, Context& context) {
  for (const ConfigValue* part : {&resources["limits"], &resources["requests"]}) {
    for (const ConfigValue& device : part->get_entries()) {
      if (!is_device(device.key) || (part->key == "requests" && resources["limits"][device.key].has_text())) continue;
      const bool is_gpu = is_gpu_resource(device.key);
      record_if_unknown(device, is_gpu ? "gpus" : "devices", pool);
      const OptionalField<Fraction> count = is_templated(device.key) ? std::nullopt : read_quantity(device, context);
      if (!count) continue;
      if (!count->value.is_integer()) {
        report_invalid_value(device, "a whole number", context).set_help("Kubernetes gives no part of a device");
      } else if (is_gpu && get_optional_value(pool.gpus).value_or(0) == 0) {
        pool.gpus = {count->value.floor(), count->location};
        if (count->value > 0) pool.gpu_resource = {device.key, device.key_span};
      } else if (count->value > 0) {
        pool.devices.push_back({{device.key, count->value.floor()}, count->location});
      }
      if (device.key != legacy_neuron_resource || count->value == 0) continue;
      context.diagnostics
          .add_diagnostic(Code::BadValue, device.key_span, device.key,
                          fmt::format("since Neuron 2.20, no node advertises {}", quote_code(device.key)))
          .set_help(fmt::format("request {}", quote_code(neuron_resource)))
          .severity = Severity::Warning;
    }
  }
}

const ConfigValue& get_env_value(const RunnerPod& pod, std::string_view name) {
  const ConfigValue& found = pod.runner["env"].find_named_item(name);
  return found.is_map() ? found["value"] : ConfigValue::get_absent();
}

// Returns the spec that the runner merges into each job's pod. `file` is its path in a mounted ConfigMap.
std::optional<ConfigValue> find_job_pod_template(const RunnerPod& pod, const Path& file,
                                                 const ManifestDocument& document, Manifests& manifests) {
  for (const ConfigValue& mount : pod.runner["volumeMounts"].get_items()) {
    manifests.context.budget.consume_work(pod.spec["volumes"].children.size() * cost::match, mount.span);
    const Path relative_path = file.lexically_relative(mount["mountPath"].text);
    const ConfigValue& map = pod.spec["volumes"].find_named_item(mount["name"].text)["configMap"];
    if (relative_path.empty() || *relative_path.begin() == ".." || !map.is_map()) continue;
    std::string key = relative_path == "." ? std::string(mount["subPath"].text) : relative_path.string();
    const std::span<const ConfigValue> items = map["items"].get_items();
    const auto renamed = std::ranges::find(items, key, [](const ConfigValue& item) { return item["path"].text; });
    if (renamed != items.end()) key = (*renamed)["key"].text;
    return manifests.read_config_map_entry(map["name"], key, document);
  }
  return std::nullopt;
}

// These runners only start a virtual machine, in which the job then runs.
bool starts_virtual_machine(const RunnerPod& pod) {
  const auto is_machine_flag = [](const ConfigValue& argument) {
    const std::string_view flag = argument.text.substr(0, argument.text.find('='));
    return flag == "--shape" || flag == "--instance-type" || flag == "--machine-type";
  };
  return std::ranges::any_of(pod.runner["args"].get_items(), is_machine_flag) ||
         !get_env_value(pod, "KUBEVIRT_VM_TEMPLATE").is_absent();
}

void set_resources(const ConfigValue& resources, ImportedPool& pool, Context& context) {
  set_cpus(get_request(resources, "cpu"), pool, context);
  set_memory(get_request(resources, "memory"), pool, context);
  const OptionalField<Fraction> disk_bytes = read_quantity(get_request(resources, disk_resource), context);
  if (disk_bytes && disk_bytes->value >= bytes_per_mib)
    pool.disk = {Memory{disk_bytes->value.floor() / bytes_per_mib}, disk_bytes->location};
  set_devices(resources, pool, context);
}

// Sets what the pod of `spec` requests beyond the resources of `pool`, which must be set. `main` runs the job.
void set_sidecar_requests(const ConfigValue& spec, const ConfigValue& main, std::string_view mode, ImportedPool& pool,
                          Context& context) {
  PodRequests requests = sum_pod_requests(spec, main, mode, context);
  report_uncounted_requests(requests.unknown_others, Severity::Note, context);
  // The job's devices may be those of the Docker container.
  for (const auto& [device, location] : pool.devices) requests.main[device.name].value = device.count;
  if (pool.gpu_resource) requests.main[pool.gpu_resource->value].value = pool.gpus->value;
  for (const auto& [resource, total] : requests.total) {
    const Fraction amount = total.value - get_amount(requests.main, resource);
    if (amount <= 0) continue;
    if (resource == "cpu") pool.sidecar_cpus = {Fraction((amount * millicores).ceil(), millicores), total.location};
    if (resource == "memory") pool.sidecar_memory = {Memory{(amount / bytes_per_mib).ceil()}, total.location};
    if (is_device(resource)) pool.sidecar_devices.push_back({{resource, amount.ceil()}, total.location});
  }
}

// A container that requests no whole GPU may still have access to one, so its GPU count is unknown, not 0.
void record_uncounted_gpus(const ConfigValue& container, ImportedPool& pool) {
  if (pool.gpus) return;
  const auto record_unknown_gpus = [&](Span span, std::string_view reason) {
    record_if_unknown(ConfigValue::make_unknown(span, reason), "gpus", pool);
  };
  record_if_unknown(container.get_at_path("resources.limits"), "gpus", pool);
  for (const auto& [device, location] : pool.devices) {
    const std::string name = fold_case(device.name);
    if (std::ranges::any_of(accelerator_words, [&](std::string_view word) { return name.contains(word); }))
      record_unknown_gpus(location.span, "this device may be a GPU, or a part of one");
  }
  if (const ConfigValue& claims = container.get_at_path("resources.claims"); !claims.get_items().empty())
    record_unknown_gpus(claims.span, "a resource claim may give it some");
  const ConfigValue& visible = container["env"].find_named_item("NVIDIA_VISIBLE_DEVICES")["value"];
  if (visible.has_text() && !visible.is_unset() && visible.text != "none" && visible.text != "void")
    record_unknown_gpus(visible.span, "this variable shows it GPUs that it does not request");
}

// Records the job's CPUs, memory and GPUs as unknown, because the runner's own requests do not apply to the job.
void record_unknown_resources(const RunnerPod& pod, std::string_view reason, ImportedPool& pool) {
  for (const auto& [resource, field] : {std::pair("cpu", "cpus"), std::pair("memory", "memory")}) {
    const ConfigValue& request = get_request(pod.runner["resources"], resource);
    if (!request.is_unset()) record_if_unknown(ConfigValue::make_unknown(request.span, reason), field, pool);
  }
  for (const ConfigValue& limit : pod.runner.get_at_path("resources.limits").get_entries()) {
    if (is_gpu_resource(limit.key)) record_if_unknown(ConfigValue::make_unknown(limit.span, reason), "gpus", pool);
  }
}

}  // namespace

void check_resources(const ConfigValue& resources, Context& context) {
  report_misspelled_keys(resources, resources_keys, kubernetes, context);
  for (const ConfigValue* part : {&resources, &resources["requests"], &resources["limits"]}) {
    if (part->is_scalar() || part->is_list()) report_invalid_value(*part, "a mapping", context);
    if (part != &resources) report_misspelled_keys(*part, resource_names, kubernetes, context);
  }
  for (const ConfigValue& limit : resources["limits"].get_entries()) read_quantity(limit, context);
  const std::span<const ConfigValue> requests = resources["requests"].get_entries();
  context.budget.consume_work(requests.size() * resources["limits"].children.size() * cost::match, resources.span);
  for (const ConfigValue& request : requests) {
    const OptionalField<Fraction> requested = read_quantity(request, context);
    const OptionalField<Fraction> limit = read_quantity(resources["limits"][request.key], context);
    if (requested && is_device(request.key) && resources["limits"][request.key].is_unset()) {
      context.diagnostics
          .add_diagnostic(
              Code::BadValue, request.span, request.key,
              fmt::format("Kubernetes refuses this request for {}, which has no limit", quote_code(request.key)))
          .set_help("state the same number in `limits`");
    }
    if (!requested || !limit || requested->value == limit->value) continue;
    if (requested->value < limit->value && !is_device(request.key)) continue;
    context.diagnostics
        .add_diagnostic(
            Code::BadValue, request.span, request.key,
            fmt::format("Kubernetes refuses this request for {}, which {} its limit", quote_code(request.key),
                        is_device(request.key) ? "is not the same as" : "is above"))
        .add_note("the limit is here", limit->location.span)
        .set_help("correct one of them");
  }
}

void set_pod_hardware(const RunnerPod& pod, const ManifestDocument& document, Manifests& manifests,
                      ImportedPool& pool) {
  Context& context = manifests.context;
  // A job in a virtual machine has all of that machine, so the rules for pods do not apply.
  pool.kubernetes = !starts_virtual_machine(pod);
  report_misspelled_keys(pod.spec, pod_keys, kubernetes, context);
  report_misspelled_keys(pod.runner, container_keys, kubernetes, context);
  check_resources(pod.runner["resources"], context);
  if (!pool.kubernetes) return record_unknown_resources(pod, "the runner only starts a virtual machine", pool);

  set_platform(pod.spec, pool, context.budget);
  const std::span<const ConfigValue> command = pod.runner["command"].get_items();
  if (!pool.os && !command.empty() && (command[0].text.ends_with(".cmd") || command[0].text.ends_with(".exe"))) {
    pool.os = {Os::Windows, command[0].span};
  }

  const ConfigValue& hook_template = get_env_value(pod, "ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE");
  const bool needs_container =
      !equals_ignoring_case(get_env_value(pod, "ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER").text, "false");
  const bool has_hooks = get_env_value(pod, "ACTIONS_RUNNER_CONTAINER_HOOKS").text.contains("k8s");
  const bool in_own_pod =
      pod.mode.text.starts_with("kubernetes") || !hook_template.is_unset() || (has_hooks && needs_container);
  if (!in_own_pod && pod.mode.is_unknown())
    return record_unknown_resources(pod, "the container mode is not known", pool);
  if (!in_own_pod) {
    set_resources(pod.runner["resources"], pool, context);
    // The devices of the Docker container are available to the job's containers.
    if (!pool.gpus && pool.devices.empty()) set_devices(pod.docker, pool, context);
    set_sidecar_requests(pod.spec, pod.runner, pod.mode.text, pool, context);
    set_node_hardware(pod.spec, pool, context);
    return record_uncounted_gpus(pod.runner, pool);
  }

  // Where a job need not have a container, it may run in either pod.
  const std::optional<ConfigValue> job_pod = needs_container && hook_template.is_scalar()
                                                 ? find_job_pod_template(pod, hook_template.text, document, manifests)
                                                 : std::nullopt;
  const ConfigValue& spec = job_pod ? (*job_pod)["spec"] : ConfigValue::get_absent();
  // Under Flux, the name is written with its `$` doubled.
  const ConfigValue& containers = spec["containers"];
  const ConfigValue& job = containers.find_named_item("$job").is_map() ? containers.find_named_item("$job")
                                                                       : containers.find_named_item("$$job");
  if (!job_pod && hook_template.has_text()) {
    const ConfigValue size = ConfigValue::make_unknown(
        hook_template.span, needs_container ? "this hook template is not among the files"
                                            : "only a job with a container gets this hook template");
    for (const std::string_view field : {"cpus", "memory", "gpus"}) record_if_unknown(size, field, pool);
  }
  if (!job["resources"].is_map()) return record_unknown_resources(pod, "a job runs in a pod of its own", pool);
  check_resources(job["resources"], context);
  set_resources(job["resources"], pool, context);
  set_sidecar_requests(spec, job, "", pool, context);
  set_platform(spec, pool, context.budget);
  set_node_hardware(spec, pool, context);
  record_uncounted_gpus(job, pool);
}

}  // namespace fleetc::arc
