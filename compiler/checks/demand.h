// Converts a route into diagnostics, for declared jobs, workflow jobs and master configs.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/checks/match_groups.h"
#include "compiler/checks/shared_messages.h"
#include "fleetc/context.h"
#include "fleetc/routing.h"

namespace fleetc {

// Describes where a demand comes from.
struct DemandSource {
  std::string_view noun = "job";  // As in "job `test` asks for ...".
  // Notes that trace each label from its source text to the job. Empty, or one entry per label.
  std::span<const std::vector<Note>> origin_notes = {};
  // The subject of diagnostics on the whole demand, if it differs from the demand's name. For a workflow job it is
  // `FILE/ID`, or `OWNER/NAME/FILE/ID` in another repository.
  std::string_view subject = {};
  // The job's key that requires a Linux runner, if any: `container` or `services`.
  OptionalField<std::string> needs_linux = {};
  bool lacks_container = false;  // It is a workflow job that is known to have no `container`.
  // False if the caller reports `unchecked_reasons` itself, to emit one note for a job with several demands.
  bool reports_unchecked = true;

  // Appends `origin_notes[label_index]` to the notes of `diagnostic`.
  Diagnostic& add_origin_notes(Diagnostic& diagnostic, std::size_t label_index) const;
};

struct DemandCheckResult {
  const Route& route;     // Owned by the router.
  bool routable = false;  // Some runner may accept the job.
  bool complete = false;  // The result depends on no unknown value.
  // The result depends on a placeholder in a label. The caller knows its cause, and reports `not-checked`.
  bool depends_on_placeholder = false;
  std::string unchecked_reasons = {};  // Other unknowns, as text that follows "is not fully checked: ".
};

class DemandChecker {
 public:
  DemandChecker(Router& router, Context& context);

  // Checks the labels of `demand` and the runners that they match. The labels and the group may contain placeholders. A
  // diagnostic on a label is located at that label and does not name the job, so it is reported once for all demands
  // that use the label.
  DemandCheckResult check_demand(const Demand& demand, const DemandSource& source = {});
  // Checks only the individual labels, for a demand whose other labels are unknown.
  void check_labels(const Demand& demand, const DemandSource& source = {});
  // Records that jobs used `route`, without checking it.
  void record_route(const Route& route) { get_match_groups({}, route); }
  // Records that some input was not read or evaluated, and so might request any label.
  void record_unknown_demand() { has_unknown_demand_ = true; }
  // Reports `label-unused` for the labels that no demand so far requests or might request.
  void report_unused_labels();

  Router& get_router() { return router_; }

 private:
  MatchGroups& get_match_groups(const Demand& demand, const Route& route);
  bool has_seen_repository(const std::string& pattern) const;
  bool may_be_requested(LabelId id) const;

  Router& router_;
  Context& context_;
  std::unordered_map<const Route*, MatchGroups> matches_;
  Table<bool, Label> requested_;
  Table<bool, Pool> reached_;
  std::set<std::string> repositories_;  // The repositories of the demands so far, in lower case.
  bool has_unknown_demand_ = false;
};

// Checks the labels and the group of a demand individually.
// Reports `label-unknown`, `label-case`, `label-replaced`, `label-retiring`, `group-unknown` and provider errors.
void check_requested_labels(const Demand& demand, const DemandSource& source, const Route& route, Router& router,
                            Context& context);

// Checks the runners that match a demand whose labels are all known to exist.
// Reports `job-unroutable`, `job-too-large`, `job-not-linux`, `job-container`, `job-mixed`, `job-wasteful` and
// `not-checked`.
DemandCheckResult check_reached_runners(const Demand& demand, const DemandSource& source, const Route& route,
                                        MatchGroups& groups, Router& router, Context& context);

}  // namespace fleetc
