#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/crc.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "compiler/model/pods.h"
#include "emitters/arc/emit_plan.h"
#include "importers/arc/node_labels.h"
#include "importers/common/kubernetes.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

std::string format_amount(std::string_view resource, Fraction amount) {
  if (resource == "memory") return format_quantity(Memory{(amount * Fraction(1, bytes_per_mib)).ceil()});
  return amount.is_integer() ? to_string(amount) : fmt::format("{}m", (amount * millicores).ceil());
}

class BaseMerger {
 public:
  BaseMerger(const BaseValues& base, const Pool& pool, ScaleSetValues& values, Context& context)
      : base_(base), pool_(pool), values_(values), context_(context) {}

  // The generated `scaleSetLabels` replace those of the base, and the checks use only the labels in the fleet.
  void check_labels() {
    std::set<std::string> labels = {fold_case(values_.name)};
    for (const std::string& label : values_.labels) labels.insert(fold_case(label));
    for (const ConfigValue& label : base_.root["scaleSetLabels"].get_items()) {
      if (!labels.contains(fold_case(label.text)))
        report_conflict(label.span, "does not have this label", "add it to the pool's `labels`, or remove it here");
    }
  }

  void check_runner_gpus() {
    for (const auto& [resource, request] : base_.requests.main) {
      if (!is_gpu_resource(resource) || request.value == 0 || find_request(resource) != nullptr) continue;
      report_conflict(request.location, fmt::format("has no {} for the runner to request", quote_code(resource)),
                      "state the pool's `gpus` and `accelerator`, or remove the request here");
    }
  }

  // Kubernetes rejects a request above its limit, and the pool determines the request.
  void raise_limits() {
    for (const std::string_view resource : std::to_array<std::string_view>({"cpu", "memory", disk_resource})) {
      const std::string* request = find_request(resource);
      if (request == nullptr || !base_.requests.limits.contains(resource)) continue;
      if (get_amount(base_.requests.limits, resource) < parse_quantity(*request).value_or(0))
        values_.limits.emplace_back(resource, *request);
    }
  }

  // The base's `nodeSelector` and affinity apply in addition to the pool's rules.
  void merge_node_rules() {
    if (values_.node_rules.empty()) return;
    const ConfigValue& terms = base_.get_pod_spec().get_at_path(node_terms_path);
    if (!terms.is_unset() && (!terms.is_list() || !std::ranges::all_of(terms.children, &ConfigValue::is_map)))
      return report_conflict(terms.span, "needs a node affinity, which cannot be added to this one",
                             "write the terms as a list of mappings");
    values_.base_node_terms = terms.get_items();
    for (const auto& [key, operation, listed] : values_.node_rules) {
      context_.budget.consume_work(listed.size() * terms.compute_copy_cost(), pool_.location.span);
      const std::vector<const ConfigValue*> allowed = find_label_values(base_.get_pod_spec(), key, context_.budget);
      const auto is_listed = [&](const ConfigValue* value) { return std::ranges::contains(listed, value->text); };
      if (allowed.empty()) continue;
      const bool is_inclusion = operation == "In";
      if (is_inclusion ? std::cmp_equal(std::ranges::count_if(allowed, is_listed), listed.size())
                       : !std::ranges::all_of(allowed, is_listed))
        continue;
      report_conflict(
          allowed.front()->span,
          is_inclusion ? "has a `machine` that this rule excludes" : "has a `market` that this rule excludes",
          "remove the rule here, or change the pool");
    }
  }

  void check_pod_size(const Fleet& fleet, const Machine& machine, Fraction slice) {
    const auto check_total = [&](std::string_view resource, Fraction total, const SourceLocation& location) {
      std::optional<Fraction> capacity = find_allocatable(fleet, machine, resource);
      if (capacity && resource == "memory") capacity = *capacity * bytes_per_mib;
      if (!capacity || total <= *capacity * slice) return true;
      report_conflict(
          location,
          fmt::format("has {} of {} for each pod, but with this container a pod requests {}",
                      format_amount(resource, *capacity * slice), quote_code(resource), format_amount(resource, total)),
          "lower the requests, or give the pool a larger `slice` or `machine`");
      return false;
    };
    for (const auto& [resource, sidecars] : base_.requests.sidecars) {
      const std::string* request = find_request(resource);
      const Fraction runner =
          request != nullptr ? parse_quantity(*request).value_or(0) : get_amount(base_.requests.main, resource);
      if (check_total(resource, runner + sidecars.value, sidecars.location) && request != nullptr && runner <= 0) {
        report_conflict(sidecars.location,
                        fmt::format("has no {} left for the runner beside the sidecars", quote_code(resource)),
                        "lower the requests, or give the pool a larger `slice` or `machine`");
      }
    }
    for (const auto& [resource, request] : base_.requests.init) check_total(resource, request.value, request.location);
    for (const auto& [resource, request] : base_.requests.main) {
      if (find_request(resource) == nullptr && !is_gpu_resource(resource) &&
          !base_.requests.sidecars.contains(resource))
        check_total(resource, request.value, request.location);
    }
  }

 private:
  const std::string* find_request(std::string_view resource) const {
    const auto found = std::ranges::find(values_.requests, resource, &ScaleSetValues::Pairs::value_type::first);
    return found == values_.requests.end() ? nullptr : &found->second;
  }

  void report_conflict(const SourceLocation& location, std::string_view predicate, std::string help) {
    context_.diagnostics
        .add_diagnostic(Code::PoolUnwritable, location, pool_.name,
                        fmt::format("pool {} {}", quote_code(pool_.name), predicate))
        .add_note("the pool is declared here", pool_.location.span)
        .set_help(std::move(help));
  }

  const BaseValues& base_;
  const Pool& pool_;
  ScaleSetValues& values_;
  Context& context_;
};

// The result does not depend on the order of keys or on optional quotes.
std::uint32_t compute_checksum(const ConfigValue& node) {
  std::vector<std::uint32_t> child_checksums = transform_to_vector(node.children, compute_checksum);
  if (node.is_map()) std::ranges::sort(child_checksums);
  const std::string text = fmt::format("{} {} {} {}", node.key, node.get_number() || node.get_bool(), node.text,
                                       fmt::join(child_checksums, " "));
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return checksum.checksum();
}

}  // namespace

void merge_base(const BaseValues& base, const Fleet& fleet, const Pool& pool, ScaleSetValues& values,
                Context& context) {
  context.budget.consume_work(base.root.compute_copy_cost(), pool.location.span);
  values.base_containers = &base.get_containers();
  BaseMerger merger(base, pool, values, context);
  merger.check_labels();
  if (pool.slots) return;
  merger.check_runner_gpus();
  merger.raise_limits();
  merger.merge_node_rules();
  for (const Pool& variant : pool.get_variants()) {
    if (variant.machine) merger.check_pod_size(fleet, fleet.machines[variant.machine->value], variant.slice.value);
  }
}

void summarize_base(const BaseValues& base, EmitSummary& summary) {
  for (const ConfigValue& container : base.get_containers().get_items()) {
    for (const ConfigValue& setting : container.get_entries()) {
      if (setting.key == "name") continue;
      summary.declarations.push_back(
          {fmt::format("{} of container {} in {}", setting.key, container["name"].text, base.display_path),
           fmt::format("checksum {:08x}", compute_checksum(setting))});
    }
  }
}

}  // namespace fleetc::arc
