// The resolved fleet: plain data that owns its text. Unknown facts are empty optionals, never zeros.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "fleetc/diagnostics.h"
#include "fleetc/id.h"
#include "fleetc/nodes.h"
#include "fleetc/project.h"
#include "fleetc/quantities.h"

namespace fleetc {

using AcceleratorId = Id<struct Accelerator>;
using MachineId = Id<struct Machine>;
using SiteId = Id<struct Site>;
using PoolId = Id<struct Pool>;
using LabelId = Id<struct Label>;
using ClassId = Id<struct RunnerClass>;
using DrainId = Id<struct Drain>;
using QuotaId = Id<struct Quota>;
using JobId = Id<struct Job>;

// A field that may be absent, with its source location.
template <class T>
using OptionalField = std::optional<Located<T>>;

template <class T>
std::optional<T> get_optional_value(const OptionalField<T>& field) {
  return field ? std::optional<T>(field->value) : std::nullopt;
}

// The members of every declaration. `location` is that of its name.
struct Declared {
  std::string name;
  SourceLocation location;
  std::string description;
};

template <class Declarations>
std::vector<std::string_view> collect_names(const Declarations& declarations) {
  std::vector<std::string_view> names;
  for (const Declared& declared : declarations) names.push_back(declared.name);
  return names;
}

struct Accelerator : Declared {
  std::string vendor;  // This, `target` and `device` are empty where unknown.
  std::optional<GpuMemory> memory;
  std::string target;
  std::string device;
  bool from_library = false;
};

struct Device {
  std::string name;
  Count count = 0;

  bool operator==(const Device&) const = default;
};

struct Tag {
  std::string name;
  std::string value;

  bool operator==(const Tag&) const = default;
};

enum class Market : std::uint8_t { OnDemand, Spot, Reserved };
inline constexpr std::array<std::string_view, 3> market_names = {"on-demand", "spot", "reserved"};

std::string_view to_string(Market market);

// Whether a pool's jobs may, must or cannot have a `container`.
enum class ContainerSupport : std::uint8_t { Optional, Required, Unsupported };
inline constexpr std::array<std::string_view, 3> container_support_names = {"optional", "required", "unsupported"};

std::string_view to_string(ContainerSupport support);

// The resources that are available to a job.
struct Hardware {
  std::optional<Arch> arch;
  std::optional<Count> cpus;
  std::optional<Memory> memory;  // Usable memory, not nominal.
  std::optional<Fraction> gpus;
  std::optional<AcceleratorId> accelerator;
  std::vector<Device> devices;
  std::optional<Memory> disk = {};
};

struct Machine : Declared {
  Hardware hardware;
  std::optional<Memory> nominal_memory;
  std::string cloud;  // This and `instance_type` are empty where unknown.
  std::string instance_type;
  bool from_library = false;
  bool memory_is_estimate =
      false;  // `hardware.memory` is estimated from `nominal_memory`, as `usable-memory` is absent.
  OptionalField<Fraction> price = {};  // Per hour.
};

struct Site : Declared {
  std::string cloud;
  OptionalField<std::string> region = {};  // The cloud's name for it.
};

struct Pool : Declared {
  std::vector<Located<MachineId>> machines;  // Any of them may be launched. In written order, without duplicates.
  OptionalField<MachineId> machine;          // The first of `machines`.
  OptionalField<SiteId> site;
  OptionalField<std::string> group;
  std::optional<Os> os;
  std::optional<Arch> arch;              // Of the runner process; `hardware.arch` is that of the job's machine.
  std::vector<Located<LabelId>> labels;  // The labels of all its runners, sorted, without default and name labels.
  bool default_labels = true;
  bool name_labels = false;
  bool slots = false;
  bool kubernetes = false;
  OptionalField<ContainerSupport> containers;
  std::vector<std::string> repositories;  // `OWNER/NAME` patterns. Empty means all repositories.
  OptionalField<std::string> start_label;
  Located<Fraction> slice{1, {}};
  OptionalField<Fraction> declared_cpus;
  OptionalField<Memory> declared_memory;
  OptionalField<Count> declared_gpus;
  OptionalField<AcceleratorId> declared_accelerator;
  std::vector<Located<Device>> declared_devices;
  OptionalField<Memory> declared_disk;
  OptionalField<std::string> gpu_resource;  // The Kubernetes resource name by which a pod requests its GPUs.
  OptionalField<Fraction> sidecar_cpus;     // This and the next two: what a pod requests beyond the job's resources.
  OptionalField<Memory> sidecar_memory;
  OptionalField<std::vector<Device>> sidecar_devices;
  OptionalField<Market> market;
  OptionalField<Date> starts;  // `starts` and `expires` are the first and last day of its reservation.
  OptionalField<Date> expires;
  bool is_outside_reservation = false;  // On the date of the run. Outputs must not depend on it.
  std::vector<Tag> tags;
  OptionalField<NodeRange> nodes;  // Absent if the pool is autoscaled.
  OptionalField<Fraction> price;   // Per machine hour. Overrides the machine's price.
  // The fields whose values are unknown. If `labels` is set, the pool may have any additional label.
  struct Unknown {
    bool max = false;
    bool labels = false;
    bool group = false;
    bool repositories = false;
    bool cpus = false;
    bool memory = false;
    bool gpus = false;
  };
  Unknown unknown;
  OptionalField<Count> min;
  OptionalField<Count> max;
  OptionalField<Count> hosts;
  std::optional<DrainId> drain;  // Set if the whole pool is drained.
  Hardware hardware;             // Per runner after `slice`; per machine with `slots`. The minimum over `machines`.
  IdRange<RunnerClass> classes;
  // If it has several `machines`: a copy of the pool for each, with that `machine` and its `slice` and `hardware`. The
  // copies have no labels, classes or drain.
  std::vector<Pool> variants;

  // Returns `variants`, or the pool itself if it has at most one machine.
  std::span<const Pool> get_variants() const { return variants.empty() ? std::span(this, 1) : std::span(variants); }

  // Returns the node count (with drained nodes), `max`, or the capacity of `hosts`. Nothing if only quotas limit it.
  std::optional<Count> size() const;
};

// An equivalence class of one pool's runners. The cost of checks grows with the class count, not the node count.
struct RunnerClass {
  PoolId pool;
  NodeSet nodes;                // Empty in an autoscaled pool, which is a single class.
  std::vector<LabelId> labels;  // In addition to the pool's labels.
  std::optional<DrainId> drain;
  std::optional<Count> size;            // See Pool::size.
  bool is_outside_reservation = false;  // See Pool::is_outside_reservation.

  // Outputs use `is_configured`, which does not depend on the date. Checks use `is_in_service`.
  bool is_configured() const { return !drain && size != 0; }
  bool is_in_service() const { return is_configured() && !is_outside_reservation; }
};

// One spelling of a custom label. `location` is that of its `label` declaration, or else of its first use.
struct Label : Declared {
  bool declared = false;
  OptionalField<std::string> within;
  OptionalField<std::string> replaced_by;
  std::vector<ClassId> carriers;  // Sorted. Includes drained classes.
};

// `name` is a pattern in actionlint's glob syntax.
struct External : Declared {
  std::vector<std::string> parameters = {};  // Globs for the labels that may accompany it in `runs-on`.
  bool confirmed = true;                     // False if only the jobs that request it indicate that it exists.
};

class Provider;

struct Drain : Declared {
  std::string reason;
  std::optional<Date> until;
  std::optional<PoolId> pool;
  NodeSet nodes;
};

// A `node` declaration.
struct NodeNote : Declared {
  NodeSet nodes;
  std::string host;
  std::optional<Date> until;
};

struct Quota : Declared {
  // A pool that may be in the scope, as its value for the scope's `field` is unknown.
  struct PossiblePool {
    PoolId pool;
    std::string_view field;
  };

  std::vector<PoolId> pools;  // Those in its scope.
  std::vector<PossiblePool> possible_pools;
  std::set<std::pair<PoolId, MachineId>> excluded_machines;  // Fallback machines of those pools outside its scope.
  std::vector<std::string> clouds;                           // This and the next two are scopes, as written.
  std::vector<std::string> accelerators;
  std::vector<Market> markets;
  OptionalField<Count> cpus;
  OptionalField<Count> gpus;
  OptionalField<Count> hosts;
  bool overcommit = false;
};

struct ResourceRequirements {
  OptionalField<Count> cpus;
  OptionalField<Memory> memory;
  OptionalField<Fraction> gpus;
  OptionalField<GpuMemory> gpu_memory;
  OptionalField<std::vector<std::string>> accelerators;  // Patterns.
  OptionalField<Arch> arch;
  OptionalField<Count> hosts;
  OptionalField<Memory> disk = {};
  OptionalField<std::string> vendor = {};  // Of the accelerator.
  OptionalField<Os> os = {};
  OptionalField<std::vector<Device>> devices = {};

  bool has_any() const {
    return cpus || memory || gpus || gpu_memory || accelerators || arch || hosts || disk || vendor || os || devices;
  }
  bool requires_gpu() const { return (gpus && gpus->value > 0) || gpu_memory || accelerators || vendor; }
};

// The labels and resources that a declared job, a workflow job, a master config or `show --runs-on` requests.
struct Demand : Declared {
  std::vector<Located<std::string>> labels;
  OptionalField<std::string> group;
  ResourceRequirements requirements;
  std::string repository;          // `OWNER/NAME`, or empty if that is unknown.
  bool is_foreign = false;         // It comes from another repository than the fleet's own.
  bool force_name_labels = false;  // Treat each node's name as a label, regardless of `name-labels`.
};

enum class FailureDomain : std::uint8_t { Node, Pool, Site, Cloud, Spot };
inline constexpr std::array<std::string_view, 5> failure_domain_names = {"node", "pool", "site", "cloud", "spot"};

std::string_view to_string(FailureDomain domain);

struct Job : Demand {
  Located<Count> parallel{1, {}};
  std::vector<Located<FailureDomain>> survive;  // Each is tested alone.
  OptionalField<std::string> workflow;          // The workflow job that supplies its labels. If set, `labels` is empty.

  // Returns nullopt if the job takes `parallel` from `workflow`. An absent `parallel` has the location of the job.
  std::optional<Count> get_parallel() const {
    return workflow && parallel.location.span == location.span ? std::nullopt : std::optional(parallel.value);
  }
};

struct Peak : Declared {
  std::vector<JobId> jobs;
  std::vector<Located<FailureDomain>> survive;
};

// Labels that runners carry by the convention of an audited format, although no pool lists them.
struct ImpliedLabels {
  bool node_names = false;                   // Each node carries its own name.
  std::vector<std::string> on_some_runners;  // Patterns of labels whose carriers are unknown.
};

// All tables are in declaration order. Library machines and accelerators are included only if they are used.
struct Fleet {
  Table<Accelerator> accelerators;
  Table<Machine> machines;
  Table<Site> sites;
  Table<Pool> pools;
  NodeTable nodes;
  Table<RunnerClass> classes;
  Table<Label> labels;
  std::vector<External> externals;
  std::vector<External> external_groups;
  std::vector<std::shared_ptr<const Provider>> providers;
  Table<Drain> drains;
  std::vector<NodeNote> node_notes;
  Table<Quota> quotas;
  Table<Job> jobs;
  std::vector<Peak> peaks;
  ImpliedLabels implied_labels;

  // All nodes, as sorted ranges that each belong to one class.
  struct Segment {
    NodeRange nodes;
    ClassId runners;
  };
  std::vector<Segment> segments;

  const Segment& find_segment(NodeId node) const;
  ClassId get_class_id(NodeId node) const { return find_segment(node).runners; }
  // Splits `ranges` at the ends of segments, and calls `visit` with the class and the nodes of each part.
  void for_each_segment(std::span<const NodeRange> ranges, auto visit) const {
    for (NodeRange range : ranges) {
      while (!range.empty()) {
        const Segment& segment = find_segment(range.first);
        const NodeRange part{range.first, std::min(range.last, segment.nodes.last)};
        visit(segment.runners, part);
        range.first = part.last;
      }
    }
  }
  const Pool& get_pool(ClassId runners) const { return pools[classes[runners].pool]; }
  NodeSet collect_nodes(std::span<const ClassId> runners) const;
  // Returns text for messages: "pool `a`" if `runners` covers the whole pool, and hostlists otherwise.
  std::string describe_runners(std::span<const ClassId> runners) const;
};

// Returns text such as "16 CPUs, 61 GiB, 1 x l4", or an empty string if nothing is known.
std::string describe(const Fleet& fleet, const Hardware& hardware);
// Describes the runners of `pool`, with OS, architecture and machine: "linux x64, 1/8 of gcp.a4-highgpu-8g: 28 CPUs,
// ...".
std::string describe(const Fleet& fleet, const Pool& pool);
// Returns one runner's share of the machine of `pool`; see `Pool::hardware`.
Hardware compute_runner_hardware(const Fleet& fleet, const Pool& pool);
// Returns the cloud of the site of `pool`, or else the one cloud of all its machines. Empty if it is unknown.
std::string_view get_cloud(const Fleet& fleet, const Pool& pool);
// Returns the location where `pool` lists `label`, or else that of the label's declaration.
const SourceLocation& get_label_location(const Fleet& fleet, const Pool& pool, LabelId label);
// The default labels that a pool's runners are known to carry, in lower case.
std::vector<std::string_view> get_default_labels(const Pool& pool);
// Whether `label` is `self-hosted`, an OS or an architecture, ignoring case.
bool is_default_label(std::string_view label);

}  // namespace fleetc
