// Builds the Fleet from declarations. Its parts are in resolve_*.cpp, one for each chapter of the language.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "compiler/frontend/declarations.h"
#include "compiler/model/classes.h"
#include "fleetc/build_config.h"
#include "fleetc/fleet.h"
#include "support/name_index.h"

namespace fleetc {

class Resolver {
 public:
  Resolver(Declarations& declarations, FrontEnd& front, Fleet& fleet)
      : declarations_(declarations), front_(front), budget_(front.context.budget), fleet_(fleet) {}

  // Call these in this order.
  void resolve_hardware();
  void resolve_supply();
  void resolve_demand();
  void resolve_workflows();
  void resolve_outputs();

  // These add `record` to the fleet on first use.
  AcceleratorId resolve_accelerator(const Record& record);
  MachineId resolve_machine(const Record& record);

  // The remaining methods are for formats, which resolve their own declarations.
  Fleet& get_fleet() { return fleet_; }
  FrontEnd& get_front_end() { return front_; }
  BuildConfig& get_build_config() { return front_.context.build_config; }
  Declarations& get_declarations() { return declarations_; }
  // Adds an emit with the `path` and `pools` of `record`. Reports an error and returns null if the path is unusable.
  const Emit* add_emit(const Record& record, std::shared_ptr<Emitter> emitter);
  // Reserves an output and returns its real path. Reports an error and returns nullopt if it is forbidden or in use.
  std::optional<Path> claim_output(const UnresolvedPath& unresolved);
  bool is_output(const Path& path) const { return outputs_.contains(path); }
  // Reports a `path` outside the project immediately, so that `build`, which runs no audit, rejects it too.
  UnresolvedPath make_audit_path(const Record& record, const Item& path);
  // Returns the matching labels in ascending order. With `must_match`, a pattern that matches no label is an error.
  std::vector<LabelId> match_labels(std::span<const Item> patterns, bool must_match);

 private:
  void resolve_pool(const Record& record);
  void declare_nodes(const Record& record, Pool& pool);
  void resolve_pool_machines(const Record& record, Pool& pool);
  void check_machine_choice(const Record& pool, const Record& machine);
  void report_duplicate_nodes();
  void resolve_labels();
  LabelId intern_label(const Item& name);
  void resolve_label(const Record& record);
  void resolve_drain(const Record& record);
  void resolve_node_notes();
  void resolve_quotas();
  std::optional<Hostlist> expand_hostlist(const Item& hostlist);
  NodeSet find_nodes(std::span<const Item> hostlists);
  std::vector<PoolId> list_all_pools(Span use_span);
  std::vector<PoolId> match_pools(std::span<const Item> patterns);

  void resolve_job(const Record& record);
  void resolve_allow(const Record& record);

  Declarations& declarations_;
  FrontEnd& front_;
  Budget& budget_;
  Fleet& fleet_;
  std::unordered_map<const Record*, AcceleratorId> accelerators_;
  std::unordered_map<const Record*, MachineId> machines_;
  std::unordered_map<std::string_view, LabelId> labels_;
  std::optional<NameIndex> label_index_;
  std::optional<NameIndex> node_prefixes_;
  Table<LabelMembers, Label> members_;
  std::map<Path, Span> outputs_;
  std::unordered_set<std::string_view> sources_;
};

}  // namespace fleetc
