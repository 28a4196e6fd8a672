#include "compiler/workflows/evaluation/runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/workflows/evaluation/runs_on.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// Returns whether `keys` starts with `names`, in which `*` matches any known key.
bool has_key_prefix(std::span<const Value> keys, std::initializer_list<std::string_view> names) {
  return keys.size() >= names.size() &&
         std::equal(names.begin(), names.end(), keys.begin(), [](std::string_view name, const Value& key) {
           return key.kind == Value::Kind::Text && key.is_known() &&
                  (name == "*" || equals_ignoring_case(name, key.text));
         });
}

// Removes the first `count` of `keys` and returns the last one removed, in lower case.
std::string consume_keys(std::span<const Value>& keys, std::size_t count) {
  std::string last = fold_case(keys[count - 1].text);
  keys = keys.subspan(count);
  return last;
}

Value mark_guarded(Value empty) {
  empty.origin.may_be_guarded = true;
  return empty;
}

}  // namespace

JobRun::JobRun(WorkflowRun& run, const WorkflowJob& job, const WorkflowFile* callee, std::string scope)
    : run_(run), job_(job), callee_(callee), scope_(std::move(scope)), evaluator_(run.get_scenario().solver, *this) {}

WorkflowRun& JobRun::get_called_run() {
  if (!called_run_) called_run_ = std::make_unique<WorkflowRun>(*callee_, *this, scope_ + "/");
  return *called_run_;
}

bool JobRun::can_start() {
  Scenario& scenario = run_.get_scenario();
  const auto matches_speculation = [](JobRun* job) {
    return !job->speculated_skip_.selected || job->is_skipped() == job->is_skipped_by_conditions();
  };
  scenario.is_deciding_start = true;
  const bool result = meets_start_conditions() && std::ranges::all_of(scenario.speculated_jobs, matches_speculation);
  scenario.is_deciding_start = false;
  return result;
}

bool JobRun::meets_start_conditions() {
  const PathExplorer::RecursionGuard guard(run_.get_scenario().paths);
  return is_condition_true() && (!job_.matrix || get_combination().is_in_matrix()) &&
         (run_.get_caller() == nullptr || run_.get_caller()->meets_start_conditions()) &&
         (job_.checks_status || have_needs_run());
}

bool JobRun::is_condition_true() {
  Scenario& scenario = run_.get_scenario();
  if (job_.ignored_condition) scenario.ignored_conditions.insert(&*job_.ignored_condition);
  const std::optional<Expression>& condition =
      job_.ignored_condition && scenario.applies_ignored_conditions ? job_.ignored_condition : job_.condition;
  return !condition || scenario.solver.decide_truthy(evaluate_expression(*condition));
}

bool JobRun::have_needs_run() {
  return std::ranges::none_of(job_.needs, [&](std::size_t need) { return run_.get_job_run(need).is_skipped(); });
}

// While a label is evaluated, both results are chosen speculatively, and `can_start` later finds one path consistent
// with each. Evaluating the `if` eagerly would recompute the label for every condition of every upstream job.
bool JobRun::is_skipped() {
  Scenario& scenario = run_.get_scenario();
  if (!job_.can_be_skipped) return false;
  if (scenario.is_deciding_start && !speculated_skip_.selected) return is_skipped_by_conditions();
  if (!std::ranges::contains(scenario.speculated_jobs, this)) scenario.speculated_jobs.push_back(this);
  return scenario.paths.choose_option(speculated_skip_, 2) == 1;
}

bool JobRun::is_skipped_by_conditions() {
  PathExplorer& paths = run_.get_scenario().paths;
  // A job beyond the depth limit of a `needs` chain is assumed to run.
  if (paths.get_depth() > limits::depth) return false;
  const PathExplorer::RecursionGuard guard(paths);
  return skipped_.get_or_compute(paths,
                                 [&] { return !is_condition_true() || (!job_.checks_status && !have_needs_run()); });
}

bool JobRun::has_status(const Expression& call) {
  if (call.text == "success" && !have_needs_run()) return false;
  return run_.get_scenario().solver.decide_truthy(
      Value::make_unknown(fmt::format("{}.{}()", scope_, call.text), call.excerpt));
}

Combination& JobRun::get_combination() {
  return combination_.get_or_compute(run_.get_scenario().paths,
                                     [&] { return Combination(*job_.matrix, evaluator_, scope_); });
}

Value JobRun::read_context(const Expression& access, std::span<const Value>& keys) {
  const std::string& context = access.text;
  ++(context == "matrix" ? run_.get_scenario().matrix_reads : run_.get_scenario().other_reads);
  if (context == "github") return read_github(access, keys);
  if (context == "matrix") return read_matrix(access, keys);
  if (context == "needs" || context == "jobs") return read_other_job(access, keys);
  if (context == "steps" && has_key_prefix(keys, {"*", "outputs", "*"})) {
    if (std::optional<Value> output = read_step_output(access, keys)) {
      consume_keys(keys, 3);
      return std::move(*output);
    }
  }
  if (context == "inputs" && has_key_prefix(keys, {"*"})) return run_.read_input(consume_keys(keys, 1), access, *this);
  return Value::make_unknown(context == "vars" ? context : fmt::format("{}.{}", scope_, context), access.excerpt);
}

std::optional<Value> JobRun::find_assumed_value(const Expression& access, std::span<const Value> keys,
                                                const Value& unknown) {
  if (run_.get_scenario().inputs.assumptions.empty()) return std::nullopt;
  // An `assume` overrides neither an input that a caller passes nor the known pieces of a matrix value.
  if (access.text == "inputs" && unknown.origin.unknown_read != nullptr) return std::nullopt;
  if (unknown.has_placeholders && access.text != "needs" && access.text != "jobs") return std::nullopt;
  std::vector<std::string> workflows;
  for (JobRun* job = this; job != nullptr; job = job->run_.get_caller()) {
    const WorkflowFile& file = job->run_.get_file();
    for (const std::string& name : {file.name, file.repository + '/' + file.name}) {
      workflows.push_back(fold_case(name));
      if (job->job_.name.node != nullptr)
        workflows.push_back(fold_case(fmt::format("{}/{}", name, job->job_.name.get_text())));
    }
  }
  return run_.get_scenario().choose_assumed_value(format_assumption_name(access, keys), workflows, unknown);
}

Value JobRun::read_github(const Expression& access, std::span<const Value>& keys) {
  if (has_key_prefix(keys, {"event", "inputs", "*"}))
    return run_.read_event_input(consume_keys(keys, 3), access, *this);
  const std::string_view repository = run_.get_scenario().inputs.repository;
  const auto consume_known = [&](std::size_t count, std::string_view text) {
    consume_keys(keys, count);
    return Value::make_text(std::string(text), access.excerpt);
  };
  if (const std::size_t slash = repository.find('/'); slash != std::string_view::npos) {
    if (has_key_prefix(keys, {"repository"})) return consume_known(1, repository);
    if (has_key_prefix(keys, {"repository_owner"})) return consume_known(1, repository.substr(0, slash));
    if (has_key_prefix(keys, {"event", "repository", "full_name"})) return consume_known(3, repository);
    if (has_key_prefix(keys, {"event", "repository", "name"})) return consume_known(3, repository.substr(slash + 1));
  }
  return Value::make_unknown("github", access.excerpt);
}

Value JobRun::read_matrix(const Expression& access, std::span<const Value>& keys) {
  if (!job_.matrix) return Value::make_null(access.excerpt);
  return has_key_prefix(keys, {"*"}) ? get_combination().read_key(consume_keys(keys, 1))
                                     : get_combination().read_all_keys();
}

// A job reads the jobs that it needs as `needs`. A workflow's outputs read any of its jobs as `jobs`.
Value JobRun::read_other_job(const Expression& access, std::span<const Value>& keys) {
  Value unknown = Value::make_unknown(run_.get_scope() + ".needs", access.excerpt);
  if (!has_key_prefix(keys, {"*"})) return unknown;
  const auto entry = run_.get_workflow().job_indices.find(fold_case(keys.front().text));
  if (entry == run_.get_workflow().job_indices.end()) return Value::make_null(access.excerpt);
  JobRun& other = run_.get_job_run(entry->second);
  if (&other == this) return unknown;
  if (access.text == "needs" && !std::ranges::contains(job_.needs, entry->second)) {
    return Value::make_null(access.excerpt);
  }
  if (has_key_prefix(keys, {"*", "result"}) && other.is_skipped()) {
    consume_keys(keys, 2);
    return Value::make_text("skipped", access.excerpt);
  }
  // The outputs of a matrix job come from whichever copy finishes last. A job without outputs may be incomplete, and
  // treating them as empty would hide the labels of every job that depends on one.
  if (!has_key_prefix(keys, {"*", "outputs", "*"}) || other.job_.matrix || other.get_outputs().empty()) return unknown;
  const std::string name = consume_keys(keys, 3);
  if (job_.checks_status && other.is_skipped()) return mark_guarded(Value::make_text("", other.job_.name));
  Value value = convert_to_text(other.evaluate_output(name, access));
  if (value.kind == Value::Kind::Unknown) value.origin = {access.excerpt};
  return value;
}

// `keys` starts with `STEP.outputs.NAME`. Returns nullopt unless the value is exact on this path.
std::optional<Value> JobRun::read_step_output(const Expression& access, std::span<const Value> keys) {
  const auto steps = run_.get_file().step_outputs.find(&job_);
  if (steps == run_.get_file().step_outputs.end()) return std::nullopt;
  const auto step = steps->second.find(fold_case(keys[0].text));
  if (step == steps->second.end()) return std::nullopt;
  const auto found = step->second.find(fold_case(keys[2].text));
  if (found == step->second.end()) return std::nullopt;
  const StepOutput& output = found->second;
  // The default shell on Windows is PowerShell.
  if (output.uses_default_shell && may_run_on_windows()) return std::nullopt;
  std::vector<Value> pieces;
  for (const Fragment& fragment : output.fragments) {
    if (fragment.value.kind == Expression::Kind::Opaque || (fragment.is_from_file && !run_.checks_out_own_files()))
      return std::nullopt;
    const Value& piece = pieces.emplace_back(convert_to_text(evaluate_expression(fragment.value)));
    if (!piece.is_known() || piece.text.find_first_of(fragment.special_characters) != std::string::npos)
      return std::nullopt;
  }
  Value value = concatenate_values(pieces, access.excerpt);
  const std::string_view text = value.text;
  // In a block, a value may be an option of `echo` or the delimiter.
  const bool is_verbatim = output.delimiter.empty()
                               ? !text.contains('\n')
                               : !text.starts_with('-') && !text.contains("\n-") && !text.contains(output.delimiter);
  if (!is_verbatim) return std::nullopt;
  return value;
}

bool JobRun::may_run_on_windows() {
  if (!job_.runs_on) return true;
  const std::vector<Value> labels = evaluate_request(*this).labels;
  return std::ranges::any_of(labels, [](const Value& label) {
    const std::string name = fold_case(label.text);
    return label.kind == Value::Kind::Unknown || (name.contains("win") && !name.contains("darwin"));
  });
}

Value JobRun::evaluate_output(const std::string& name, const Expression& access) {
  const auto found = get_outputs().find(name);
  if (found == get_outputs().end()) return Value::make_null(access.excerpt);
  return callee_ != nullptr ? get_called_run().evaluate_output(found->second) : evaluate_expression(found->second);
}

bool WorkflowRun::checks_out_own_files() {
  WorkflowRun* root = this;
  while (root->caller_ != nullptr) root = &root->caller_->get_run();
  return !root->has_unknown_caller_ && root->file_.directory == file_.directory;
}

JobRun& WorkflowRun::get_job_run(std::size_t job_index) {
  if (const auto found = jobs_.find(job_index); found != jobs_.end()) return found->second;
  scenario_.paths.spend_work(cost::name_run);
  return jobs_
      .try_emplace(job_index, *this, get_workflow().jobs[job_index], file_.calls[job_index].callee,
                   fmt::format("{}#{}", scope_, job_index))
      .first->second;
}

Value WorkflowRun::evaluate_output(const Expression& expression) {
  // Outputs are evaluated as if by a final job that always runs, so they observe which jobs were skipped.
  static const WorkflowJob last_job{.checks_status = true};
  return JobRun(*this, last_job, nullptr, scope_).evaluate_expression(expression);
}

Value WorkflowRun::read_input(const std::string& name, const Expression& access, JobRun& reader) {
  if (caller_ == nullptr && !has_unknown_caller_) {
    const Trigger& trigger =
        get_workflow().triggers[scenario_.paths.choose_option(trigger_, get_workflow().triggers.size())];
    is_event_bound_.get_or_compute(scenario_.paths, [&] {
      const Value event = Value::make_text(std::string(trigger.event.get_text()), trigger.event);
      scenario_.solver.bind_unknown(Value::make_unknown("github.event_name", trigger.event), event);
      return true;
    });
    const auto input = trigger.inputs.find(name);
    if (input == trigger.inputs.end()) return mark_guarded(Value::make_null(trigger.event));
    return read_external_input(name, input->second, true, access, reader);
  }
  if (!get_workflow().call) return make_unknown_input(name, access);
  const auto input = get_workflow().call->inputs.find(name);
  if (input == get_workflow().call->inputs.end()) return make_unknown_input(name, access);
  if (caller_ != nullptr) return read_passed_input(name, input->second, reader);
  return read_external_input(name, input->second, !input->second.required, access, reader);
}

Value WorkflowRun::read_event_input(const std::string& name, const Expression& access, JobRun& reader) {
  const PathExplorer::RecursionGuard guard(scenario_.paths);
  if (caller_ != nullptr) return caller_->get_run().read_event_input(name, access, *caller_);
  if (has_unknown_caller_) return Value::make_unknown("github.event.inputs." + name, access.excerpt);
  Value value = read_input(name, access, reader);
  return value.kind == Value::Kind::Null ? value : convert_to_text(std::move(value));
}

Value WorkflowRun::read_passed_input(const std::string& name, const Input& input, JobRun& reader) {
  JobRun& caller = *caller_;
  const auto passed = caller.get_job().with.find(name);
  const bool is_text = input.type == Input::Type::Text;
  if (passed != caller.get_job().with.end()) {
    Value value = caller.evaluate_expression(passed->second);
    if (!value.is_collection()) return is_text ? convert_to_text(std::move(value)) : value;
    scenario_.paths.add_error(
        {passed->second.excerpt,
         fmt::format("the input {} cannot take a list or a mapping", quote_code(input.name.get_text())),
         "pass it as JSON text, and read that with `fromJSON(...)`"});
    return Value::make_unknown(fmt::format("{}.inputs.{}", scope_, name), input.name);
  }
  if (input.default_value) return reader.evaluate_expression(*input.default_value);
  const Excerpt& call = *caller.get_job().uses;
  if (input.required) return Value::make_unknown(fmt::format("{}.inputs.{}", scope_, name), input.name);
  if (is_text) return Value::make_text("", call);
  return {input.type == Input::Type::Boolean ? Value::Kind::Boolean : Value::Kind::Number, {call}};
}

// Returns an input that a user or an unknown repository supplies.
Value WorkflowRun::read_external_input(const std::string& name, const Input& input, bool may_be_omitted,
                                       const Expression& access, JobRun& reader) {
  PathExplorer& paths = scenario_.paths;
  Choice& choice = inputs_[&input];
  if (input.type == Input::Type::Boolean) return Value::make_bool(paths.choose_option(choice, 2) == 0, input.name);
  if (input.type == Input::Type::Choice && !input.options.empty()) {
    return reader.evaluate_expression(input.options[paths.choose_option(choice, input.options.size())]);
  }
  if (!input.default_value || !may_be_omitted ||
      paths.choose_option(choice, 2, PathExplorer::Basis::Speculative) == 1) {
    return make_unknown_input(name, access);
  }
  Value value = reader.evaluate_expression(*input.default_value);
  return value.kind == Value::Kind::Text && value.text.empty() ? mark_guarded(std::move(value)) : value;
}

Value WorkflowRun::make_unknown_input(const std::string& name, const Expression& access) const {
  return Value::make_unknown(fmt::format("{}.inputs.{}", scope_, name), access.excerpt);
}

std::vector<JobRun*> list_job_runs(const CallChain& chain, WorkflowRun& root) {
  std::vector<JobRun*> runs;
  runs.reserve(chain.jobs.size());
  for (const std::size_t job : chain.jobs)
    runs.push_back(&(runs.empty() ? root : runs.back()->get_called_run()).get_job_run(job));
  return runs;
}

}  // namespace fleetc::github
