#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/object_builder.h"
#include "grammar/syntax_text.h"
#include "support/text.h"

namespace fleetc {

void Resolver::resolve_demand() {
  fleet_.jobs.reserve(declarations_.get_records(Kind::Job).size());
  for (const Record* record : declarations_.get_records(Kind::Job)) resolve_job(*record);
  for (const Record* record : declarations_.get_records(Kind::Peak)) {
    auto peak = build_object<Peak>(*record, *this);
    for (const auto& job : declarations_.match_records(Kind::Job, record->get_items("jobs")))
      peak.jobs.push_back({job.value->index});
    fleet_.peaks.push_back(std::move(peak));
  }
  for (const Record* record : declarations_.get_records(Kind::Allow)) resolve_allow(*record);
  for (const Record& record : declarations_.get_all_records()) {
    if (const OptionalField<Date> until = record.get_value<Date>("until")) {
      get_build_config().deadlines.push_back(
          {std::string(record.kind->keyword), std::string(record.name.text), *until});
    }
  }
  build_classes(fleet_, members_, budget_);
}

void Resolver::resolve_job(const Record& record) {
  Job job = build_object<Job>(record, *this);
  for (const Item& pattern : record.get_items("accelerator")) declarations_.expect_match(Kind::Accelerator, pattern);
  if (job.labels.empty() && !job.group && !job.workflow && !record.has_error) {
    front_.report_diagnostic(Code::MissingField, job.location, "runs-on", "this `job` needs `runs-on` or `group`")
        .set_help("add `runs-on = [LABEL]`");
  }
  fleet_.jobs.add_row(std::move(job));
}

void Resolver::resolve_allow(const Record& record) {
  const std::string_view name = record.name.text;
  const std::optional<Code> code = find_code(name);
  if (!code) {
    add_suggestion(front_
                       .report_diagnostic(Code::UnknownName, record.name.location, name,
                                          fmt::format("there is no code {}", quote_code(name)))
                       .set_help("`fleetc explain` lists the codes"),
                   front_.context.sources, name, suggest_code(name));
  } else if (info(*code).raised_by == stage::unwaivable) {
    front_.report_diagnostic(Code::BadValue, record.name.location, name, fmt::format("`{}` cannot be waived", name))
        .set_help(fmt::format("`fleetc explain {}` says how to fix it", name));
  } else {
    get_build_config().allows.emplace_back(build_object<Allow>(record, *this)).code = *code;
  }
}

}  // namespace fleetc
