// The results of `diff`, `uses`, `replay`, `show` and `machines`, as documents and as JSON.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "compiler/analysis/diff/diff.h"
#include "compiler/analysis/replay/sizing.h"
#include "compiler/analysis/uses/uses.h"
#include "report/document.h"
#include "report/history_formatting.h"

namespace fleetc {

struct ReplayedWaits {
  std::string source;  // Which jobs were replayed, and which were left out.
  std::vector<WaitChange> changes;
};

struct DiffReport {
  const Compilation& before;
  const Compilation& after;
  FleetDiff diff;
  bool fleet_is_new = false;  // `before` is an empty placeholder fleet.
  bool verbose = false;       // Notes are listed too, and no list is truncated or grouped.
  Path base;                  // Paths are shown relative to it.
  // These need both sides to compile, and the waits need a history too.
  std::optional<std::pair<FleetCost, FleetCost>> costs;
  std::optional<ReplayedWaits> waits;
};

struct UsesReport {
  const Compilation& compilation;
  std::variant<LabelUses, std::vector<PoolUses>> uses;
  const History* history = nullptr;
  Path base;  // Paths are shown relative to it.
};

struct ReplayReport {
  const History& history;
  const Fleet& fleet;
  Replay replay;
  std::optional<Sizing> sizing;
};

Document build_document(const DiffReport& report);
Document build_document(const UsesReport& report);
Document build_document(const ReplayReport& report);
std::string render_json(const DiffReport& report);
std::string render_json(const UsesReport& report);
std::string render_json(const ReplayReport& report);

// Pools, labels, drains, quotas and cost.
Document build_inventory_document(const Capacity& capacity);
// The pools that can serve `demand`, and why the near misses cannot.
Document build_route_document(Router& router, const Demand& demand);
// `machines` are elements of `library.machines`.
Document build_machines_document(const Fleet& library, std::span<const Machine* const> machines);

// What `check` covered, for its last line. `history` may be null.
std::string format_check_summary(const Compilation& compilation, const History* history);

}  // namespace fleetc
