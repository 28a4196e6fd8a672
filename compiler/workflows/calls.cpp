#include <fmt/format.h>

#include <algorithm>

#include "compiler/workflows/directories.h"
#include "support/algorithms.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// These two limits are GitHub's.
constexpr std::size_t max_callees = 50;
constexpr std::size_t max_levels = 10;
// Nested calls expand exponentially, so a few short files could produce billions of jobs.
constexpr std::size_t max_nested_jobs = 4096;

// Looks up the workflow that one job names.
class CalleeFinder {
 public:
  CalleeFinder(WorkflowFile& caller, std::size_t job, WorkflowDirectories& directories)
      : caller_(caller),
        job_(caller.workflow->jobs[job]),
        uses_(trim_whitespace(job_.uses->get_text())),
        call_(caller.calls[job]),
        directories_(directories) {}

  // Returns null and sets `call_.unchecked` if the call cannot be followed.
  WorkflowFile* find_callee() {
    if (has_expression(uses_))
      return reject_call("holds an expression, which `uses` cannot", "write the workflow's path out");
    WorkflowFile* callee =
        uses_.starts_with("./") || uses_.starts_with("$/") ? find_local_callee() : find_remote_callee();
    if (callee == nullptr) return nullptr;
    call_.target = callee;
    if (callee->directory != caller_.directory) callee->directory->is_shared = true;
    if (!callee->workflow || callee->workflow->jobs.empty()) {
      call_.unchecked = {fmt::format("the jobs of {} cannot be read", quote_code(uses_))};
      return nullptr;
    }
    if (!callee->workflow->call) return reject_call("is not a reusable workflow", "add `workflow_call` to its `on`");
    if (!may_be_other_version_) check_arguments(*callee);
    return callee;
  }

 private:
  WorkflowFile* find_local_callee() {
    const Path path = Path(uses_.substr(2)).lexically_normal();
    const std::string name = path.filename().string();
    if (path.parent_path() != default_workflow_directory &&
        path.parent_path() != caller_.directory->get_relative_path())
      return reject_directory();
    if (WorkflowFile* callee = caller_.directory->open_file(name, job_.get_span())) return callee;
    if (name.contains('@')) {
      return reject_call("names a revision, which a local call cannot", "remove the `@` and what follows it");
    }
    return reject_missing_file(*caller_.directory, name);
  }

  WorkflowFile* find_remote_callee() {
    const std::size_t at_sign = uses_.find('@');
    const std::vector<std::string_view> parts = split_text(uses_.substr(0, at_sign), '/');
    if (at_sign == std::string_view::npos || at_sign + 1 == uses_.size() || parts.size() < 3 || parts[0].empty() ||
        parts[1].empty()) {
      return reject_call("does not name a workflow",
                         "write `./.github/workflows/FILE` or `OWNER/NAME/.github/workflows/FILE@REF`");
    }
    if (parts.size() != 5 || parts[2] != ".github" || parts[3] != "workflows") return reject_directory();
    const std::string_view repository = uses_.substr(0, parts[0].size() + 1 + parts[1].size());
    const std::string_view ref = uses_.substr(at_sign + 1);
    const auto [directory, unchecked] = directories_.open_repository(repository, ref, job_.get_span());
    if (directory == nullptr) {
      call_.unchecked = {"it calls a workflow in another repository, and " + unchecked.reason, unchecked.help};
      return nullptr;
    }
    may_be_other_version_ = directory->get_ref().empty() && ref != "main" && ref != "master";
    if (WorkflowFile* callee = directory->open_file(parts.back(), job_.get_span())) return callee;
    if (directory->is_present() && (directory->is_own() || !directory->get_ref().empty()))
      return reject_missing_file(*directory, parts.back());
    // A directory without git may contain only some of the workflows.
    call_.unchecked = {
        fmt::format("the checkout of {} has no workflow {}", quote_code(repository), quote_code(parts.back())),
        "correct the name, or supply a checkout that has the file"};
    return nullptr;
  }

  // A misspelled input would otherwise silently select the default runner.
  void check_arguments(const WorkflowFile& callee) {
    const ByName<Input>& inputs = callee.workflow->call->inputs;
    for (const Excerpt& key : job_.with_keys) {
      if (inputs.contains(fold_case(key.get_text()))) continue;
      std::vector<std::string_view> names;
      for (const auto& [name, input] : inputs) names.push_back(input.name.get_text());
      report_mismatch({key, fmt::format("{} has no input {}", quote_code(callee.name), quote_code(key.get_text())),
                       format_suggestion(key.get_text(), names, "remove it, or declare it under `workflow_call`")},
                      callee);
    }
    for (const auto& [name, input] : inputs) {
      if (!input.required || job_.with.contains(name)) continue;
      report_mismatch(
          {*job_.uses, fmt::format("this call lacks the required input {}", quote_code(input.name.get_text())),
           "pass it under `with`"},
          callee);
      return;
    }
  }

  void report_mismatch(const ValidationError& error, const WorkflowFile& callee) {
    Diagnostic& diagnostic = error.report_error(caller_.diagnostics);
    if (callee.directory == caller_.directory || callee.directory->is_own()) return;
    diagnostic.add_note(fmt::format("the checkout of {} declares the inputs here; update it if it is out of date",
                                    quote_code(callee.repository)),
                        callee.workflow->call->event.get_span());
  }

  WorkflowFile* reject_directory() {
    return reject_call("is not in `.github/workflows`",
                       "GitHub calls only workflows that are directly in that directory");
  }

  WorkflowFile* reject_missing_file(WorkflowDirectory& directory, std::string_view name) {
    std::vector<std::string_view> names;
    for (const WorkflowFile& file : directory.get_files()) names.push_back(file.name);
    return reject_call("does not exist", format_suggestion(name, names, "add the file, or correct its name"));
  }

  WorkflowFile* reject_call(std::string_view problem, std::string help) {
    ValidationError{*job_.uses, fmt::format("{} {}", quote_code(uses_), problem), std::move(help)}.report_error(
        caller_.diagnostics);
    call_.unchecked = {"GitHub refuses its call"};
    return nullptr;
  }

  WorkflowFile& caller_;
  const WorkflowJob& job_;
  std::string_view uses_;
  Call& call_;
  WorkflowDirectories& directories_;
  // A directory without git is used for every ref, but a workflow may have had other inputs at an older one.
  bool may_be_other_version_ = false;
};

// Traverses calls depth first, so a call to a file on the stack is a cycle.
class CallLinker {
 public:
  explicit CallLinker(WorkflowDirectories& directories) : directories_(directories) {}

  void link_reachable_files(WorkflowFile& root) {
    push_file(root);
    while (!stack_.empty()) {
      StackFrame& frame = stack_.back();
      if (frame.job == frame.file->calls.size()) {
        frame.file->link_state = WorkflowFile::LinkState::Done;
        stack_.pop_back();
      } else if (frame.callee != nullptr) {
        finish_call(frame);
      } else {
        begin_call(frame);
      }
    }
  }

 private:
  struct StackFrame {
    WorkflowFile* file = nullptr;
    std::size_t job = 0;
    WorkflowFile* callee = nullptr;  // The callee of `job`, while it is being linked.
    bool is_in_cycle = false;

    const Excerpt& get_uses() const { return *file->workflow->jobs[job].uses; }
  };

  void push_file(WorkflowFile& file) {
    if (!file.workflow || file.link_state != WorkflowFile::LinkState::NotStarted) return;
    file.link_state = WorkflowFile::LinkState::InProgress;
    file.calls.resize(file.workflow->jobs.size());
    stack_.push_back({&file});
  }

  void begin_call(StackFrame& frame) {
    if (frame.file->workflow->jobs[frame.job].uses)
      frame.callee = CalleeFinder(*frame.file, frame.job, directories_).find_callee();
    if (frame.callee == nullptr) {
      ++frame.job;
    } else if (frame.callee->link_state == WorkflowFile::LinkState::InProgress) {
      report_cycle(frame);
    } else {
      push_file(*frame.callee);
    }
  }

  static void finish_call(StackFrame& frame) {
    WorkflowFile& callee = *frame.callee;
    Call& call = frame.file->calls[frame.job];
    if (frame.is_in_cycle) {
      call.unchecked = {"its call is part of a cycle"};
    } else if (callee.callees.size() > max_callees) {
      call.unchecked = {"GitHub refuses the workflow that it calls"};
    } else if (callee.nested_job_count > max_nested_jobs) {
      call.unchecked = {fmt::format("its nested calls come to more than {} jobs", max_nested_jobs), "", true};
    } else {
      call.callee = &callee;
      callee.is_called = true;
      count_callees(frame);
      count_levels(frame);
    }
    frame = {frame.file, frame.job + 1};
  }

  // Only the call that first exceeds the limit is reported.
  static void count_levels(const StackFrame& frame) {
    frame.file->level_count = std::max(frame.file->level_count, frame.callee->level_count + 1);
    if (frame.callee->level_count != max_levels) return;
    ValidationError{frame.get_uses(),
                    fmt::format("this call nests more than {} levels of workflows, which GitHub refuses", max_levels),
                    "merge some of the workflows, or call a nested one directly"}
        .report_error(frame.file->diagnostics);
  }

  static void count_callees(const StackFrame& frame) {
    WorkflowFile& caller = *frame.file;
    const WorkflowFile& callee = *frame.callee;
    caller.nested_job_count += callee.calls.size() + callee.nested_job_count;
    if (caller.callees.size() > max_callees) return;
    caller.callees.push_back(&callee);
    caller.callees.append_range(callee.callees);
    sort_unique(caller.callees);
    if (caller.callees.size() <= max_callees) return;
    ValidationError{
        frame.get_uses(),
        fmt::format("with this call, the file reaches more than {} workflows, which GitHub refuses", max_callees),
        "split the file, or merge some of the workflows"}
        .report_error(caller.diagnostics);
  }

  // No call of the cycle is followed, so that what is checked does not depend on where the search entered it.
  void report_cycle(StackFrame& last) {
    constexpr std::size_t max_notes = 8;
    Diagnostic& diagnostic = last.file->diagnostics.add_diagnostic(
        Code::Cycle, last.get_uses().get_span(), last.callee->name,
        fmt::format("through this call, workflow {} calls itself", quote_code(last.callee->name)));
    diagnostic.set_help("remove one of the calls");
    last.is_in_cycle = true;
    for (auto frame = stack_.rbegin(); frame->file != last.callee;) {
      (++frame)->is_in_cycle = true;
      if (diagnostic.notes.size() == max_notes) continue;
      diagnostic.add_note(fmt::format("{} is called here", quote_code(frame->callee->name)),
                          frame->get_uses().get_span());
    }
  }

  WorkflowDirectories& directories_;
  std::vector<StackFrame> stack_;
};

}  // namespace

void link_calls(WorkflowFile& file, WorkflowDirectories& directories) {
  CallLinker(directories).link_reachable_files(file);
}

}  // namespace fleetc::github
