#include "importers/osdc/clusters.h"

#include <algorithm>

namespace fleetc {

const OsdcClusters::Exclusions& OsdcClusters::load_exclusions(const Path& modules_directory) {
  const auto [entry, is_new] = exclusions_.try_emplace(modules_directory);
  Exclusions& exclusions = entry->second;
  if (!is_new) return exclusions;
  const auto add_node_pool = [&](const ConfigValue& pool) {
    for (const ConfigValue& region : pool["exclude_regions"].get_items()) {
      if (!region.is_scalar()) continue;
      const std::span<const ConfigValue> instances = pool["instances"].get_items();
      context_.budget.consume_work((1 + instances.size()) * cost::value, region.span);
      exclusions.try_emplace({pool["instance_type"].text, region.text}, region.span);
      for (const ConfigValue& instance : instances)
        exclusions.try_emplace({instance["type"].text, region.text}, region.span);
    }
  };
  const Path directory = modules_directory / "nodepools" / "defs";
  for (const std::string& name : request_.project->get_files().list_directory(directory)) {
    const ConfigFile* file =
        name.ends_with(".yaml") ? files_.load_file(directory / name, request_.location.span) : nullptr;
    if (file == nullptr) continue;
    add_node_pool(file->get_root()["nodepool"]);
    add_node_pool(file->get_root()["fleet"]);
    std::ranges::for_each(file->get_root()["fleets"].get_items(), add_node_pool);
  }
  return exclusions;
}

std::vector<OsdcDeployment> OsdcClusters::find_deployments(const Path& file, const ConfigValue& runner) {
  const auto get_setting = [this](std::string_view name) {
    const auto found = request_.settings.find(name);
    return found == request_.settings.end() ? std::string_view() : std::string_view(found->second.value);
  };
  const std::string_view requested_cluster = get_setting("cluster");
  const Path module_directory = file.parent_path().parent_path();
  const Path modules_directory = module_directory.parent_path();
  const ConfigFile* clusters_file =
      modules_directory.filename() == "modules"
          ? files_.load_file(modules_directory.parent_path() / "clusters.yaml", request_.location.span)
          : nullptr;
  const ConfigValue& root = clusters_file != nullptr ? clusters_file->get_root() : ConfigValue::get_absent();

  std::vector<OsdcDeployment> deployments;
  bool is_listed = false;
  const std::string module_name = module_directory.filename();
  for (const ConfigValue& cluster : root["clusters"].get_entries()) {
    const std::span<const ConfigValue> modules = cluster["modules"].get_items();
    context_.budget.consume_work(cost::value + modules.size() * cost::step, runner.span);
    const ConfigValue& prefix = cluster["arc-runners"].value_or(root["defaults"]["arc-runners"])["runner_name_prefix"];
    if (requested_cluster.empty() ? prefix.text != get_setting("prefix") : cluster.key != requested_cluster) continue;
    // A cluster that runs no scale sets has no prefix either, and is no evidence for a request without one.
    const auto may_be_module = [&](const ConfigValue& name) { return name.is_unknown() || name.text == module_name; };
    const bool is_deployed = !cluster["modules"].is_list() || std::ranges::any_of(modules, may_be_module);
    is_listed |= is_deployed || !requested_cluster.empty() || !prefix.text.empty();
    if (!is_deployed) continue;
    OsdcDeployment& deployment = deployments.emplace_back(cluster.key);
    const Exclusions& exclusions = load_exclusions(modules_directory);
    const auto exclusion = exclusions.find({runner["instance_type"].text, cluster["region"].text});
    if (exclusion != exclusions.end()) deployment.disabled_by = exclusion->second;
    if (cluster["pause_runners"].get_bool().value_or(false)) deployment.disabled_by = cluster["pause_runners"].span;
  }
  if (!is_listed) deployments.push_back({requested_cluster});
  return deployments;
}

}  // namespace fleetc
