// The content of one scale set's Helm values.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/plugin/format.h"
#include "compiler/plugin/output_content.h"
#include "fleetc/build_config.h"
#include "fleetc/context.h"
#include "fleetc/fleet.h"
#include "importers/arc/base_values.h"

namespace fleetc::arc {

// The fields of an `emit arc`.
struct EmitFields {
  OptionalField<std::string> image;
  std::vector<std::string> command;
  std::unique_ptr<const BaseValues> base;  // Null without a valid `base`.
};

struct ScaleSetValues {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  // One of the `matchExpressions` of a node affinity.
  struct NodeRule {
    std::string_view key;
    std::string_view operation;
    std::vector<std::string> values;
  };

  std::string name;
  std::string description;
  std::vector<std::string> labels;  // Besides the name.
  std::optional<std::string> group;
  std::optional<Count> min;
  std::optional<Count> max;
  const ConfigValue* base_containers = nullptr;
  std::string image;  // If empty, that of the base applies. The same holds for `command`.
  std::vector<std::string> command;
  Pairs requests;
  Pairs limits;
  Pairs node_selector;
  std::vector<NodeRule> node_rules;
  std::span<const ConfigValue> base_node_terms;  // Each gets all `node_rules`.
};

// A pod that requests its entire share fits on no node, because Kubernetes reserves some resources. This reduces the
// hardware of `pool` to the requests of its pods, so that every check uses them. The sidecar requests of `base`, which
// may be null, are subtracted from the share first.
void reduce_to_requests(const Fleet& fleet, Pool& pool, const BaseValues* base);

// Reports `pool-unwritable` for values that the chart or Kubernetes rejects, and for labels that the set would lack.
ScaleSetValues plan_values(const Fleet& fleet, const Pool& pool, const Emit& emit, const EmitFields& fields,
                           Context& context);

// Reconciles the values of one pool with the base of its emit.

// Adds the containers and the node affinity of `base` to `values`. Reports `pool-unwritable` if the resulting pod does
// not fit the pool's share of its machine, or if `base` contradicts the pool's labels, GPUs, machines or market.
void merge_base(const BaseValues& base, const Fleet& fleet, const Pool& pool, ScaleSetValues& values, Context& context);

// Adds a line for each setting of a container of `base`. The line has a checksum, so that `diff` prints no value.
void summarize_base(const BaseValues& base, EmitSummary& summary);

// The text of one scale set's values.
std::string write_values(const ScaleSetValues& values, std::string_view header);

// Parses a values file into the layout-independent content that `check` and `build` compare.
// Returns nothing after it reports a syntax error to `context`.
std::optional<OutputContent> read_values_content(FileId file, Context& context);

}  // namespace fleetc::arc
