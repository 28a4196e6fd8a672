#include <array>

#include "report/json/values.h"

namespace fleetc {

// The overloads are `static`, because argument-dependent lookup skips an unnamed namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static Json make_json(const PastUsage& use) {
  return {{"jobs", use.jobs}, {"shared_jobs", use.shared_jobs}, {"last_used", make_json(use.last_used)}};
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

class UsesWriter {
 public:
  explicit UsesWriter(const UsesReport& report)
      : compilation_(report.compilation), paths_(compilation_.sources, report.base) {}

  Json operator()(const LabelUses& uses) {
    return {{"label", uses.name},
            {"pool", uses.pool ? Json(compilation_.fleet.pools[*uses.pool].name) : Json()},
            {"offered", uses.is_offered},
            {"jobs", make_uses_json(uses.jobs)},
            {"unchecked", make_uses_json(uses.unchecked)},
            {"label_history", make_json(uses.label_history)},
            {"history", make_json(uses.pool_history)}};
  }

  Json operator()(const std::vector<PoolUses>& pools) {
    Json rows = Json::array();
    for (const PoolUses& uses : pools) {
      rows.push_back({{"name", compilation_.fleet.pools[uses.pool].name},
                      {"runners", make_json(uses.runners)},
                      {"jobs", uses.jobs},
                      {"unchecked", uses.unchecked},
                      {"repositories", uses.repositories},
                      {"widest", uses.largest_job ? make_use_json(*uses.largest_job) : Json()},
                      {"history", make_json(uses.past_usage)}});
    }
    return {{"pools", std::move(rows)}};
  }

 private:
  Json make_use_json(const JobUse& use) {
    Json json = make_json(use.name);
    json["file"] = paths_[use.span.file];
    json["line"] = compilation_.sources[use.span.file].position(use.span.begin).line;
    json["label_sets"] = use.label_sets;
    json.update(make_json(use.concurrency));
    return json;
  }

  Json make_uses_json(const std::vector<JobUse>& uses) {
    return build_json_array(uses, [this](const JobUse& use) { return make_use_json(use); });
  }

  const Compilation& compilation_;
  DisplayPaths paths_;
};

}  // namespace

Json make_json(const JobName& job) {
  constexpr std::array kinds = {"workflow", "job", "config"};
  return {{"kind", kinds.at(static_cast<std::size_t>(job.kind))},
          {"repository", make_nullable_string(job.repository)},
          {"ref", make_nullable_string(job.ref)},
          {"workflow", make_nullable_string(job.file)},
          {"job", job.id}};
}

Json make_json(const Concurrency& concurrency) {
  return {{"at_once", make_json(concurrency.at_once)},
          {"runners", make_json(concurrency.runners)},
          {"waves", make_json(concurrency.waves)}};
}

std::string render_json(const UsesReport& report) {
  Json json = std::visit(UsesWriter(report), report.uses);
  json["workflows_audited"] = report.compilation.workflows.has_value();
  Json& unread = json["unread"] = Json::array();
  if (report.compilation.workflows) {
    for (const UnreadWorkflows& each : report.compilation.workflows->unread) {
      unread.push_back({{"repository", make_nullable_string(each.repository)},
                        {"ref", make_nullable_string(each.ref)},
                        {"workflow", make_nullable_string(each.file)}});
    }
  }
  return serialize_json(json, 2) + "\n";
}

}  // namespace fleetc
