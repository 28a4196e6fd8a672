#include "compiler/workflows/evaluation/step_outputs.h"

#include <algorithm>

#include "compiler/workflows/evaluation/script.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

bool has_only_keys(const YamlNode& map, std::initializer_list<std::string_view> keys) {
  return map.is_map() && std::ranges::all_of(map.get_entries(), [&](const YamlEntry& entry) {
           return std::ranges::contains(keys, entry.key.get_text());
         });
}

// Returns whether `step` puts all files of the run's own commit into the workspace's root.
bool is_plain_checkout(const YamlNode& step) {
  const YamlNode* with = step.find("with");
  return has_only_keys(step, {"id", "name", "uses", "with", "timeout-minutes"}) &&
         (with == nullptr || has_only_keys(*with, {"fetch-depth", "fetch-tags", "persist-credentials", "show-progress",
                                                   "submodules", "token"}));
}

// Returns whether `env` may set a variable that changes what a script does.
bool may_change_shell(const YamlNode* env) {
  return env != nullptr && (!env->is_map() || std::ranges::any_of(env->get_entries(), [](const YamlEntry& entry) {
           const std::string_view name = entry.key.get_text();
           return has_expression(name) || name.starts_with("BASH") || name == "SHELLOPTS" || name == "PATH" ||
                  name == "POSIXLY_CORRECT";
         }));
}

// Follows the steps of one job in order.
class StepReader {
 public:
  StepReader(const YamlDocument& yaml, const YamlNode& job, const FileLoader& load_file, Budget& budget)
      : yaml_(yaml), job_(job), load_file_(load_file), budget_(budget) {}

  StepOutputs read_steps(const YamlNode& steps) {
    StepOutputs outputs;
    if (may_change_shell(yaml_.get_root().find("env")) || may_change_shell(job_.find("env"))) return outputs;
    for (const YamlNode& step : steps.get_items()) {
      const YamlNode* uses = step.find("uses");
      if (uses != nullptr && fold_case(uses->get_text()).starts_with("actions/checkout@")) {
        are_files_known_ = is_plain_checkout(step);
        continue;
      }
      std::optional<ByName<StepOutput>> written = read_script(step);
      // Any other step may write files and `$GITHUB_ENV`.
      if (!written) are_files_known_ = is_inherited_env_known_ = false;
      const YamlNode* id = step.find("id");
      if (written && id != nullptr &&
          has_only_keys(step, {"id", "name", "run", "shell", "env", "working-directory", "timeout-minutes"})) {
        outputs.emplace(fold_case(id->get_text()), std::move(*written));
      }
    }
    return outputs;
  }

 private:
  // Returns the value of `key` in `step`, or else in the nearest `defaults.run`.
  const YamlNode* find_run_setting(const YamlNode& step, std::string_view key) const {
    if (const YamlNode* value = step.find(key)) return value;
    for (const YamlNode* scope : {&job_, &yaml_.get_root()}) {
      const YamlNode* defaults = scope->find("defaults");
      const YamlNode* run = defaults != nullptr ? defaults->find("run") : nullptr;
      if (const YamlNode* value = run != nullptr && run->is_map() ? run->find(key) : run) return value;
    }
    return nullptr;
  }

  std::optional<ByName<StepOutput>> read_script(const YamlNode& step) {
    const YamlNode* script = step.find("run");
    const YamlNode* shell = find_run_setting(step, "shell");
    if (script == nullptr || may_change_shell(step.find("env")) ||
        (shell != nullptr && shell->get_text() != "bash" && shell->get_text() != "sh"))
      return std::nullopt;
    const YamlNode* directory = find_run_setting(step, "working-directory");
    const ScriptEnvironment environment{
        .read_variable = [&](std::string_view name) { return read_variable(step, name); },
        .load_file = [&](const Path& path) -> const Located<std::string>* {
          if (!are_files_known_ || (directory != nullptr && has_expression(directory->get_text()))) return nullptr;
          budget_.consume_work(cost::file);
          return load_file_(directory != nullptr ? directory->get_text() / path : path);
        },
        // In a container, the default shell is `sh`.
        .is_bash = shell != nullptr ? shell->get_text() == "bash" : job_.find("container") == nullptr};
    auto outputs = interpret_script(Excerpt::make_whole(yaml_, *script), environment, budget_);
    if (!outputs) return std::nullopt;
    for (auto& [name, output] : *outputs) output.uses_default_shell = shell == nullptr;
    return outputs;
  }

  Fragment read_variable(const YamlNode& step, std::string_view name) const {
    for (const YamlNode* scope : {&step, &job_, &yaml_.get_root()}) {
      if (scope != &step && !is_inherited_env_known_) break;
      const YamlNode* env = scope->find("env");
      budget_.consume_work(scope->find_entries("env").size() * cost::step);
      const YamlNode* value = env != nullptr ? env->find(name) : nullptr;
      if (value == nullptr) continue;
      const std::string_view text = value->get_text();
      if (!value->is_scalar() || (has_expression(text) && trim_whitespace(text) != text)) break;
      // GitHub formats a number or a boolean again.
      const Excerpt excerpt = Excerpt::make_whole(yaml_, *value);
      if (!value->is_bare()) return parse_fragment(excerpt);
      if (const std::optional<double> number = parse_number(text))
        return {{Expression::Kind::Number, excerpt, "", *number}};
      if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false"))
        return {{Expression::Kind::Text, excerpt, fold_case(text)}};
      return parse_fragment(excerpt);
    }
    return {{Expression::Kind::Opaque}};
  }

  const YamlDocument& yaml_;
  const YamlNode& job_;
  const FileLoader& load_file_;
  Budget& budget_;
  bool are_files_known_ = false;
  bool is_inherited_env_known_ = true;
};

}  // namespace

std::map<const WorkflowJob*, StepOutputs> read_step_outputs(const Workflow& workflow, const FileLoader& load_file,
                                                            Budget& audit_budget) {
  const std::size_t max_work = audit_budget.get_remaining_work() / 20;
  Budget budget;
  budget.consume_work(limits::work - max_work);
  std::map<const WorkflowJob*, StepOutputs> outputs;
  for (const YamlEntry& entry : workflow.yaml->get_root().find_entries("jobs")) {
    const YamlNode* steps = entry.value.find("steps");
    if (steps == nullptr || entry.value.find("outputs") == nullptr) continue;
    const auto index = workflow.job_indices.find(fold_case(entry.key.get_text()));
    if (index == workflow.job_indices.end() || index->second >= workflow.jobs.size()) continue;
    outputs.emplace(&workflow.jobs[index->second],
                    StepReader(*workflow.yaml, entry.value, load_file, budget).read_steps(*steps));
  }
  audit_budget.consume_work(max_work - budget.get_remaining_work());
  return outputs;
}

}  // namespace fleetc::github
