#include "emitters/torchx/writer.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "compiler/output/quoting.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Python reads an encoding from a comment in the first two lines, so the header, which contains a path, comes later.
// TorchX releases after 0.7.0 read the tags. They are assigned after construction, as 0.7.0 has no `tags` argument.
constexpr std::string_view module_preamble = R"("""Named resources for TorchX."""

# {}

from torchx.specs.api import Resource

_NAME = "torchx/named_resources.name"
_IS_FRACTIONAL = "torchx/named_resources.is_fractional"
)";

// Lets releases after 0.7.0 find the module under torchx_plugins/named_resources.
constexpr std::string_view plugin_registration = R"(
try:
    from torchx.plugins import PluginType, register
except ImportError:
    pass
else:
    for _key in NAMED_RESOURCES:
        register(PluginType.NAMED_RESOURCE, name=_key)(NAMED_RESOURCES[_key])
)";

// Uses the quotes that black and ruff select: single quotes only if that needs fewer escapes.
std::string make_python_literal(std::string_view text) {
  if (std::ranges::count(text, '"') <= std::ranges::count(text, '\'')) return quote_string(text);
  std::string literal = "'";
  for (const std::string_view part : split_text(text, '"')) {
    for (const char c : escape_string(part)) literal.append(c == '\'' ? "\\" : "").push_back(c);
    literal.push_back('"');
  }
  literal.back() = '\'';
  return literal;
}

// Each collection has one element per line and a trailing comma, which black and ruff preserve at any line length.
void append_function(const ResourceTable::Resource& resource, std::string_view name_literal, std::string& module) {
  const auto out = std::back_inserter(module);
  fmt::format_to(out, FMT_COMPILE("\n\ndef {}() -> Resource:\n"), resource.function);
  if (const std::string_view comment = trim_whitespace(resource.description); !comment.empty())
    module.append("    # ").append(escape_unprintable(comment)).append("\n");
  fmt::format_to(out, FMT_COMPILE("    resource = Resource(\n        cpu={},\n        gpu={},\n        memMB={},\n"),
                 resource.cpus, resource.gpus, resource.memory.mib);
  if (!resource.instance_type.empty()) {
    module.append("        capabilities={\n            \"node.kubernetes.io/instance-type\": ")
        .append(make_python_literal(resource.instance_type))
        .append(",\n        },\n");
  }
  if (!resource.devices.empty()) {
    module.append("        devices={\n");
    for (const Device& device : resource.devices)
      fmt::format_to(out, FMT_COMPILE("            {}: {},\n"), make_python_literal(device.name), device.count);
    module.append("        },\n");
  }
  module.append("    )\n    resource.tags = {\n        _NAME: ")
      .append(name_literal)
      .append(",\n        _IS_FRACTIONAL: ")
      .append(resource.is_fractional ? "True" : "False")
      .append(",\n    }\n    return resource\n");
}

}  // namespace

std::string write_torchx_module(const ResourceTable& table, std::string_view header, Budget& budget) {
  std::string module = fmt::format(module_preamble, header);
  constexpr std::size_t typical_function_bytes = 512;
  module.reserve(module.size() + plugin_registration.size() + table.resources.size() * typical_function_bytes);
  std::string dictionary;
  for (const ResourceTable::Resource& resource : table.resources) {
    const std::string name = make_python_literal(resource.name);
    const std::size_t previous_size = module.size();
    append_function(resource, name, module);
    budget.consume_bytes(module.size() - previous_size);
    dictionary.append("    ").append(name).append(": ").append(resource.function).append(",\n");
  }
  module.append("\n\nNAMED_RESOURCES = {").append(dictionary.empty() ? "" : "\n").append(dictionary).append("}\n");
  return std::move(module.append(plugin_registration));
}

std::string write_entry_points(const ResourceTable& table, std::string_view module_name) {
  std::string text = "[torchx.named_resources]\n";
  for (const ResourceTable::Resource& resource : table.resources) {
    text.append(resource.name).append(" = ").append(module_name).append(":").append(resource.function).append("\n");
  }
  return text;
}

std::string write_dist_metadata(std::string_view module_name) {
  return fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: 0\n", module_name);
}

std::string make_python_name(std::string_view resource) {
  constexpr std::size_t max_name_length = 54;  // The `def` line then fits 79 columns.
  std::string name(resource.substr(0, max_name_length));
  std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return name;
}

}  // namespace fleetc
