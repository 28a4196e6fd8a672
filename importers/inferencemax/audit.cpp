#include "importers/inferencemax/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "compiler/frontend/resolver.h"
#include "importers/inferencemax/config_sizes.h"
#include "importers/inferencemax/node_bases.h"
#include "importers/inferencemax/runner_map.h"
#include "support/parallel.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::vector<FileId> load_master_files(const Audit& audit, CompileContext& context) {
  // A wide pattern such as `configs/*.yaml` also matches the runner map.
  std::set<Path> seen;
  for (const Emit& emit : context.build_config.emits) seen.insert(emit.path.value);
  std::vector<FileId> files;
  for (const UnresolvedPath& pattern : audit.files) {
    const auto matches = context.project.find_files(pattern, context);
    if (!matches) continue;
    if (matches->empty()) {
      context.diagnostics
          .add_diagnostic(Code::Unreadable, pattern.location, pattern.text,
                          fmt::format("no file matches {}", quote_code(pattern.text)))
          .set_help("name the master configs relative to this file, as in `configs/*-master.yaml`");
    }
    for (const Path& path : *matches) {
      if (!seen.insert(path).second) continue;
      if (const auto file = context.project.load_file(path, pattern.location, context)) files.push_back(*file);
    }
  }
  return files;
}

std::vector<MasterConfig> read_master_files(const std::vector<FileId>& files, CompileContext& context) {
  std::vector<std::vector<MasterConfig>> by_file(files.size());
  for_each_in_parallel(files.size(), context, [&](std::size_t i, Diagnostics& diagnostics, Budget& budget) {
    by_file[i] = read_master_configs(context.sources[files[i]], files[i], diagnostics, budget);
  });
  std::vector<MasterConfig> configs;
  std::unordered_map<std::string, Span> names;
  for (std::vector<MasterConfig>& file : by_file) {
    for (MasterConfig& config : file) {
      const auto& [name, location] = config.name;
      if (const auto [first, is_new] = names.emplace(name, location.span); !is_new) {
        context.diagnostics
            .add_diagnostic(Code::ConfigInvalid, location, name,
                            fmt::format("config {} is in two files", quote_code(name)))
            .add_note("the other is here", first->second)
            .set_help("rename or remove one");
      }
      configs.push_back(std::move(config));
    }
  }
  return configs;
}

bool emits_only_clusters_layout(std::span<const Emit> emits) {
  const auto has_other_layout = [](const Emit& emit) {
    const PlannedMap* emitter = PlannedMap::find_for_emit(emit);
    return emitter != nullptr && emitter->fields.layout != MapLayout::Clusters;
  };
  return std::ranges::any_of(emits, PlannedMap::find_for_emit) && std::ranges::none_of(emits, has_other_layout);
}

// The audit's `files` are the master configs, and its directories contain the launch scripts. The runner map is checked
// as `build` would write it, not as it is on disk.
class InferencemaxAuditor final : public Auditor {
 public:
  std::vector<Demand> run_audit(const Audit& audit, DemandChecker& demands, CompileContext& context) const override;
};

std::vector<Demand> InferencemaxAuditor::run_audit(const Audit& audit, DemandChecker& demands,
                                                   CompileContext& context) const {
  const std::vector<MasterConfig> configs = read_master_files(load_master_files(audit, context), context);
  const Fleet& fleet = demands.get_router().get_fleet();
  std::vector<Demand> config_demands;
  std::vector<ConfigGroup> groups;
  std::unordered_map<std::string_view, std::size_t> by_runner;
  for (const MasterConfig& config : configs) {
    const Demand& demand = config_demands.emplace_back(make_demand(config));
    const auto [entry, is_new] = by_runner.emplace(config.runner.value, groups.size());
    if (is_new) groups.push_back({.route = &demands.get_router().route_demand(demand)});
    groups[entry->second].configs.push_back(&config);
  }
  for (const ConfigGroup& group : groups) check_config_sizes(group, demands, context);
  check_offloading(groups, fleet, context);

  // That layout has no launch scripts, and its emit checks the cluster labels.
  if (emits_only_clusters_layout(context.build_config.emits)) {
    for (const UnresolvedPath& directory : audit.directories) {
      context.diagnostics
          .add_diagnostic(Code::LauncherUnused, directory.location, directory.text,
                          "`launchers` is ignored, because `layout = clusters` runs no launch scripts")
          .set_help("remove `launchers` from this audit");
    }
    return config_demands;
  }
  NodeBases bases(groups, fleet, context);
  for (const UnresolvedPath& directory : audit.directories) bases.check_launchers(directory);
  bases.check_clusters();
  return config_demands;
}

void resolve_config_audit(const Record& record, Resolver& resolver) {
  Audit audit{record.get_declared()};
  for (const Item& path : record.get_items("configs")) audit.files.push_back(resolver.make_audit_path(record, path));
  if (const Item* path = record.find_item("launchers"))
    audit.directories.push_back(resolver.make_audit_path(record, *path));
  if (audit.files.empty() && audit.directories.empty() && !record.has_error) {
    resolver.get_front_end()
        .report_diagnostic(Code::MissingField, audit.location, "configs",
                           "this `audit inferencemax` needs `configs` or `launchers`")
        .set_help("add `configs = configs/*-master.yaml`");
  }
  audit.auditor = std::make_shared<InferencemaxAuditor>();
  resolver.get_build_config().audits.push_back(std::move(audit));
  // InferenceMAX registers each runner with its own name, and many with `slurm`. The runner map lists neither.
  resolver.get_fleet().implied_labels.node_names = true;
  // Its scheduler adds the other labels to one runner when it admits a job, so they do not narrow the pool.
  resolver.get_fleet().implied_labels.on_some_runners = {"slurm", "ci-job-*", "ci-attempt-*", "ci-skip-queue-pr-*",
                                                         "nodes:*"};
}

}  // namespace

FormatDeclaration make_config_audit_declaration() {
  return {"Makes `check` test InferenceMAX master configs and launch scripts",
          {make_list({"configs", Type::FilePath, "The master configs, with `*` and `?`"}),
           {"launchers", Type::FilePath, "The directory of launch scripts"}},
          resolve_config_audit};
}

}  // namespace fleetc
