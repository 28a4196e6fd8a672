#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/checks/demand.h"
#include "compiler/routing/groups.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::size_t max_demand_notes = 4;

std::string make_requirements_key(const ResourceRequirements& needs) {
  const auto& [cpus, memory, gpus, gpu_memory, accelerators, arch, hosts, disk, vendor, os, devices] = needs;
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {:?}", get_optional_value(cpus).value_or(0), memory ? memory->value.mib : 0,
                  gpus ? to_string(gpus->value) : "", gpu_memory ? to_string(gpu_memory->value.gb) : "",
                  arch ? to_string(arch->value) : "", get_optional_value(hosts).value_or(0), disk ? disk->value.mib : 0,
                  os ? to_string(os->value) : "", get_optional_value(vendor).value_or(""));
  for (const Device& device : get_optional_value(devices).value_or(std::vector<Device>()))
    key += fmt::format(" {} {:?}", device.count, device.name);
  for (const std::string& pattern : get_optional_value(accelerators).value_or(std::vector<std::string>()))
    key += '\n' + pattern;
  return key;
}

class MatchChecker {
 public:
  MatchChecker(const Demand& demand, const DemandSource& source, const Route& route, MatchGroups& groups,
               Router& router, Context& context)
      : demand_(demand),
        source_(source),
        route_(route),
        matches_(groups),
        router_(router),
        fleet_(router.get_fleet()),
        context_(context) {}

  DemandCheckResult check_matches() {
    if (route_.serving.empty() && route_.non_fleet_match == NonFleetMatch::None) {
      report_unroutable();
      return {.route = route_, .complete = true};
    }
    const bool is_not_linux = source_.needs_linux && report_non_linux();
    if (route_.depends_on_placeholder) return {.route = route_, .routable = true, .depends_on_placeholder = true};
    check_containers();
    if (demand_.requirements.has_any()) check_sizes();
    if (!is_not_linux) check_mixed_runners();
    check_gpu_waste();
    const std::string reasons = format_unchecked_reasons();
    if (!reasons.empty() && source_.reports_unchecked)
      report_diagnostic(Code::NotChecked, fmt::format("{} is not fully checked: {}", format_requester(), reasons));
    return {.route = route_, .routable = true, .complete = reasons.empty(), .unchecked_reasons = reasons};
  }

 private:
  std::string_view get_subject() const { return source_.subject.empty() ? demand_.name : source_.subject; }

  std::string format_requester() const { return fmt::format("{} {}", source_.noun, quote_code(demand_.name)); }

  std::string format_request() const {
    std::vector<std::string> parts;
    parts.reserve(demand_.labels.size());
    for (const auto& label : demand_.labels) parts.push_back(quote_code(format_label(label.value)));
    if (demand_.group) parts.push_back("group " + quote_code(format_label(demand_.group->value)));
    return format_list(parts);
  }

  // Reports at the first custom label, which is the one that a user would change.
  Diagnostic& report_diagnostic(Code code, std::string message) {
    const auto custom =
        static_cast<std::size_t>(std::ranges::find(route_.offers, false, &Offer::is_default) - route_.offers.begin());
    const std::size_t label = custom < demand_.labels.size() ? custom : 0;
    const SourceLocation& location = demand_.labels.empty()
                                         ? (demand_.group ? demand_.group->location : demand_.location)
                                         : demand_.labels[label].location;
    return source_.add_origin_notes(
        context_.diagnostics.add_diagnostic(code, location, get_subject(), std::move(message)), label);
  }

  Note make_note(std::string_view fact, const MatchGroups::Selection& selection) {
    return {fmt::format("{}: {}", fact, matches_.describe_pools(selection)), matches_.get_span(selection)};
  }

  void report_unroutable() {
    const auto [reason, remedy] = explain_unroutable();
    Diagnostic& diagnostic = report_diagnostic(
        Code::JobUnroutable, fmt::format("{} asks for {}, but {}", format_requester(), format_request(), reason));
    std::optional<std::vector<Note>>& notes = matches_.unroutable_notes;
    if (!notes) notes = route_.out_of_service.empty() ? make_near_miss_notes() : make_out_of_service_notes();
    diagnostic.notes.append_range(*notes);
    diagnostic.set_help(format_waiver_help(remedy, Code::JobUnroutable, get_subject()));
  }

  // Returns the reason why no runner matches the job, and the remedy.
  std::pair<std::string, std::string_view> explain_unroutable() const {
    if (!route_.out_of_service.empty()) {
      return {"no such runner is in service",
              route_.out_of_service.front().exhausted_quota ? "raise the quota" : "bring a runner into service"};
    }
    Demand unscoped = demand_;
    unscoped.repository.clear();
    if (!router_.route_demand(unscoped).serving.empty())
      return {"no such runner serves " + quote_code(demand_.repository),
              "add the repository to a pool's `repositories`"};
    const Offer* only = route_.offers.size() == 1 && !demand_.group ? &route_.offers.front() : nullptr;
    if (only != nullptr && !only->carriers.empty() && fleet_.get_pool(only->carriers.front()).start_label)
      return {"that label alone starts no runner", "ask for the pool's start label, in its own letter case"};
    return {route_.offers.size() > 1 ? "no single runner has them all" : "no runner has that",
            "ask for less, or give one pool all of it"};
  }

  std::vector<Note> make_out_of_service_notes() const {
    Diagnostic notes;
    add_out_of_service_notes(fleet_, get_class_ids(route_.out_of_service), notes);
    std::map<QuotaId, std::vector<ClassId>> by_quota;
    for (const Match& match : route_.out_of_service) {
      if (match.exhausted_quota) by_quota[*match.exhausted_quota].push_back(match.runners);
    }
    for (const auto& [id, runners] : by_quota) {
      if (notes.notes.size() > max_demand_notes) break;
      const Quota& quota = fleet_.quotas[id];
      notes.add_note(
          fmt::format("quota {} leaves {} no runner", quote_code(quota.name), fleet_.describe_runners(runners)),
          quota.location.span);
    }
    return std::move(notes.notes);
  }

  std::vector<Note> make_near_miss_notes() const {
    std::vector<Note> notes;
    const bool requests_default = std::ranges::any_of(route_.offers, &Offer::is_default);
    for (const NearMiss& miss : router_.find_near_misses(demand_, route_)) {
      if (notes.size() == max_demand_notes) break;
      const Pool& pool = fleet_.get_pool(miss.runners.front());
      const std::string_view cause =
          pool.kubernetes ? " (a scale set has no default labels)" : " (`default-labels` is false)";
      notes.push_back({fmt::format("{}: without {}{}", fleet_.describe_runners(miss.runners), format_list(miss.missing),
                                   pool.default_labels || !requests_default ? "" : cause),
                       pool.location.span});
    }
    if (const auto suggestion =
            demand_.group ? suggest_group(fleet_, demand_.group->value, context_.budget) : std::nullopt)
      notes.push_back({"the fleet has a group " + quote_code(*suggestion), {}});
    return notes;
  }

  // Reports `job-not-linux` if the job may run on another OS, and returns whether it did.
  bool report_non_linux() {
    std::optional<Os> other;
    std::vector<Note> notes;
    for (const Offer& offer : route_.offers) {
      if (offer.os.value_or(Os::Linux) != Os::Linux) other = offer.os;
    }
    if (route_.non_fleet_runner && route_.non_fleet_runner->os.value_or(Os::Linux) != Os::Linux)
      other = route_.non_fleet_runner->os;
    for (const auto& [os, selection] : matches_.by_os) {
      if (os == Os::Linux) continue;
      other = os;
      notes.push_back(make_note(to_string(os), selection));
    }
    // If no possible match runs Linux, it is irrelevant which of the uncertain ones really match.
    const auto may_be_linux = [](const MatchGroups::Group& group) {
      return group.pool->os.value_or(Os::Linux) == Os::Linux;
    };
    if (!other && route_.non_fleet_match == NonFleetMatch::None && std::ranges::none_of(matches_.groups, may_be_linux))
      other = matches_.groups.front().pool->os;
    if (!other) return false;
    const auto& [key, location] = *source_.needs_linux;
    Diagnostic& diagnostic = report_diagnostic(
        Code::JobNotLinux,
        fmt::format("{} needs Linux for its `{}`, but with {} it {} on {}", format_requester(), key, format_request(),
                    matches_.by_os.contains(Os::Linux) ? "may land" : "runs", to_string(*other)));
    diagnostic.add_note(fmt::format("`{}` is set here", key), location.span);
    diagnostic.notes.append_range(notes);
    diagnostic.set_help(format_waiver_help("ask for a Linux runner", Code::JobNotLinux, get_subject()));
    return true;
  }

  // Reports `job-container` if the job may land on a runner that requires a container, or that cannot run one.
  void check_containers() {
    for (const ContainerSupport support : {ContainerSupport::Required, ContainerSupport::Unsupported}) {
      const bool is_required = support == ContainerSupport::Required;
      if (is_required ? !source_.lacks_container : !source_.needs_linux) continue;
      const auto conflicts = matches_.by_container_support.find(support);
      if (conflicts == matches_.by_container_support.end()) continue;
      const MatchGroups::Selection& selection = conflicts->second;
      const std::string problem =
          is_required ? "has no `container`, but may land on a runner that requires one"
                      : fmt::format("has `{}`, but may land on a runner without Docker", source_.needs_linux->value);
      Diagnostic& diagnostic = report_diagnostic(Code::JobContainer, fmt::format("{} {}", format_requester(), problem));
      if (!is_required)
        diagnostic.add_note(fmt::format("`{}` is set here", source_.needs_linux->value),
                            source_.needs_linux->location.span);
      diagnostic
          .add_note(fmt::format("containers are {}: {}", to_string(support), matches_.describe_pools(selection)),
                    matches_.groups[selection.front()].pool->containers->location.span)
          .set_help(format_waiver_help(is_required ? "add a `container`, or ask for another runner"
                                                   : "set the scale set's `containerMode`, or ask for another runner",
                                       Code::JobContainer, get_subject()));
    }
  }

  // Reports `job-mixed` if the runners differ in `Fact` (OS or architecture), and returns whether it did.
  template <class Fact>
  bool report_mixed_runners(const std::map<Fact, MatchGroups::Selection>& by_fact, std::optional<Fact> outside) {
    const bool outside_differs = outside && !by_fact.contains(*outside);
    if (by_fact.size() + (outside_differs ? 1 : 0) < 2) return false;
    std::vector<std::string> names;
    std::vector<Note> notes;
    for (const auto& [fact, selection] : by_fact) {
      names.emplace_back(to_string(fact));
      notes.push_back(make_note(to_string(fact), selection));
    }
    if (outside_differs) {
      names.emplace_back(to_string(*outside));
      notes.push_back({fmt::format("{}: {}", names.back(), route_.non_fleet_runner->name), {}});
    }
    Diagnostic& diagnostic =
        report_diagnostic(Code::JobMixed, fmt::format("{} asks for {}, and may land on {}", format_requester(),
                                                      format_request(), format_list(names, "or")));
    diagnostic.notes.append_range(notes);
    diagnostic.set_help(format_waiver_help("add a label that only one of these has", Code::JobMixed, get_subject()));
    return true;
  }

  void check_mixed_runners() {
    // If the job requires an OS or an architecture, `job-too-large` already reports runners of another one.
    if (!demand_.requirements.os &&
        report_mixed_runners(matches_.by_os, route_.non_fleet_runner ? route_.non_fleet_runner->os : std::nullopt))
      return;
    if (!demand_.requirements.arch)
      report_mixed_runners(matches_.by_arch,
                           route_.non_fleet_runner ? route_.non_fleet_runner->hardware.arch : std::nullopt);
  }

  void check_gpu_waste() {
    if (demand_.requirements.requires_gpu() || demand_.force_name_labels) return;
    if (matches_.with_gpus.empty() || matches_.without_gpus.empty()) return;
    Diagnostic& diagnostic = report_diagnostic(
        Code::JobWasteful, fmt::format("{} asks for no GPU, but may take a GPU runner", format_requester()));
    diagnostic.notes.push_back(make_note("with GPUs", matches_.with_gpus));
    diagnostic.notes.push_back(make_note("without", matches_.without_gpus));
    diagnostic.set_help(
        format_waiver_help("add a label that only one of the two kinds has", Code::JobWasteful, get_subject()));
  }

  void check_sizes() {
    check_pool_sizes();
    if (route_.non_fleet_match == NonFleetMatch::None) return;
    if (!route_.non_fleet_runner) {
      unchecked_reasons_.emplace_back("runners outside the fleet may take it, and their hardware is unknown");
      return;
    }
    for (const UnmetRequirement& requirement :
         find_unmet_requirements(*route_.non_fleet_runner, demand_.requirements)) {
      if (requirement.actual.empty()) {
        unchecked_reasons_.push_back(
            fmt::format("the {} of {} is unknown", requirement.unknown_property, route_.non_fleet_runner->name));
      } else {
        report_too_large(requirement, {{fmt::format("{}: {}", route_.non_fleet_runner->name, requirement.actual), {}}});
      }
    }
  }

  void check_pool_sizes() {
    std::string key = make_requirements_key(demand_.requirements);
    if (matches_.met_requirements.contains(key)) return;
    struct UnmetGroup {
      UnmetRequirement requirement;
      std::map<std::string, MatchGroups::Selection> by_actual;
    };
    std::map<std::pair<Span, std::string>, UnmetGroup> by_requirement;
    std::vector<std::vector<UnmetRequirement>> unmet_by_group;
    for (const MatchGroups::Group& group : matches_.groups) {
      unmet_by_group.push_back(find_unmet_requirements(fleet_, *group.pool, demand_.requirements));
      const std::size_t device_count = demand_.requirements.devices ? demand_.requirements.devices->value.size() : 0;
      for (const Pool& variant : group.pool->get_variants())
        context_.budget.consume_work(cost::match + device_count * (cost::value + variant.hardware.devices.size()),
                                     demand_.location.span);
      context_.budget.consume_work(unmet_by_group.back().size() * cost::value, demand_.location.span);
    }
    // If every runner is too small, it does not matter which of them serve the job's repository.
    const bool all_are_too_small = std::ranges::all_of(unmet_by_group, [](const std::vector<UnmetRequirement>& each) {
      return std::ranges::any_of(each, [](const UnmetRequirement& requirement) { return !requirement.actual.empty(); });
    });
    for (std::size_t i = 0; i < unmet_by_group.size(); ++i) {
      const MatchGroups::Group& group = matches_.groups[i];
      for (const UnmetRequirement& requirement : unmet_by_group[i]) {
        if (requirement.actual.empty()) {
          unknown_facts_[requirement.unknown_property].push_back(i);
        } else if (group.unknown.empty() || (group.unknown == "repository" && all_are_too_small)) {
          UnmetGroup& unmet =
              by_requirement.try_emplace({requirement.location.span, requirement.expected}, UnmetGroup{requirement, {}})
                  .first->second;
          unmet
              .by_actual[requirement.actual +
                         (requirement.machine.empty() ? "" : " on " + quote_code(requirement.machine))]
              .push_back(i);
        } else {
          unknown_facts_[fmt::format("`{}`", group.unknown)].push_back(i);
        }
      }
    }
    if (by_requirement.empty() && unknown_facts_.empty()) matches_.met_requirements.insert(std::move(key));
    for (auto& [need, unmet] : by_requirement) {
      std::vector<Note> notes;
      for (const auto& [actual, selection] : unmet.by_actual) {
        if (notes.size() == max_demand_notes) break;
        notes.push_back(
            {fmt::format("{}: {}", matches_.describe_pools(selection), actual), matches_.get_span(selection)});
      }
      unmet.requirement.actual = unmet.by_actual.begin()->first;
      report_too_large(unmet.requirement, notes);
    }
  }

  void report_too_large(const UnmetRequirement& requirement, const std::vector<Note>& notes) {
    Diagnostic& diagnostic =
        context_.diagnostics.add_diagnostic(Code::JobTooLarge, requirement.location, get_subject(),
                                            fmt::format("{} needs {}, but may land on a runner with {}",
                                                        format_requester(), requirement.expected, requirement.actual));
    diagnostic.notes.append_range(notes);
    source_.add_origin_notes(diagnostic, 0)
        .set_help(format_waiver_help("ask for a label that only runners large enough have", Code::JobTooLarge,
                                     get_subject()));
  }

  std::string format_unchecked_reasons() {
    if (!route_.provider_unknown_reason.empty()) {
      unchecked_reasons_.push_back(route_.provider_unknown_reason);
    } else if (route_.non_fleet_match != NonFleetMatch::Certain && !matches_.has_certain_match) {
      for (const auto& [fact, selection] : matches_.by_unknown_fact) {
        MatchGroups::Selection& unknown = unknown_facts_[fmt::format("`{}`", fact)];
        unknown.append_range(selection);
      }
      if (route_.non_fleet_match == NonFleetMatch::Possible)
        unchecked_reasons_.push_back("it is unknown whether a runner outside the fleet has " + format_request());
    }
    for (auto& [fact, selection] : unknown_facts_) {
      sort_unique(selection);
      const std::string& pools = matches_.describe_pools(selection);
      unchecked_reasons_.push_back(format_unknown_fact(fact, pools));
    }
    return format_list(unchecked_reasons_);
  }

  const Demand& demand_;
  const DemandSource& source_;
  const Route& route_;
  MatchGroups& matches_;
  Router& router_;
  const Fleet& fleet_;
  Context& context_;
  std::map<std::string, MatchGroups::Selection> unknown_facts_;
  std::vector<std::string> unchecked_reasons_;
};

}  // namespace

DemandCheckResult check_reached_runners(const Demand& demand, const DemandSource& source, const Route& route,
                                        MatchGroups& groups, Router& router, Context& context) {
  return MatchChecker(demand, source, route, groups, router, context).check_matches();
}

}  // namespace fleetc
