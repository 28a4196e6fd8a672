// The text of a TorchX module, and of the dist-info files that register its resources.
#pragma once

#include <string>
#include <string_view>

#include "compiler/plugin/output_content.h"
#include "emitters/torchx/resource_table.h"

namespace fleetc {

inline constexpr std::string_view dist_info_suffix = "-0.dist-info";

std::string write_torchx_module(const ResourceTable& table, std::string_view header, Budget& budget);
std::string write_entry_points(const ResourceTable& table, std::string_view module_name);
std::string write_dist_metadata(std::string_view module_name);

// Python identifiers allow fewer characters than resource names, so `a.b` and `a-b` both become `a_b`. A long name is
// truncated, because formatters disagree on how to wrap a `def` line.
std::string make_python_name(std::string_view resource);

// The entries and comments of a TorchX module and of its dist-info files, independent of their formatting.
OutputContent read_module_content(std::string_view source);
OutputContent read_dist_info_content(std::string_view text);

}  // namespace fleetc
