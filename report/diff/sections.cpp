
#include <algorithm>

#include "report/diff/formatter.h"
#include "support/text.h"

namespace fleetc {
namespace {

using Sign = DiffLine::Sign;

constexpr std::string_view drain_reminder =
    "A drained runner still takes jobs until it is stopped or unlabelled on GitHub.";

class SectionBuilder : DiffFormatter {
 public:
  explicit SectionBuilder(const DiffReport& diff_report) : DiffFormatter{diff_report} {}

  Document build_document() const {
    const FleetDiff& diff = report.diff;
    Document document{.heading_level = 3, .empty_text = "no change\n", .unabridged_command = "fleetc diff"};
    const auto add_list = [&document](std::string_view title, std::vector<DiffLine> lines,
                                      std::string_view reminder = {}) {
      document.add_block(ChangeList{title, std::move(lines), std::string(reminder)});
    };
    const auto build_lines = [this](const auto& changes, auto build_line) {
      std::vector<DiffLine> lines;
      lines.reserve(changes.size());
      for (const auto& change : changes) lines.push_back((this->*build_line)(change));
      return lines;
    };
    if (!get_preface().empty()) document.add_block(Paragraph{{std::string(get_preface())}});
    if (report.after.resolved) document.add_block(build_label_list(*this));
    const auto is_new_drain = [](const NodeChange& change) {
      return change.event.drain_after && !change.event.drain_before;
    };
    add_list(
        "Nodes", build_lines(diff.nodes, &SectionBuilder::make_node_line),
        report.after.options.without.empty() && std::ranges::any_of(diff.nodes, is_new_drain) ? drain_reminder : "");
    add_list("Stranded jobs", make_stranded_lines(*this));
    add_list("Diagnostics introduced", make_introduced_lines(*this));
    add_list("Diagnostics fixed or waived", make_fixed_lines(*this));
    if (report.waits) {
      add_list("Waits", build_lines(report.waits->changes, &SectionBuilder::make_wait_line),
               "These come from a replay of " + report.waits->source + ".");
    }
    if (const auto cost = report.costs ? format_cost_change(report.costs->first, report.costs->second) : std::nullopt)
      add_list("Cost", {{Sign::Other, *cost}});
    add_list("Widths", make_concurrency_lines(*this));
    add_list("Hardware", build_lines(diff.hardware, &SectionBuilder::make_hardware_line));
    add_list("Quota headroom", build_lines(diff.quotas, &SectionBuilder::make_quota_line));
    for (const FormatChanges& format : diff.formats) add_list(format.title, make_value_lines(format.entries));
    add_list("Declarations", make_value_lines(diff.declarations));
    document.title = document.blocks.empty() ? "Fleet: no change" : "Fleet changes";
    return document;
  }

 private:
  std::string_view get_preface() const {
    if (!report.after.resolved) return "The fleet does not compile, so nothing can be compared.";
    if (!report.before.resolved) return "The fleet did not compile before this change, so what it offered is unknown.";
    return report.fleet_is_new ? "The fleet is new." : "";
  }

  static RichText format_reason(const DrainReason& drain) {
    return RichText(drain.reason) + (drain.until ? compose_text(" (until {})", to_string(*drain.until)) : "");
  }

  DiffLine make_node_line(const NodeChange& change) const {
    const NodeEvent& event = change.event;
    RichText subject = format_names(change.hostlists);
    if (!change.autoscaled_pools.empty()) {
      subject = subject + compose_text("{}{} {}", subject.empty() ? "" : ", and ",
                                       change.autoscaled_pools.size() == 1 ? "pool" : "pools",
                                       format_names(change.autoscaled_pools));
    }
    const auto format_clause = [this](const char* prefix, const std::vector<std::string>& labels) {
      return labels.empty() ? "" : compose_text(" {} {}", prefix, format_names(labels));
    };
    switch (event.kind) {
      case NodeEvent::Kind::Drained:
        return {Sign::Loss, compose_text("drained {}: {}", subject, format_reason(*event.drain_after))};
      case NodeEvent::Kind::Returned:
        return {Sign::Gain,
                compose_text("returned {} to service (was drained: {})", subject, format_reason(*event.drain_before))};
      case NodeEvent::Kind::StillDrained:
        return {Sign::Other, compose_text("still drained {}: {} (was: {})", subject, format_reason(*event.drain_after),
                                          format_reason(*event.drain_before))};
      case NodeEvent::Kind::Added:
        return {Sign::Gain,
                compose_text("added {}{}{}", subject, format_clause("to", event.labels_gained),
                             event.drain_after ? " (drained: " + format_reason(*event.drain_after) + ")" : "")};
      case NodeEvent::Kind::Removed:
        return {Sign::Loss,
                compose_text("removed {}{}{}", subject, format_clause("from", event.labels_lost),
                             event.drain_before ? " (was drained: " + format_reason(*event.drain_before) + ")" : "")};
      case NodeEvent::Kind::Relabelled: break;
    }
    const bool both = !event.labels_gained.empty() && !event.labels_lost.empty();
    return {Sign::Other, compose_text("relabelled {}:{}{}{}", subject, format_clause("now with", event.labels_gained),
                                      both ? ";" : "", format_clause("no longer with", event.labels_lost))};
  }

  DiffLine make_wait_line(const WaitChange& change) const {
    return {change.is_worse() ? Sign::Loss : Sign::Gain,
            make_name(change.label_set->get_name()) + ": " + format_wait_change(change)};
  }

  DiffLine make_hardware_line(const HardwareChange& change) const {
    DiffLine line{Sign::Other,
                  change.labels.empty() ? "nodes " + format_names(change.hostlists) : format_names(change.labels)};
    const bool replaced = !change.before.empty() && !change.after.empty();
    for (const std::string& profile : change.before) {
      line.details.push_back((replaced ? "was: " : "no longer: ") + RichText(profile));
    }
    for (const std::string& profile : change.after) {
      line.details.push_back((replaced ? "now: " : "now also: ") + RichText(profile));
    }
    return line;
  }

  DiffLine make_quota_line(const QuotaChange& change) const {
    const QuotaHeadroom& before = change.before ? *change.before : *change.after;
    const QuotaHeadroom& after = change.after ? *change.after : *change.before;
    const char* state = !change.before ? "new, " : !change.after ? "removed, " : "";
    const char* unit = change.resource == Resource::Hosts  ? "hosts"
                       : change.resource == Resource::Gpus ? "GPUs"
                                                           : "CPUs";
    return {get_change_sign(change),
            compose_text("{}: {} {} left ({}limit {})", make_name(change.name),
                         format_difference(format_number(before.headroom), format_number(after.headroom)), unit, state,
                         format_difference(to_string(before.limit), to_string(after.limit)))};
  }

  std::vector<DiffLine> make_value_lines(const std::vector<Change<std::string>>& changes) const {
    std::vector<DiffLine> lines;
    for (const auto& group :
         group_by_key(changes, [](const auto& change) { return std::pair(change.before, change.after); })) {
      const Change<std::string>& change = *group.front();
      const RichText name = format_change_names(group);
      if (change.before && change.after) {
        lines.push_back({Sign::Other, name, {"was: " + RichText(*change.before), "now: " + RichText(*change.after)}});
      } else {
        lines.push_back(
            {get_change_sign(change), compose_text("{} {}: {}", change.after ? "added" : "removed", name,
                                                   RichText(change.after ? *change.after : *change.before))});
      }
    }
    return lines;
  }
};

}  // namespace

Document build_document(const DiffReport& report) { return SectionBuilder(report).build_document(); }

}  // namespace fleetc
