// One run of a workflow and of its jobs, which provides the contexts for their expressions. The trigger that started
// the run is chosen lazily.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "compiler/workflows/evaluation/matrix.h"
#include "compiler/workflows/evaluation/scenario.h"
#include "compiler/workflows/evaluation/workflow_file.h"

namespace fleetc::github {

class WorkflowRun;

class JobRun final : public Contexts {
 public:
  // `callee` is the workflow that the job calls, if that is followed.
  JobRun(WorkflowRun& run, const WorkflowJob& job, const WorkflowFile* callee, std::string scope);

  const WorkflowJob& get_job() const { return job_; }
  WorkflowRun& get_run() { return run_; }
  // The job must have a callee.
  WorkflowRun& get_called_run();
  Value evaluate_expression(const Expression& expression) { return evaluator_.evaluate_expression(expression); }
  // The job must have a matrix.
  Combination& get_combination();
  // True if its `if:` is true, its matrix has the chosen combination, its caller starts, and its `needs` have run.
  bool can_start();

  Value read_context(const Expression& access, std::span<const Value>& keys) override;
  std::optional<Value> find_assumed_value(const Expression& access, std::span<const Value> keys,
                                          const Value& unknown) override;
  bool has_status(const Expression& call) override;

 private:
  bool meets_start_conditions();
  bool is_skipped_by_conditions();
  bool is_condition_true();
  bool is_skipped();
  bool have_needs_run();
  Value read_github(const Expression& access, std::span<const Value>& keys);
  Value read_matrix(const Expression& access, std::span<const Value>& keys);
  Value read_other_job(const Expression& access, std::span<const Value>& keys);
  std::optional<Value> read_step_output(const Expression& access, std::span<const Value> keys);
  bool may_run_on_windows();
  const ByName<Expression>& get_outputs() const {
    return callee_ != nullptr ? callee_->workflow->outputs : job_.outputs;
  }
  Value evaluate_output(const std::string& name, const Expression& access);

  WorkflowRun& run_;
  const WorkflowJob& job_;
  const WorkflowFile* callee_;
  std::string scope_;
  Evaluator evaluator_;
  std::unique_ptr<WorkflowRun> called_run_;
  PathExplorer::Memo<Combination> combination_;
  Choice speculated_skip_;
  PathExplorer::Memo<bool> skipped_;
};

class WorkflowRun {
 public:
  // Constructs the root run of `chain`.
  WorkflowRun(const CallChain& chain, Scenario& scenario)
      : file_(*chain.root), scenario_(scenario), has_unknown_caller_(chain.has_unknown_caller) {}
  // `scope` distinguishes this run's unknowns from those of other runs.
  WorkflowRun(const WorkflowFile& file, JobRun& caller, std::string scope)
      : file_(file), scenario_(caller.get_run().scenario_), caller_(&caller), scope_(std::move(scope)) {}

  const WorkflowFile& get_file() const { return file_; }
  const Workflow& get_workflow() const { return *file_.workflow; }
  const std::string& get_scope() const { return scope_; }
  Scenario& get_scenario() { return scenario_; }
  JobRun* get_caller() { return caller_; }
  // Returns whether `actions/checkout` gets the files of this workflow's own repository and ref, not a caller's.
  bool checks_out_own_files();
  JobRun& get_job_run(std::size_t job_index);
  // Evaluates one of the workflow's own `outputs`.
  Value evaluate_output(const Expression& expression);
  // Returns `inputs.NAME`, evaluating defaults in the context of `reader`.
  Value read_input(const std::string& name, const Expression& access, JobRun& reader);
  // Returns `github.event.inputs.NAME`: an input of the outermost workflow, as text.
  Value read_event_input(const std::string& name, const Expression& access, JobRun& reader);

 private:
  Value read_passed_input(const std::string& name, const Input& input, JobRun& reader);
  Value read_external_input(const std::string& name, const Input& input, bool may_be_omitted, const Expression& access,
                            JobRun& reader);
  Value make_unknown_input(const std::string& name, const Expression& access) const;

  const WorkflowFile& file_;
  Scenario& scenario_;
  JobRun* caller_ = nullptr;
  bool has_unknown_caller_ = false;
  std::string scope_;
  Choice trigger_;
  PathExplorer::Memo<bool> is_event_bound_;
  std::map<const Input*, Choice> inputs_;
  std::map<std::size_t, JobRun> jobs_;
};

// Returns the run of each job in `chain`, outermost first.
std::vector<JobRun*> list_job_runs(const CallChain& chain, WorkflowRun& root);

}  // namespace fleetc::github
