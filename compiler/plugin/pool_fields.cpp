#include "compiler/plugin/pool_fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/plugin/schema.h"

namespace fleetc {
namespace {

std::string format_field_value(const std::string& text) { return text; }
std::string format_field_value(Count count) { return format_with_separators(count); }
template <class Quantity>
std::string format_field_value(Quantity quantity) {
  return std::string(to_string(quantity));
}

}  // namespace

std::vector<PoolField> get_pool_fields(const ImportedPool& pool) {
  std::vector<PoolField> fields = {{"labels", pool.labels, PoolField::Form::List}};
  const auto add_field = [&](std::string_view name, const auto& field_value) {
    if (field_value) fields.push_back({name, {{format_field_value(field_value->value), field_value->location}}});
  };
  add_field("start-label", pool.start_label);
  add_field("group", pool.group);
  // An enterprise's runners may serve any repository.
  if (pool.serves && !pool.serves->value.starts_with("enterprises/")) {
    const auto& [scope, location] = *pool.serves;
    fields.push_back({"repositories", {{scope.find('/') == std::string::npos ? scope + "/*" : scope, location}}});
  }
  add_field("min", pool.min);
  add_field("max", pool.max);
  if (!pool.machines.empty()) {
    fields.push_back(
        {"machine", pool.machines, pool.machines.size() > 1 ? PoolField::Form::List : PoolField::Form::Single});
  }
  add_field("market", pool.market);
  add_field("slice", pool.slice);
  const auto add_cpus = [&](std::string_view name, const OptionalField<Fraction>& cpus) {
    if (cpus) fields.push_back({name, {{fmt::to_string(cpus->value.to_double()), cpus->location}}});
  };
  const auto add_devices = [&](std::string_view name, const std::vector<Located<Device>>& devices) {
    if (!devices.empty()) fields.push_back({name, {}, PoolField::Form::Pairs});
    for (const auto& [device, location] : devices) {
      fields.back().items.insert(fields.back().items.end(),
                                 {{device.name, location}, {format_field_value(device.count), location}});
    }
  };
  add_cpus("cpus", pool.cpus);
  add_field("memory", pool.memory);
  add_field("disk", pool.disk);
  add_field("gpus", pool.gpus);
  add_field("gpu-resource", pool.gpu_resource);
  add_field("accelerator", pool.accelerator);
  add_devices("devices", pool.devices);
  add_cpus("sidecar-cpus", pool.sidecar_cpus);
  add_field("sidecar-memory", pool.sidecar_memory);
  add_devices("sidecar-devices", pool.sidecar_devices);
  add_field("os", pool.os);
  add_field("arch", pool.arch);
  if (!pool.default_labels) fields.push_back({"default-labels", {{"false", pool.name.location}}});
  if (pool.kubernetes) fields.push_back({"kubernetes", {{"true", pool.name.location}}});
  add_field("containers", pool.containers);
  PoolField unknown{"unknown", {}, PoolField::Form::List};
  for (const std::string_view field : unknowable_pool_fields) {
    const auto found = std::ranges::find(pool.unknown, field, &UnknownField::field);
    if (found != pool.unknown.end()) unknown.items.push_back({std::string(field), found->location});
  }
  if (!unknown.items.empty()) fields.push_back(std::move(unknown));
  return fields;
}

}  // namespace fleetc
