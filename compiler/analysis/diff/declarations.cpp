#include "compiler/analysis/diff/declarations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compiler/analysis/diff/changes.h"
#include "compiler/analysis/diff/fleet_side.h"
#include "compiler/plugin/format.h"
#include "compiler/routing/provider.h"
#include "support/text.h"

namespace fleetc {
namespace {

using SortedTexts = std::set<std::string>;

// Several declarations may describe the same name.
NamedValues<std::string> join_descriptions(const NamedValues<SortedTexts>& lines) {
  NamedValues<std::string> joined;
  for (const auto& [name, texts] : lines) joined.emplace(name, fmt::to_string(fmt::join(texts, "; ")));
  return joined;
}

std::string format_bracketed(const SortedTexts& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }

// Returns `prefix` and the fields of `object`, separated by commas.
std::string format_fields(std::string prefix, const auto& object, const Fleet& fleet) {
  for (const RunnerAttribute& fact : list_field_facts(object, fleet)) prefix += ", " + fact.text;
  return prefix;
}

// Adds a line for each element of `objects` that has a field to compare.
void describe_fields(std::string_view keyword, const auto& objects, const Fleet& fleet,
                     NamedValues<SortedTexts>& lines) {
  for (const auto& object : objects) {
    for (const RunnerAttribute& fact : list_field_facts(object, fleet))
      lines[fmt::format("{} {}", keyword, object.name)].insert(fact.text);
  }
}

std::string describe_declared_job(const Job& job, const Fleet& fleet) {
  SortedTexts labels;
  for (const Located<std::string>& label : job.labels) labels.insert(label.value);
  std::string line = job.workflow ? "workflow job " + job.workflow->value
                                  : fmt::format("{} at once on {}", job.parallel.value, format_bracketed(labels));
  if (job.workflow && job.get_parallel()) line += fmt::format(", {} at once", job.parallel.value);
  return format_fields(std::move(line), job, fleet);
}

void describe_emits(const Compilation& side, const Compilation& other, NamedValues<SortedTexts>& lines) {
  if (side.build_config.emits.empty()) return;
  const EmitScopes scopes(side, other);
  for (const Emit& emit : side.build_config.emits) {
    const EmitSummary summary = emit.emitter->get_summary(side.fleet);
    std::string line = emit.name;
    for (const std::string& setting : summary.settings) line += ", " + setting;
    lines["emit " + side.project.format_path(emit.path.value)].insert(
        line + scopes.describe_scope(emit, summary.excluded_labels));
    for (const auto& [name, text] : summary.declarations) lines[name].insert(text);
  }
}

// An external label needs no line of its own, because the label changes include it.
void describe_external_runners(const Fleet& fleet, NamedValues<SortedTexts>& lines) {
  describe_fields("external", fleet.externals, fleet, lines);
  for (const External& group : fleet.external_groups) lines["external " + group.name].insert("a runner group");
  for (const auto& provider : fleet.providers) {
    for (const auto& [name, text] : provider->get_definitions()) lines[name].insert(text);
  }
}

void describe_audits(const Compilation& compilation, NamedValues<SortedTexts>& lines) {
  const auto format_path = [&](const UnresolvedPath& path) {
    return compilation.project.format_path((path.directory / path.text / "").lexically_normal().parent_path());
  };
  for (const WorkflowAudit& audit : compilation.build_config.workflow_audits)
    lines["audit workflows"].insert(format_path(audit.directory));
  for (const Repository& repository : compilation.build_config.repositories) {
    const SortedTexts refs(repository.refs.begin(), repository.refs.end());
    lines["repository " + repository.name].insert(refs.empty() ? "as checked out" : "at " + format_bracketed(refs));
  }
  for (const Assumption& assumption : compilation.build_config.assumptions) {
    SortedTexts values;
    for (const Located<std::string>& value : assumption.values) values.insert(value.value);
    const SortedTexts workflows(assumption.workflows.begin(), assumption.workflows.end());
    lines["assume " + assumption.name].insert(format_bracketed(values) +
                                              (workflows.empty() ? "" : " in " + format_bracketed(workflows)));
  }
  for (const Audit& audit : compilation.build_config.audits) {
    SortedTexts& paths = lines["audit " + audit.name];
    for (const UnresolvedPath& files : audit.files) paths.insert(format_path(files));
    for (const UnresolvedPath& directory : audit.directories) paths.insert(format_path(directory));
  }
}

void describe_hosts(const Fleet& fleet, NamedValues<SortedTexts>& lines) {
  NamedValues<NodeSet> hosts;
  for (const NodeNote& note : fleet.node_notes) {
    if (!note.host.empty()) std::ranges::copy(note.nodes, std::back_inserter(hosts[note.host]));
  }
  for (const auto& [host, nodes] : hosts) {
    const std::vector<std::string> names = fold_sorted_hostlists(fleet.nodes.get_hostlist(normalize_ranges(nodes)));
    lines["host " + host].insert(names.begin(), names.end());
  }
}

}  // namespace

NamedValues<std::string> describe_declarations(const Compilation& compilation, const Compilation& other) {
  const Fleet& fleet = compilation.fleet;
  NamedValues<SortedTexts> lines;
  for (const Job& job : fleet.jobs) lines["job " + job.name].insert(describe_declared_job(job, fleet));
  for (const Peak& peak : fleet.peaks) {
    SortedTexts jobs;
    for (const JobId job : peak.jobs) jobs.insert(fleet.jobs[job].name);
    lines["peak " + peak.name].insert(format_fields(format_bracketed(jobs), peak, fleet));
  }
  describe_fields("label", fleet.labels, fleet, lines);
  for (const Allow& allow : compilation.build_config.allows) {
    const SortedTexts repositories(allow.repositories.begin(), allow.repositories.end());
    const std::string scope = repositories.empty() ? "" : " (in " + format_bracketed(repositories) + ")";
    for (const std::string& subject : allow.subjects) {
      lines[fmt::format("allow {} {}", info(allow.code).name, subject)].insert(allow.reason + scope);
    }
  }
  for (const Assertion& assertion : compilation.build_config.assertions) {
    const SortedTexts pools(assertion.pools.begin(), assertion.pools.end());
    lines["assert " + assertion.name].insert(assertion.condition +
                                             (pools.empty() ? "" : " for " + format_bracketed(pools)));
  }
  describe_fields("quota", fleet.quotas, fleet, lines);
  describe_emits(compilation, other, lines);
  describe_external_runners(fleet, lines);
  describe_hosts(fleet, lines);
  describe_audits(compilation, lines);
  return join_descriptions(lines);
}

NamedValues<std::string> describe_entries(const Compilation& compilation, const Format& format) {
  NamedValues<SortedTexts> lines;
  for (const Emit& emit : compilation.build_config.emits) {
    if (emit.name != format.name) continue;
    for (const auto& [name, text] : emit.emitter->get_summary(compilation.fleet).entries) lines[name].insert(text);
  }
  return join_descriptions(lines);
}

}  // namespace fleetc
