#include "importers/inferencemax/node_bases.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/checks/shared_messages.h"
#include "importers/inferencemax/runner_map.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view launcher_prefix = "launch_";
constexpr std::string_view launcher_suffix = ".sh";

Table<bool, RunnerClass> find_mapped_classes(const Fleet& fleet, std::span<const Emit> emits) {
  Table<bool, RunnerClass> mapped(fleet.classes.size(), std::ranges::none_of(emits, PlannedMap::find_for_emit));
  for (const Emit& emit : emits) {
    const PlannedMap* emitter = PlannedMap::find_for_emit(emit);
    if (emitter == nullptr) continue;
    for (const RunnerMap::Members& members : emitter->map.labels) {
      for (const Fleet::Segment& segment : members.segments) mapped[segment.runners] = true;
    }
  }
  return mapped;
}

// Returns the real path of `launcher`, or nothing for a broken or cyclic symbolic link.
std::optional<Path> resolve_launcher(const FileSystem& files, const Path& launcher) {
  try {
    const Path script = files.get_real_path(launcher);
    return files.get_kind(script) == FileKind::File ? std::optional(script) : std::nullopt;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

// Keyed by lower-case name, because GitHub compares labels case-insensitively.
std::map<std::string, LabelId> find_cluster_labels(const Fleet& fleet, ClassId runners) {
  std::map<std::string, LabelId> clusters;
  const auto add_if_cluster = [&](LabelId label) {
    if (is_cluster_label(fleet.labels[label].name)) clusters.emplace(fold_case(fleet.labels[label].name), label);
  };
  for (const Located<LabelId>& label : fleet.get_pool(runners).labels) add_if_cluster(label.value);
  for (const LabelId label : fleet.classes[runners].labels) add_if_cluster(label);
  return clusters;
}

// Returns "node a_0 has" or "nodes a_[0-3] have".
std::string format_nodes_subject(const Fleet& fleet, const std::vector<NodeRange>& nodes) {
  const std::string names = fleet.nodes.describe_nodes(normalize_ranges(nodes));
  return count_nodes(nodes) == 1 ? fmt::format("node {} has", names) : fmt::format("nodes {} have", names);
}

}  // namespace

NodeBases::NodeBases(std::span<const ConfigGroup> groups, const Fleet& fleet, CompileContext& context)
    : context_(context), fleet_(fleet) {
  Table<const ConfigGroup*, RunnerClass> reached(fleet_.classes.size());
  for (const ConfigGroup& group : groups) {
    for (const Match& match : group.route->serving) {
      if (!match.only_node && reached[match.runners] == nullptr) reached[match.runners] = &group;
    }
  }
  const Table<bool, RunnerClass> mapped = find_mapped_classes(fleet_, context_.build_config.emits);
  for (const Fleet::Segment& segment : fleet_.segments) {
    add_segment(segment, mapped[segment.runners] || reached[segment.runners] != nullptr, reached[segment.runners]);
  }
  for (const ConfigGroup& group : groups) {
    for (const Match& match : group.route->serving) {
      if (!match.only_node) continue;
      const bool is_new = !mapped[match.runners] && reached[match.runners] == nullptr;
      add_segment({{*match.only_node, {match.only_node->index + 1}}, match.runners}, is_new, &group);
    }
  }
}

void NodeBases::add_segment(const Fleet::Segment& segment, bool is_in_scope, const ConfigGroup* group) {
  for (NodeId first = segment.nodes.first; first < segment.nodes.last;) {
    const NodeTable::Run& run = fleet_.nodes.get_run(first);
    context_.budget.consume_work(cost::name_run, run.location.span);
    // Without an underscore before its number, each name is a base of its own.
    const bool has_shared_base = run.names.prefix.contains('_');
    const NodeId last = has_shared_base ? std::min(run.get_ids().last, segment.nodes.last) : NodeId{first.index + 1};
    Base& base = bases_[std::string(get_base_name(fleet_.nodes.get_name(first)))];
    if (is_in_scope) base.segments.push_back({{first, last}, segment.runners});
    if (base.group == nullptr) base.group = group;
    first = last;
  }
}

void NodeBases::check_launchers(const UnresolvedPath& directory) {
  const Project& project = context_.project;
  const std::optional<Path> real_path = project.resolve_path(directory, context_);
  if (!real_path) return;
  std::vector<std::string> files;
  try {
    if (project.get_files().get_kind(*real_path) != FileKind::Directory)
      throw FileError("list", project.format_path(*real_path), "no such directory");
    files = project.get_files().list_directory(*real_path);
  } catch (const FileError& error) {
    context_.diagnostics.add_diagnostic(Code::Unreadable, directory.location, directory.text, error.what())
        .set_help("name the directory that holds the `launch_*.sh` scripts");
    return;
  }
  std::set<Path> used;
  for (const auto& [name, base] : bases_) {
    const std::string file = fmt::format("{}{}{}", launcher_prefix, name, launcher_suffix);
    const bool exists = std::ranges::binary_search(files, file);
    if (const auto script = exists ? resolve_launcher(project.get_files(), *real_path / file) : std::nullopt) {
      used.insert(*script);
    } else if (!base.segments.empty()) {
      report_missing_launcher(name, base, *real_path / file, exists);
    }
    if (exists) used.insert(*real_path / file);
  }
  for (const std::string& file : files) {
    if (!file.starts_with(launcher_prefix) || !file.ends_with(launcher_suffix) || used.contains(*real_path / file))
      continue;
    const std::string name = Path(file.substr(launcher_prefix.size())).stem().string();
    context_.diagnostics
        .add_diagnostic(Code::LauncherUnused, directory.location, name,
                        fmt::format("no node runs {}", quote_code(project.format_path(*real_path / file))))
        .set_help(fmt::format("delete the script, or declare its nodes, such as {}", quote_code(name + "_0")));
  }
}

void NodeBases::report_missing_launcher(const std::string& name, const Base& base, const Path& script,
                                        bool broken_link) {
  const std::vector<NodeRange> nodes = transform_to_vector(base.segments, &Fleet::Segment::nodes);
  const SourceLocation& declared = fleet_.nodes.get_run(nodes.front().first).location;
  context_.budget.consume_work(cost::declaration, declared.span);
  const std::string problem = fmt::format("{} no launch script: {} {}", format_nodes_subject(fleet_, nodes),
                                          quote_code(context_.project.format_path(script)),
                                          broken_link ? "leads to no file" : "does not exist");
  const std::string help =
      format_waiver_help("add the script or a link to one, rename the nodes", Code::LauncherMissing, name);
  if (base.group == nullptr) {
    context_.diagnostics.add_diagnostic(Code::LauncherMissing, declared, name, problem).set_help(help).severity =
        Severity::Warning;
    return;
  }
  const std::vector<const MasterConfig*>& configs = base.group->configs;
  const Located<std::string>& runner = configs.front()->runner;
  context_.diagnostics
      .add_diagnostic(Code::LauncherMissing, runner.location, name,
                      fmt::format("jobs for {} can fail, as {}", quote_code(runner.value), problem))
      .add_note(fmt::format("{} can run on these nodes", format_count(static_cast<Count>(configs.size()), "config")),
                declared.span)
      .set_help(help);
}

void NodeBases::check_clusters() {
  if (std::ranges::none_of(fleet_.labels, is_cluster_label, &Label::name)) return;
  for (const auto& [name, base] : bases_) check_base_clusters(name, base);
}

void NodeBases::check_base_clusters(const std::string& name, const Base& base) {
  std::vector<NodeRange> unlabeled_nodes;
  std::map<std::vector<LabelId>, std::vector<NodeRange>> conflicts;
  for (const Fleet::Segment& segment : base.segments) {
    context_.budget.consume_work(cost::name_run + fleet_.get_pool(segment.runners).labels.size() +
                                 fleet_.classes[segment.runners].labels.size());
    std::vector<LabelId> clusters;
    for (const auto& [folded, label] : find_cluster_labels(fleet_, segment.runners)) clusters.push_back(label);
    if (clusters.empty() && !fleet_.classes[segment.runners].drain) unlabeled_nodes.push_back(segment.nodes);
    if (clusters.size() > 1) conflicts[clusters].push_back(segment.nodes);
  }
  const auto report_nodes = [&](Code code, const std::vector<NodeRange>& nodes,
                                std::string_view labels) -> Diagnostic& {
    context_.budget.consume_work(cost::declaration);
    return context_.diagnostics.add_diagnostic(code, fleet_.nodes.get_run(nodes.front().first).location, name,
                                               fmt::format("{} {}", format_nodes_subject(fleet_, nodes), labels));
  };
  if (!unlabeled_nodes.empty()) {
    report_nodes(Code::ClusterMissing, unlabeled_nodes, "no `cluster:` label")
        .set_help(format_waiver_help("give each node the label and the `machine` of its cluster", Code::ClusterMissing,
                                     name));
  }
  for (const auto& [clusters, nodes] : conflicts) {
    Diagnostic& diagnostic =
        report_nodes(Code::ClusterConflict, nodes, "more than one cluster: " + list_names(fleet_.labels, clusters));
    diagnostic.set_help("leave each node one `cluster:` label");
    for (const LabelId label : clusters) {
      if (!fleet_.labels[label].declared) continue;
      diagnostic.add_note(quote_code(fleet_.labels[label].name) + " is declared here",
                          fleet_.labels[label].location.span);
    }
  }
}

}  // namespace fleetc
