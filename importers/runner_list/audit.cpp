#include "importers/runner_list/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "grammar/syntax_text.h"
#include "importers/runner_list/reader.h"
#include "support/text.h"

namespace fleetc {
namespace {

using FoldedLabels = std::set<std::string>;

std::string format_drain_help(std::string_view node) {
  return fmt::format("record the outage with `drain {} {{ reason = \"...\" }}`", write_hostlist(node));
}

class DriftAudit {
 public:
  DriftAudit(const RunnerList& list, Router& router, CompileContext& context)
      : list_(list), router_(router), fleet_(router.get_fleet()), context_(context), registered_(fleet_.nodes.size()) {
    for (const ClassId runners : fleet_.classes.get_ids()) {
      if (fleet_.get_pool(runners).nodes) continue;
      // If two pools have the same labels, a runner may belong to either, so the one in service takes precedence.
      const auto add_class = [&](auto& classes, auto key) {
        const auto entry = classes.try_emplace(std::move(key), runners).first;
        if (!fleet_.classes[runners].drain) entry->second = runners;
      };
      const FoldedLabels labels = get_folded_labels(runners);
      add_class(autoscaled_, labels);
      for (const std::string& label : labels) add_class(scale_sets_, normalize_scale_set_name(label));
    }
  }

  void run_audit() {
    std::vector<const RegisteredRunner*> unnamed;
    for (const RegisteredRunner& runner : list_.runners) {
      if (const std::optional<NodeId> node = fleet_.nodes.find_node(runner.name)) {
        registered_[*node] = true;
        check_node(runner, *node);
      } else {
        unnamed.push_back(&runner);
      }
    }
    for (const RegisteredRunner* runner : unnamed) check_unnamed_runner(*runner);
    check_absent_nodes();
  }

 private:
  std::vector<std::string_view> get_custom_labels(ClassId runners) const {
    std::vector<std::string_view> names;
    for (const auto& label : fleet_.get_pool(runners).labels) names.push_back(fleet_.labels[label.value].name);
    for (const LabelId label : fleet_.classes[runners].labels) names.push_back(fleet_.labels[label].name);
    context_.budget.consume_work(names.size() * cost::match);
    std::erase_if(names, is_default_label);
    return names;
  }

  FoldedLabels get_folded_labels(ClassId runners) const {
    FoldedLabels labels;
    for (const std::string_view label : get_custom_labels(runners)) labels.insert(fold_case(label));
    return labels;
  }

  Diagnostic& report_on_node(Code code, const RegisteredRunner& runner, NodeId node, std::string message) {
    return context_.diagnostics.add_diagnostic(code, fleet_.nodes.get_run(node).location, runner.name,
                                               std::move(message));
  }

  void check_node(const RegisteredRunner& runner, NodeId node) {
    const ClassId runners = fleet_.get_class_id(node);
    if (fleet_.classes[runners].drain) return check_drained_runner(runner, runners);
    if (runner.offline) {
      report_on_node(Code::RunnerOffline, runner, node,
                     fmt::format("runner {} is offline, but the fleet counts it in service", quote_code(runner.name)))
          .set_help("start it, or " + format_drain_help(runner.name));
    }
    check_missing_labels(runner, node, runners);
    check_extra_labels(runner, node, runners);
  }

  // Returns the `labels` that `runner` has (if `is_present`) or lacks, quoted. Its own name is excluded.
  static std::vector<std::string> filter_labels(bool is_present, std::span<const std::string_view> labels,
                                                const RegisteredRunner& runner) {
    std::unordered_set<std::string> runner_labels;
    for (const RegisteredLabel& label : runner.labels) runner_labels.insert(fold_case(label.name));
    std::vector<std::string> found;
    for (const std::string_view label : labels) {
      if (runner_labels.contains(fold_case(label)) == is_present && !equals_ignoring_case(label, runner.name)) {
        found.push_back(quote_code(label));
      }
    }
    return found;
  }

  void check_missing_labels(const RegisteredRunner& runner, NodeId node, ClassId runners) {
    const Pool& pool = fleet_.get_pool(runners);
    std::vector<std::string> missing = filter_labels(false, get_custom_labels(runners), runner);
    const std::vector<std::string> missing_defaults = filter_labels(false, get_default_labels(pool), runner);
    const std::string_view fleet_help = missing.empty() ? "correct the pool's `os`, `arch` or `default-labels`"
                                                        : "take the label off this node in the fleet";
    missing.append_range(missing_defaults);
    if (missing.empty()) return;
    report_on_node(Code::RunnerLabels, runner, node,
                   fmt::format("runner {} is registered without {}", quote_code(runner.name), format_list(missing)))
        .set_help(fmt::format("label the runner on GitHub, or {}", fleet_help));
  }

  void check_extra_labels(const RegisteredRunner& runner, NodeId node, ClassId runners) {
    std::vector<std::string> extra;
    for (const RegisteredLabel& label : runner.labels) {
      if (equals_ignoring_case(label.name, runner.name)) continue;
      const std::optional<Match> match = router_.match_offer(runners, router_.find_offer(label.name));
      if (!match || match->only_node.value_or(node) != node) extra.push_back(quote_code(label.name));
    }
    if (extra.empty()) return;
    report_on_node(Code::RunnerLabels, runner, node,
                   fmt::format("runner {} is registered with {}, which the fleet does not give it",
                               quote_code(runner.name), format_list(extra)))
        .set_help("give this node the label in the fleet, or take it off the runner on GitHub")
        .severity = Severity::Warning;
  }

  void check_drained_runner(const RegisteredRunner& runner, ClassId runners) {
    if (runner.offline) return;
    std::vector<std::string_view> labels = get_custom_labels(runners);
    if (labels.empty()) labels = get_default_labels(fleet_.get_pool(runners));
    const std::vector<std::string> remaining_labels = filter_labels(true, labels, runner);
    if (remaining_labels.empty()) return;
    context_.diagnostics
        .add_diagnostic(Code::RunnerNotDrained, fleet_.drains[*fleet_.classes[runners].drain].location, runner.name,
                        fmt::format("runner {} is drained, but it is online and takes jobs for {}",
                                    quote_code(runner.name), format_list(remaining_labels)))
        .set_help("stop the runner or take its labels off on GitHub; if it is back in service, remove the drain");
  }

  // A scale set's runners may be listed without its labels, and are then identified by their names.
  std::optional<ClassId> find_autoscaled_class(const RegisteredRunner& runner, const FoldedLabels& labels) const {
    if (const std::optional<std::string_view> set = find_scale_set_name(runner)) {
      // The last part of a set's own name may look like the random part that older versions of ARC append.
      auto named = scale_sets_.find(fold_case(runner.name.substr(0, runner.name.rfind("-runner"))));
      if (named == scale_sets_.end()) named = scale_sets_.find(fold_case(*set));
      if (named != scale_sets_.end() && std::ranges::includes(get_folded_labels(named->second), labels))
        return named->second;
    }
    const auto labelled = autoscaled_.find(labels);
    return labelled == autoscaled_.end() ? std::nullopt : std::optional(labelled->second);
  }

  void check_unnamed_runner(const RegisteredRunner& runner) {
    FoldedLabels fleet_labels;
    const std::optional<std::string_view> set = find_scale_set_name(runner);
    bool external = set && router_.find_offer(*set).external != nullptr;
    for (const RegisteredLabel& label : runner.labels) {
      const Offer offer = router_.find_offer(label.name);
      if (offer.is_default) continue;
      if (!offer.carriers.empty()) fleet_labels.insert(fold_case(label.name));
      external = external || offer.external != nullptr;
    }
    std::optional<NodeId> similar_node = fleet_.nodes.find_other_padding(runner.name);
    if (!similar_node) similar_node = fleet_.nodes.find_ignoring_case(runner.name);
    if (similar_node && !registered_[*similar_node]) {
      similar_runners_.try_emplace(*similar_node, &runner);
      report_undeclared_runner(runner, fleet_labels)
          .add_note(fmt::format("the fleet has {}, {}", quote_code(fleet_.nodes.get_name(*similar_node)),
                                describe_name_difference(runner, *similar_node)),
                    fleet_.nodes.get_run(*similar_node).location.span)
          .set_help("write the node's name exactly as it is registered");
    } else if (const std::optional<ClassId> runner_class = find_autoscaled_class(runner, fleet_labels)) {
      if (fleet_.classes[*runner_class].drain) check_drained_runner(runner, *runner_class);
    } else if (!external || !fleet_labels.empty()) {
      const char* help = set ? "declare or `read` its scale set" : "add it to a pool's `nodes`, remove it on GitHub";
      report_undeclared_runner(runner, fleet_labels)
          .set_help(format_waiver_help(help, Code::RunnerUndeclared, runner.name));
    }
  }

  Diagnostic& report_undeclared_runner(const RegisteredRunner& runner, const FoldedLabels& fleet_labels) {
    std::string message = fmt::format("runner {} is registered, but is in no pool", quote_code(runner.name));
    const std::vector<std::string_view> labels(fleet_labels.begin(), fleet_labels.end());
    if (const auto served_labels = filter_labels(true, labels, runner); !served_labels.empty() && !runner.offline) {
      message += "; it takes jobs for " + format_list(served_labels);
    }
    return context_.diagnostics.add_diagnostic(Code::RunnerUndeclared, runner.span, runner.name, std::move(message));
  }

  std::string describe_name_difference(const RegisteredRunner& runner, NodeId node) const {
    const bool differs_only_in_case = equals_ignoring_case(runner.name, fleet_.nodes.get_name(node));
    return fmt::format("which differs only in {}", differs_only_in_case ? "letter case" : "zero padding");
  }

  void check_absent_nodes() {
    std::vector<NodeRange> unverified_nodes;
    for (const Fleet::Segment& segment : fleet_.segments) {
      if (fleet_.classes[segment.runners].drain) continue;
      for (const NodeId node : segment.nodes) {
        if (registered_[node]) continue;
        if (list_.omitted_count == 0) {
          report_unregistered_node(node);
        } else {
          unverified_nodes.push_back({node, {node.index + 1}});
        }
      }
    }
    if (list_.omitted_count == 0) return;
    if (unverified_nodes.empty()) {
      report_truncated_list(list_, "and nothing was checked of those", context_);
      return;
    }
    const std::string consequence = fmt::format("so it cannot show whether {} {} registered",
                                                fleet_.nodes.describe_nodes(normalize_ranges(unverified_nodes)),
                                                unverified_nodes.size() == 1 ? "is" : "are");
    report_truncated_list(list_, consequence, context_).subject = fleet_.nodes.get_name(unverified_nodes.front().first);
  }

  void report_unregistered_node(NodeId node) {
    const std::string name = fleet_.nodes.get_name(node);
    Diagnostic& diagnostic = context_.diagnostics.add_diagnostic(
        Code::RunnerUnregistered, fleet_.nodes.get_run(node).location, name,
        fmt::format("node {} is in service, but GitHub has no such runner", quote_code(name)));
    const auto similar = similar_runners_.find(node);
    if (similar == similar_runners_.end()) {
      diagnostic.set_help("register it, or " + format_drain_help(name));
    } else {
      diagnostic.set_help(fmt::format("GitHub has {}, {}; write the name exactly as it is registered",
                                      quote_code(similar->second->name),
                                      describe_name_difference(*similar->second, node)));
    }
  }

  const RunnerList& list_;
  Router& router_;
  const Fleet& fleet_;
  Context& context_;
  Table<bool, Node> registered_;
  std::map<FoldedLabels, ClassId> autoscaled_;  // Their runners are ephemeral, so they are identified by label.
  std::map<std::string, ClassId> scale_sets_;   // The same classes, by each label as it appears in runner names.
  std::map<NodeId, const RegisteredRunner*> similar_runners_;
};

}  // namespace

void audit_runners(FileId runner_list, DemandChecker& checker, CompileContext& context) {
  if (const std::optional<RunnerList> list = read_runner_list(runner_list, context)) {
    DriftAudit(*list, checker.get_router(), context).run_audit();
  }
}

}  // namespace fleetc
