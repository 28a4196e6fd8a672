#include <algorithm>
#include <set>

#include "compiler/analysis/init/steps.h"
#include "fleetc/routing.h"
#include "support/algorithms.h"
#include "support/text.h"
#include "support/yaml.h"

namespace fleetc {
namespace {

// The items of a list, or else the value itself.
std::span<const YamlNode> get_list_items(const YamlNode* value) {
  if (value == nullptr) return {};
  return value->is_list() ? value->get_items() : std::span(value, 1);
}

// Returns the `KEY` of a `label` that is exactly `${{ matrix.KEY }}`, or else an empty string.
std::string_view parse_matrix_key(std::string_view label) {
  constexpr std::string_view open = "${{";
  constexpr std::string_view close = "}}";
  constexpr std::string_view context = "matrix.";
  if (!label.starts_with(open) || !label.ends_with(close)) return {};
  const std::string_view expression =
      trim_whitespace(label.substr(open.size(), label.size() - open.size() - close.size()));
  return expression.starts_with(context) ? expression.substr(context.size()) : std::string_view();
}

// Adds the literal labels in the `runs-on` of `job`, and in the matrix values that it references.
void add_literal_labels(const YamlNode& job, std::vector<std::string>& labels) {
  const auto add_label = [&](const YamlNode& label) {
    if (label.is_scalar() && !label.get_text().contains("${{")) labels.emplace_back(label.get_text());
  };
  const YamlNode* runs_on = job.find("runs-on");
  const YamlNode* strategy = job.find("strategy");
  const YamlNode* matrix = strategy != nullptr ? strategy->find("matrix") : nullptr;
  for (const YamlNode& label :
       get_list_items(runs_on != nullptr && runs_on->is_map() ? runs_on->find("labels") : runs_on)) {
    add_label(label);
    const std::string_view key = parse_matrix_key(label.get_text());
    if (matrix == nullptr || key.empty()) continue;
    std::ranges::for_each(get_list_items(matrix->find(key)), add_label);
    for (const YamlNode& row : get_list_items(matrix->find("include"))) {
      if (const YamlNode* value = row.find(key)) add_label(*value);
    }
  }
}

}  // namespace

WorkflowRequests collect_workflow_requests(const Compilation& compilation) {
  WorkflowRequests requests;
  if (!compilation.workflows) return requests;
  std::set<FileId> files;
  for (const AuditedJob& job : compilation.workflows->jobs) {
    files.insert(job.span.file);
    bool is_unresolved = job.may_request_more;
    for (const RequestedLabels& set : job.label_sets) {
      requests.demands.push_back(set.demand);
      for (const Located<std::string>& label : set.demand.labels) {
        requests.labels.push_back(label.value);
        is_unresolved |= label.value.contains(unknown_placeholder);
      }
    }
    if (is_unresolved) ++requests.unresolved_job_count;
  }
  sort_unique(requests.labels);

  Context scratch;
  for (const FileId file : files) {
    const auto yaml = read_yaml(compilation.sources[file], file, {}, scratch.diagnostics, scratch.budget);
    if (!yaml) continue;
    for (const YamlEntry& job : yaml->get_root().find_entries("jobs"))
      add_literal_labels(job.value, requests.unreachable_labels);
  }
  sort_unique(requests.unreachable_labels);
  std::erase_if(requests.unreachable_labels,
                [&](const std::string& label) { return std::ranges::binary_search(requests.labels, label); });
  return requests;
}

}  // namespace fleetc
