// InferenceMAX's own rules for labels and for the runner map.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "fleetc/quantities.h"

namespace fleetc {

// A label with this prefix names a cluster of identical machines.
inline constexpr std::string_view cluster_prefix = "cluster:";

inline bool is_cluster_label(std::string_view label) { return label.starts_with(cluster_prefix); }

// The top-level keys of a map that is not flat.
inline constexpr std::string_view labels_key = "labels";
inline constexpr std::string_view hardware_key = "hardware";
inline constexpr std::string_view clusters_key = "clusters";

// The two values of a hardware entry.
inline constexpr std::string_view memory_key = "available-cpu-dram-mib";
inline constexpr std::string_view gpus_key = "gpus-per-node";

// A cluster record has those two keys and this one.
inline constexpr std::string_view arch_key = "arch";

// The value of `arch_key`. Empty for an architecture that InferenceMAX does not support.
inline std::string_view format_cluster_arch(Arch arch) {
  if (arch == Arch::X64) return "x86_64";
  return arch == Arch::Arm64 ? "aarch64" : "";
}

// The top level of a map has the sections `labels` and `hardware`, only labels, or `labels` and `clusters`.
enum class MapLayout : std::uint8_t { Labels, Flat, Clusters };
inline constexpr std::array<std::string_view, 3> map_layout_names = {"labels", "flat", "clusters"};

inline std::string_view get_layout_name(MapLayout layout) { return map_layout_names.at(std::to_underlying(layout)); }

}  // namespace fleetc
