// Finds generated files that no emit writes any more. Nothing records where an emit once wrote, so they are searched
// for, and each format says which of its own would still take effect.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "fleetc/outputs.h"

namespace fleetc {

class OrphanedOutputs {
 public:
  OrphanedOutputs(std::span<const Output> outputs, Compilation& compilation);

  const std::vector<Emit>& get_emits() const { return compilation_.build_config.emits; }
  // Returns whether the fleet writes or reads `path`.
  bool is_in_use(const Path& path) const { return in_use_.contains(path.native()); }
  // Returns `nullopt` if `file` is not a readable regular file.
  std::optional<std::string> read_file(const Path& file) const;
  // Returns whether the header of `file` names this fleet, which excludes other fleets' outputs and `--out` copies.
  bool is_generated(const Path& file) const;
  // `effect` follows "no emit writes `a` any more, but".
  void report_orphan(const Path& path, std::string_view effect, std::string help);

 private:
  Compilation& compilation_;
  std::unordered_set<std::string> in_use_;
};

}  // namespace fleetc
