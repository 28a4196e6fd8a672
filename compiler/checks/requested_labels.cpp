#include <fmt/format.h>

#include <algorithm>

#include "compiler/checks/demand.h"
#include "compiler/routing/groups.h"
#include "compiler/routing/label_matches.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string format_external_declaration(std::string_view label) {
  return fmt::format("`external {}`", write_text(format_label(escape_glob(label))));
}

class RequestedLabelChecker {
 public:
  RequestedLabelChecker(const Demand& demand, std::size_t index, const DemandSource& source, const Route& route,
                        Router& router, Context& context)
      : label_(demand.labels[index]),
        name_(label_.value),
        index_(index),
        source_(source),
        route_(route),
        offer_(route.offers[index]),
        router_(router),
        fleet_(router.get_fleet()),
        context_(context) {}

  void check_label() {
    if (offer_.is_parameter) return;
    if (offer_.expansion) {
      if (!offer_.is_offered()) report_unmatched_pattern();
      return;
    }
    const Label* replaced = check_replacement();
    if (offer_.is_offered()) {
      check_retirement();
      check_spelling();
    } else if (offer_.hosted != nullptr && replaced == nullptr) {
      report_not_hosted(*offer_.hosted);
    } else {
      report_unknown_label(replaced);
    }
  }

 private:
  Diagnostic& report_diagnostic(Code code, std::string message) {
    return source_.add_origin_notes(
        context_.diagnostics.add_diagnostic(code, label_.location, format_label(name_), std::move(message)), index_);
  }

  std::string format_help(std::string_view remedy) const {
    return format_waiver_help(fmt::format("{}, declare {}", remedy, format_external_declaration(name_)),
                              Code::LabelUnknown, format_label(name_));
  }

  const Label* check_replacement() {
    for (const LabelId id : offer_.spellings) {
      const Label& label = fleet_.labels[id];
      if (!label.replaced_by) continue;
      const auto& [successor, location] = *label.replaced_by;
      set_fix(report_diagnostic(Code::LabelReplaced,
                                fmt::format("{} is replaced by {}", quote_code(name_), quote_code(successor)))
                  .add_note("the fleet says so here", location.span)
                  .set_help("ask for " + quote_code(successor)),
              context_.sources, name_, successor);
      return &label;
    }
    return nullptr;
  }

  void check_retirement() {
    const std::optional<Date> today = router_.get_today();
    if (!offer_.is_hosted || !today || !offer_.hosted->is_retiring(*today)) return;
    const bool has_other_runners =
        !offer_.carriers.empty() || (offer_.external != nullptr && get_glob_literal(offer_.external->name));
    if (has_other_runners) return;
    const std::string successor(offer_.hosted->find_stable_successor(today));
    set_fix(report_diagnostic(Code::LabelRetiring, fmt::format("GitHub retires {} on {}", quote_code(name_),
                                                               to_string(*offer_.hosted->last_day)))
                .set_help(format_waiver_help("ask for " + quote_code(successor), Code::LabelRetiring, name_)),
            context_.sources, name_, successor);
  }

  void report_not_hosted(const HostedLabel& hosted) {
    if (hosted.is_larger) {
      report_diagnostic(Code::LabelUnknown, "the fleet has no runner with the label " + quote_code(name_))
          .add_note("it names a larger runner, which exists only where an organisation has set it up")
          .set_help(fmt::format("if yours has, declare {}", format_external_declaration(name_)));
      return;
    }
    const std::string successor(hosted.find_stable_successor(router_.get_today()));
    set_fix(report_diagnostic(Code::LabelUnknown,
                              fmt::format("GitHub retired {} on {}", quote_code(name_), to_string(*hosted.last_day)))
                .set_help(fmt::format("ask for {}, or declare {} if other runners have taken over the name",
                                      quote_code(successor), format_external_declaration(name_))),
            context_.sources, name_, successor);
  }

  void report_unmatched_pattern() {
    Diagnostic& diagnostic = report_diagnostic(
        Code::LabelUnknown,
        fmt::format("the fleet has no runner with a label of the form {}", quote_code(format_label(name_))));
    diagnostic.add_note("`*` represents text that is not known until the workflow runs");
    add_parameter_note(diagnostic);
    diagnostic.set_help(format_help("correct the text around it"));
  }

  void report_unknown_label(const Label* replaced) {
    Diagnostic& diagnostic =
        report_diagnostic(Code::LabelUnknown, "the fleet has no runner with the label " + quote_code(name_));
    // A duplicate of an earlier diagnostic has an empty message and needs no help text.
    if (diagnostic.message.empty()) return;
    if (name_.starts_with('[') || name_.starts_with('{') || name_.starts_with('"')) {
      diagnostic.set_help("GitHub takes this JSON text as one label; read it with `fromJSON(...)`");
      return;
    }
    if (is_runs_on_query(name_)) {
      diagnostic.set_help("add `read runs-on` to the fleet if RunsOn serves this job");
      return;
    }
    if (const Pool* pool = router_.find_pool(name_))
      diagnostic.add_note("a pool has that name, but its `labels` replace it", pool->location.span);
    if (fleet_.nodes.find_node(name_))
      diagnostic.add_note("a node has that name, but its pool does not set `name-labels = true`");
    if (name_.contains(',')) diagnostic.add_note("several labels are written as a list, as in `[a, b]`");
    add_parameter_note(diagnostic);
    add_suggestion(
        diagnostic.set_help(format_help("give a pool the label") + "; `check --runners` shows whether GitHub has one"),
        context_.sources, name_, replaced != nullptr ? replaced->replaced_by->value : router_.suggest_label(name_));
  }

  void add_parameter_note(Diagnostic& diagnostic) const {
    if (name_.find_first_of("=:") == std::string::npos) return;
    for (const Offer& other : route_.offers) {
      if (other.external == nullptr) continue;
      diagnostic.add_note(fmt::format("if it is a setting for {}, add it to that external's `parameters`",
                                      quote_code(other.external->name)),
                          other.external->location.span);
      return;
    }
  }

  void check_spelling() {
    if (offer_.is_default || offer_.is_hosted) return;
    if (offer_.spellings.empty() && !offer_.node && offer_.external == nullptr) return;
    const auto is_exact_match = [this](LabelId id) { return fleet_.labels[id].name == name_; };
    if (std::ranges::any_of(offer_.spellings, is_exact_match) ||
        (offer_.node && fleet_.nodes.get_name(*offer_.node) == name_) ||
        (offer_.external != nullptr && matches_glob(offer_.external->name, name_)))
      return;
    const auto [spelling, location] = get_declared_spelling();
    set_fix(report_diagnostic(Code::LabelCase,
                              fmt::format("{} differs from {} only in case", quote_code(name_), quote_code(spelling)))
                .add_note("the fleet spells it so here", location.span)
                .set_help("use one spelling: GitHub ignores case, but actionlint does not"),
            context_.sources, name_, equals_ignoring_case(name_, spelling) ? std::optional(spelling) : std::nullopt);
  }

  Located<std::string> get_declared_spelling() const {
    if (offer_.spellings.empty() && offer_.node)
      return {fleet_.nodes.get_name(*offer_.node), fleet_.nodes.get_run(*offer_.node).location};
    const Declared& declared = offer_.spellings.empty() ? static_cast<const Declared&>(*offer_.external)
                                                        : fleet_.labels[offer_.spellings.front()];
    return {declared.name, declared.location};
  }

  const Located<std::string>& label_;
  const std::string& name_;
  std::size_t index_;
  const DemandSource& source_;
  const Route& route_;
  const Offer& offer_;
  Router& router_;
  const Fleet& fleet_;
  Context& context_;
};

void report_unknown_group(const Located<std::string>& group, const Fleet& fleet, Context& context) {
  const auto& [name, location] = group;
  add_suggestion(
      context.diagnostics
          .add_diagnostic(Code::GroupUnknown, location, name, "the fleet has no runner group " + quote_code(name))
          .set_help(format_waiver_help(fmt::format("give a pool that `group`, declare `external {} {{ kind = group }}`",
                                                   write_text(escape_glob(name))),
                                       Code::GroupUnknown, name)),
      context.sources, name, suggest_group(fleet, name, context.budget));
}

void report_provider_error(const ProviderResponse::Rejection& refusal, const Demand& demand, const DemandSource& source,
                           Diagnostics& diagnostics) {
  std::string_view subject = refusal.subject;
  if (subject.empty()) subject = source.subject.empty() ? demand.name : source.subject;
  Diagnostic& diagnostic =
      diagnostics.add_diagnostic(refusal.code, demand.labels[refusal.label_index].location, subject, refusal.message);
  diagnostic.notes.append_range(refusal.notes);
  source.add_origin_notes(diagnostic, refusal.label_index)
      .set_help(format_waiver_help(refusal.help, refusal.code, subject));
}

}  // namespace

void check_requested_labels(const Demand& demand, const DemandSource& source, const Route& route, Router& router,
                            Context& context) {
  for (std::size_t i = 0; i < demand.labels.size(); ++i)
    RequestedLabelChecker(demand, i, source, route, router, context).check_label();
  if (route.has_unknown_group) report_unknown_group(*demand.group, router.get_fleet(), context);
  if (route.rejection) report_provider_error(*route.rejection, demand, source, context.diagnostics);
}

}  // namespace fleetc
