// The input is the text of a `runs-on`. Parsing yields a tree or an error with spans inside it; evaluation terminates;
// and using the same text as the job's `if:` can only remove label sets.
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "compiler/workflows/evaluation/label_sets.h"
#include "fleetc/context.h"

namespace fleetc::github {
namespace {

void check_nesting(const Expression& expression, const Excerpt& outer) {
  const Excerpt& excerpt = expression.excerpt;
  if (excerpt.begin > excerpt.end || excerpt.begin < outer.begin || excerpt.end > outer.end) std::abort();
  for (const Expression& operand : expression.operands) check_nesting(operand, excerpt);
}

std::set<std::string> format_label_lists(const JobDemands& demands) {
  std::set<std::string> lists;
  for (const LabelSet& set : demands.sets) {
    std::string list;
    for (const Value& label : set.labels) list += label.is_known() ? label.text + "," : "?,";
    lists.insert(list);
  }
  return lists;
}

void check_expression(const std::string& text) {
  nlohmann::json job = {{"runs-on", text}, {"strategy", {{"matrix", {{"x", {"a", 1, {{"y", "b"}}}}}}}}};
  nlohmann::json workflow = {{"on", "push"}, {"jobs", {{"free", job}}}};
  job["if"] = text;
  workflow["jobs"]["guarded"] = job;
  Context context;
  const FileId id =
      context.sources.add_file("a.yml", workflow.dump(1, ' ', false, nlohmann::json::error_handler_t::ignore));
  const WorkflowFile file{
      .name = "a.yml", .workflow = read_workflow(context.sources[id], id, context.diagnostics), .calls = {{}, {}}};
  for (const Diagnostic& diagnostic : context.diagnostics) {
    if (!Span::from_offsets(id, 0, context.sources[id].get_text().size()).contains(diagnostic.span)) std::abort();
  }
  if (!file.workflow) return;
  const Expression& runs_on = *file.workflow->jobs.front().runs_on;
  check_nesting(runs_on, Excerpt::make_whole(*file.workflow->yaml, *runs_on.excerpt.node));

  const auto find_job_demands = [&](std::size_t job_index) {
    return find_demands({&file, false, {job_index}}, {}, limits::work / 20);
  };
  const JobDemands unguarded = find_job_demands(0);
  if (unguarded.is_truncated) return;
  if (unguarded.sets.empty()) std::abort();
  const std::set<std::string> all = format_label_lists(unguarded);
  for (const std::string& list : format_label_lists(find_job_demands(1))) {
    if (!all.contains(list)) std::abort();
  }
}

}  // namespace
}  // namespace fleetc::github

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT(*-identifier-naming)
  fleetc::github::check_expression(std::string(data, data + size));
  return 0;
}
