#include "compiler/checks/labels.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/checks/shared_messages.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::optional<std::string_view> find_registration_error(std::string_view label) {
  constexpr std::size_t max_label_length = 256;
  if (trim_whitespace(label).empty()) return "it is empty";
  if (label.contains(',')) return "a comma separates labels";
  if (count_code_points(label) > max_label_length) return "it is longer than 256 characters";
  return std::nullopt;
}

class LabelChecker {
 public:
  LabelChecker(Router& router, Context& context) : router_(router), fleet_(router.get_fleet()), context_(context) {}

  void check_label(LabelId id) {
    const Label& label = fleet_.labels[id];
    const Offer offer = router_.find_offer(label.name);
    check_registrable(label.name, label.location);
    if (offer.os || offer.arch) check_default_label(id, offer);
    if (!label.carriers.empty() && offer.is_hosted) {
      report_diagnostic(Code::LabelReserved, label,
                        fmt::format("{} is the name of a GitHub-hosted runner", quote_code(label.name)))
          .add_note("a job that asks for it may run on either")
          .set_help(format_waiver_help("choose another name", Code::LabelReserved, label.name));
    }
    check_spelling(id, offer);
    if (offer.spellings.front() == id) check_in_service(label, offer);
    if (label.within && check_label_exists(*label.within)) check_within(label);
    if (label.replaced_by && check_label_exists(*label.replaced_by)) check_replacement_cycle(label);
  }

  void check_name_labels(const Pool& pool) {
    for (const NameRun& run : fleet_.nodes.get_hostlist({&pool.nodes->value, 1}))
      check_registrable(run.get_name(), pool.nodes->location);
  }

 private:
  Diagnostic& report_diagnostic(Code code, const Label& label, std::string message) {
    return context_.diagnostics.add_diagnostic(code, label.location, label.name, std::move(message));
  }

  void check_registrable(const std::string& name, const SourceLocation& location) {
    if (const auto cause = find_registration_error(name)) {
      context_.diagnostics
          .add_diagnostic(Code::LabelInvalid, location, name,
                          fmt::format("GitHub cannot register {}: {}", quote_code(name), *cause))
          .set_help("rename the label; several labels are written as in `[a, b]`");
    }
  }

  void check_default_label(LabelId id, const Offer& offer) {
    const Label& label = fleet_.labels[id];
    for (const ClassId runners : label.carriers) {
      const Pool& pool = fleet_.get_pool(runners);
      const bool wrong_os = offer.os && pool.os && pool.os != offer.os;
      if (!wrong_os && !(offer.arch && pool.arch && !can_refer_to(*offer.arch, *pool.arch))) continue;
      context_.diagnostics
          .add_diagnostic(Code::LabelInvalid, get_label_location(fleet_, pool, id), label.name,
                          fmt::format("default label {} contradicts pool {}, which is {}", quote_code(label.name),
                                      quote_code(pool.name), wrong_os ? to_string(*pool.os) : to_string(*pool.arch)))
          .set_help(format_waiver_help("remove the label", Code::LabelInvalid, label.name));
    }
  }

  void check_spelling(LabelId id, const Offer& offer) {
    const Label& label = fleet_.labels[id];
    const Declared* other = offer.spellings.front() != id ? &fleet_.labels[offer.spellings.front()] : nullptr;
    if (other == nullptr && offer.external != nullptr && offer.external->name != label.name &&
        equals_ignoring_case(offer.external->name, label.name)) {
      other = offer.external;
    }
    if (other == nullptr || offer.is_default) return;
    set_fix(report_diagnostic(
                Code::LabelCase, label,
                fmt::format("{} differs from {} only in case", quote_code(label.name), quote_code(other->name)))
                .add_note("the other spelling is here", other->location.span)
                .set_help("use one spelling: they are one label to GitHub, but two to actionlint"),
            context_.sources, label.name, other->name);
  }

  void check_in_service(const Label& label, const Offer& offer) {
    const auto is_in_service = [this](ClassId runners) { return fleet_.classes[runners].is_in_service(); };
    if (std::ranges::any_of(offer.carriers, is_in_service) || offer.external != nullptr || offer.is_hosted) return;
    // A replaced label is expected to have no runners. Runners carry default and name labels implicitly.
    if (label.replaced_by || (offer.carriers.empty() && offer.is_offered())) return;
    Diagnostic& diagnostic = report_diagnostic(
        Code::LabelDrained, label,
        fmt::format("no runner {}has {}", offer.carriers.empty() ? "" : "in service ", quote_code(label.name)));
    add_out_of_service_notes(fleet_, offer.carriers, diagnostic);
    diagnostic.set_help(format_waiver_help("give the label to a runner in service", Code::LabelDrained, label.name));
  }

  bool check_label_exists(const Located<std::string>& name) {
    const Offer offer = router_.find_offer(name.value);
    if (offer.is_offered() || !offer.spellings.empty()) return true;
    add_suggestion(context_.diagnostics
                       .add_diagnostic(Code::UnknownName, name.location, name.value,
                                       fmt::format("there is no label {}", quote_code(name.value)))
                       .set_help("give a pool that label"),
                   context_.sources, name.value, router_.suggest_label(name.value));
    return false;
  }

  void check_within(const Label& label) {
    const Offer outer = router_.find_offer(label.within->value);
    context_.budget.consume_work(label.carriers.size() * cost::match, label.location.span);
    std::vector<ClassId> outside;
    for (const ClassId runners : label.carriers) {
      const std::optional<Match> match = router_.match_offer(runners, outer);
      if (!match || (match->only_node && fleet_.classes[runners].size > 1)) outside.push_back(runners);
    }
    if (outside.empty()) return;
    context_.diagnostics
        .add_diagnostic(Code::LabelOutside, label.within->location, label.name,
                        fmt::format("{} must stay within {}, but is also on {}", quote_code(label.name),
                                    quote_code(label.within->value), fleet_.describe_runners(outside)))
        .add_note("declared here", fleet_.get_pool(outside.front()).location.span)
        .set_help(format_waiver_help(
            fmt::format("give them {}, take {} from them", quote_code(label.within->value), quote_code(label.name)),
            Code::LabelOutside, label.name));
  }

  void check_replacement_cycle(const Label& label) {
    const Label* current = &label;
    for (std::size_t steps = 0; steps < limits::depth && current->replaced_by; ++steps) {
      const Offer next = router_.find_offer(current->replaced_by->value);
      if (next.spellings.empty()) return;
      current = &fleet_.labels[next.spellings.front()];
      if (current < &label) return;  // Only the first label of a cycle reports it.
      if (current != &label) continue;
      context_.diagnostics
          .add_diagnostic(Code::Cycle, label.replaced_by->location, label.name,
                          fmt::format("{} is in the end replaced by itself", quote_code(label.name)))
          .set_help("remove one `replaced-by`");
      return;
    }
  }

  Router& router_;
  const Fleet& fleet_;
  Context& context_;
};

}  // namespace

void check_labels(Router& router, Context& context) {
  LabelChecker checker(router, context);
  for (const LabelId id : router.get_fleet().labels.get_ids()) checker.check_label(id);
  for (const Pool& pool : router.get_fleet().pools) {
    if (pool.name_labels && pool.nodes) checker.check_name_labels(pool);
  }
}

}  // namespace fleetc
