// The named runners of a fleet, and the Slurm-style hostlists that name them. Ids follow declaration order. Names are
// kept as runs of consecutive numbers, so that work grows with the runs and not with the nodes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fleetc/diagnostics.h"
#include "fleetc/hostlist.h"
#include "fleetc/quantities.h"

namespace fleetc {

class NameIndex;
struct Node;
using NodeId = Id<Node>;
using NodeRange = IdRange<Node>;
// Sorted ranges that are neither overlapping nor adjacent.
using NodeSet = std::vector<NodeRange>;

NodeSet normalize_ranges(std::vector<NodeRange> ranges);
Count count_nodes(std::span<const NodeRange> ranges);
// The text before the first `_`.
std::string_view get_base_name(std::string_view node);

// Returns `names` as truncated hostlists for messages: "`gpu_[0-3]` and `cpu_7`".
std::string describe(const Hostlist& names);

class NodeTable {
 public:
  struct Run {
    NameRun names;
    NodeId first;
    SourceLocation location;  // The hostlist that declares it.
    std::uint32_t stem = 0;   // The same for all runs that share a prefix and a suffix.

    NodeRange get_ids() const { return {first, {first.index + names.count}}; }
  };

  // Names that two runs both declare.
  struct Conflict {
    NameRun names;
    const Run* earlier;
    const Run* later;
  };

  struct LookupResult {
    std::vector<NodeRange> nodes;
    Hostlist missing;
  };

  // Throws LimitExceeded if the node count would exceed `limits::nodes`.
  void add_run(NameRun names, const SourceLocation& location);
  // Call after the last `add_run` and before any lookup by name.
  std::vector<Conflict> build_index();

  std::uint32_t size() const { return size_; }
  std::span<const Run> get_runs() const { return runs_; }
  const Run& get_run(NodeId node) const;
  std::string get_name(NodeId node) const;
  Hostlist get_hostlist(std::span<const NodeRange> ranges) const;
  std::string describe_nodes(std::span<const NodeRange> ranges) const;

  void find_nodes(const NameRun& names, LookupResult& found) const;
  std::optional<NodeId> find_node(std::string_view name) const;
  std::optional<NodeId> find_ignoring_case(std::string_view name) const;
  // Returns a node whose name differs from `name` only in leading zeros.
  std::optional<NodeId> find_other_padding(std::string_view name) const;
  // Returns a likely correction of `name`: the same number with different padding, or with a similar prefix. `prefixes`
  // is a cache that the caller owns, initially empty.
  std::optional<std::string> suggest_node(std::string_view name, std::optional<NameIndex>& prefixes) const;

 private:
  struct Stem {
    std::uint32_t id;
    std::uint32_t first_run;
  };

  std::span<const Stem> find_stems(const NameRun& names) const;
  void find_in_stem(std::uint32_t stem, const NameRun& names, LookupResult& found) const;

  std::vector<Run> runs_;
  std::vector<std::uint32_t> by_name_;
  std::unordered_map<std::string, std::vector<Stem>> stems_;  // By prefix and suffix in lower case.

  std::uint32_t stem_count_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace fleetc
