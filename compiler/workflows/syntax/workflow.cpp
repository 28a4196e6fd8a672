#include "compiler/workflows/syntax/workflow.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/workflows/syntax/schema.h"
#include "compiler/workflows/syntax/value_reader.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

bool calls_status_function(const Expression& expression) {
  return (expression.kind == Expression::Kind::Call && is_status_function(expression.text)) ||
         std::ranges::any_of(expression.operands, calls_status_function);
}

// Returns whether `entry` is a job or contains jobs, as when `jobs` is misspelled or its jobs are not indented.
bool contains_job(const YamlEntry& entry) {
  const auto is_job = [](const YamlEntry& each) {
    return each.value.find("runs-on") != nullptr || each.value.find("uses") != nullptr;
  };
  return is_job(entry) || std::ranges::any_of(entry.value.get_entries(), is_job);
}

// Returns the number of newlines that end a `>` or `|` scalar. GitHub trims them from `if` and `runs-on`.
std::size_t count_block_newlines(const YamlNode& scalar) {
  const std::string_view text = scalar.get_text();
  return scalar.get_style() == YamlNode::Style::Block ? text.size() - (text.find_last_not_of('\n') + 1) : 0;
}

class WorkflowReader : private ValueReader {
 public:
  WorkflowReader(Workflow& workflow, std::size_t file_bytes, Diagnostics& diagnostics)
      : ValueReader(*workflow.yaml, file_bytes, diagnostics), workflow_(workflow) {}

  // Returns false if the workflow's jobs cannot be determined.
  bool read_workflow() {
    const YamlNode& root = workflow_.yaml->get_root();
    const YamlNode* jobs = root.find("jobs");
    if (jobs == nullptr || jobs->is_null()) {
      Diagnostic& diagnostic =
          report_invalid(Span::from_offsets(root.get_span().file, 0, 0), "this workflow has no `jobs`");
      if (root.find("on") != nullptr && std::ranges::any_of(root.get_entries(), contains_job)) {
        diagnostic.set_help("check the spelling of `jobs`, and the indentation of the jobs");
        return false;
      }
      diagnostic.set_help("add a job, or move the file out of this directory").severity = Severity::Warning;
      return true;
    }
    if (!expect_map(*jobs, "`jobs`")) return false;
    for (const YamlEntry& job : jobs->get_entries()) {
      workflow_.job_indices.emplace(fold_case(job.key.get_text()),
                                    static_cast<std::size_t>(&job - jobs->get_entries().data()));
    }
    workflow_.jobs.reserve(jobs->get_entries().size());
    for (const YamlEntry& job : jobs->get_entries()) workflow_.jobs.push_back(read_job(job));
    check_needs();
    if (const YamlNode* on = root.find("on")) read_triggers(*on);
    return true;
  }

 private:
  // The schema check reports a list or a mapping.
  Expression read_scalar(const YamlNode& node, ScalarMode mode, const Vocabulary& vocabulary) {
    if (node.is_list() || node.is_map()) return {Expression::Kind::Opaque, make_excerpt(node)};
    return read_value(node, mode, vocabulary);
  }

  ByName<Expression> read_values(const YamlNode& job, std::string_view key, const Vocabulary& vocabulary) {
    ByName<Expression> values;
    for (const YamlEntry& entry : job.find_entries(key)) {
      charge_node(entry.key);
      values.emplace(fold_case(entry.key.get_text()), read_scalar(entry.value, ScalarMode::Typed, vocabulary));
    }
    return values;
  }

  void read_triggers(const YamlNode& on) {
    for (const YamlNode& event : get_items_or_scalar(&on)) read_trigger(event, YamlNode());
    for (const YamlEntry& event : on.get_entries()) read_trigger(event.key, event.value);
  }

  void read_trigger(const YamlNode& event, const YamlNode& fields) {
    const bool is_call = event.get_text() == "workflow_call";
    Trigger& trigger = is_call ? workflow_.call.emplace(Trigger()) : workflow_.triggers.emplace_back();
    trigger.event = make_excerpt(event);
    if (const YamlNode* inputs = fields.find("inputs"); inputs != nullptr && (is_call || inputs->is_map()))
      expect_map(*inputs, "`inputs`");
    for (const YamlEntry& input : fields.find_entries("inputs")) {
      // Only the published parser validates `workflow_dispatch`, so an input that no job reads is not held to it.
      if (is_call || is_input_read(fold_case(input.key.get_text()))) check_input_schema(input, is_call, *this);
      trigger.inputs.emplace(fold_case(input.key.get_text()),
                             read_input(input, is_call ? vocabulary::call_input : vocabulary::all));
    }
    for (const YamlEntry& output : fields.find_entries("outputs")) {
      const YamlNode* value = output.value.find("value");
      if (value == nullptr) continue;
      charge_node(output.key);
      workflow_.outputs.emplace(fold_case(output.key.get_text()),
                                read_value(*value, ScalarMode::Typed, vocabulary::call_output));
    }
  }

  Input read_input(const YamlEntry& entry, const Vocabulary& vocabulary) {
    charge_node(entry.key);
    const auto get_field = [&](std::string_view key) {
      const YamlNode* value = entry.value.find(key);
      return value != nullptr ? value->get_text() : std::string_view();
    };
    Input input{make_excerpt(entry.key)};
    input.required = equals_ignoring_case(get_field("required"), "true");
    if (get_field("type") == "boolean") input.type = Input::Type::Boolean;
    if (get_field("type") == "number") input.type = Input::Type::Number;
    if (get_field("type") == "choice") input.type = Input::Type::Choice;
    const bool is_text = input.type == Input::Type::Text || input.type == Input::Type::Choice;
    if (const YamlNode* value = entry.value.find("default"); value != nullptr && !value->is_null()) {
      input.default_value = read_scalar(*value, is_text ? ScalarMode::AsText : ScalarMode::Typed, vocabulary);
    }
    for (const YamlNode& option : get_items_or_scalar(entry.value.find("options"))) {
      input.options.push_back(read_scalar(option, ScalarMode::AsText, vocabulary));
    }
    return input;
  }

  WorkflowJob read_job(const YamlEntry& entry) {
    WorkflowJob job{make_excerpt(entry.key)};
    const YamlNode& fields = entry.value;
    const std::string name = "job " + quote_code(entry.key.get_text());
    check_job_id(entry.key, *this);
    if (!expect_map(fields, name)) return job;
    if (const YamlNode* condition = fields.find("if")) read_condition(*condition, job);
    for (const YamlNode& need : get_items_or_scalar(fields.find("needs"))) read_need(need, job);
    if (const YamlNode* strategy = fields.find("strategy")) read_strategy(*strategy, job);
    job.outputs = read_values(fields, "outputs", vocabulary::job_output);
    const YamlNode* uses = fields.find("uses");
    if (const YamlNode* runs_on = fields.find("runs-on")) {
      check_job_schema(fields, false, *this);
      job.runs_on = read_value(*runs_on, ScalarMode::AsText, vocabulary::runs_on);
      if (job.runs_on->kind == Expression::Kind::Text && !has_expression(runs_on->get_text()))
        job.runs_on->text.resize(job.runs_on->text.size() - count_block_newlines(*runs_on));
      read_containers(fields, job);
      if (uses != nullptr) {
        report_invalid(uses->get_use_span(), name + " has both `runs-on` and `uses`")
            .set_help("remove one: the jobs of a called workflow say themselves where they run");
      }
    } else if (uses != nullptr && uses->is_scalar()) {
      check_job_schema(fields, true, *this);
      job.uses = make_excerpt(*uses);
      job.with = read_values(fields, "with", vocabulary::with);
      for (const YamlEntry& argument : fields.find_entries("with")) {
        if (argument.key.get_text() != "<<") job.with_keys.push_back(make_excerpt(argument.key));
      }
    } else {
      report_invalid(job.name.get_span(), name + " has neither `runs-on` nor `uses`")
          .set_help("add `runs-on`, or check its spelling and indentation");
    }
    return job;
  }

  void read_condition(const YamlNode& node, WorkflowJob& job) {
    if (node.is_list() || node.is_map()) {
      report_invalid(node.get_use_span(), fmt::format("`if` is {}, not a condition", node.describe_kind()))
          .set_help("write the condition as text, or inside `${{ }}`");
    }
    if (!node.is_scalar() || trim_whitespace(node.get_text()).empty()) return;
    job.condition = node.is_bare() && parse_boolean(node.get_text())
                        ? read_value(node, ScalarMode::Typed, vocabulary::condition)
                        : parse_scalar(node, parse_condition, vocabulary::condition);
    job.checks_status = calls_status_function(*job.condition);
    const std::string_view text = node.get_text().substr(0, node.get_text().size() - count_block_newlines(node));
    if (job.condition->kind == Expression::Kind::Opaque || !has_text_beside_expression(*job.condition, text)) return;
    job.condition.reset();
    job.ignored_condition = parse_intended_condition(make_excerpt(node));
  }

  void read_need(const YamlNode& need, WorkflowJob& job) {
    charge_node(need);
    const auto needed = workflow_.job_indices.find(fold_case(need.get_text()));
    if (needed != workflow_.job_indices.end()) return job.needs.push_back(needed->second);
    report_invalid(need.get_use_span(), fmt::format("this workflow has no job {}", quote_code(need.get_text())))
        .set_help("`needs` takes the ids of jobs in the same file");
  }

  // Topologically sorts the jobs by `needs`. Those that remain unsorted depend on a cycle.
  void check_needs() {
    std::vector<WorkflowJob>& jobs = workflow_.jobs;
    std::vector<std::size_t> order;
    std::vector<std::size_t> pending_needs(jobs.size());
    std::vector<std::vector<std::size_t>> dependents(jobs.size());
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      pending_needs[job] = jobs[job].needs.size();
      if (pending_needs[job] == 0) order.push_back(job);
      for (const std::size_t need : jobs[job].needs) dependents[need].push_back(job);
    }
    for (std::size_t done = 0; done < order.size(); ++done) {
      WorkflowJob& job = jobs[order[done]];
      job.can_be_skipped |= job.condition || job.ignored_condition;
      for (const std::size_t dependent : dependents[order[done]]) {
        jobs[dependent].can_be_skipped |= job.can_be_skipped;
        if (--pending_needs[dependent] == 0) order.push_back(dependent);
      }
    }
    for (std::size_t job = 0; job < jobs.size() && order.size() < jobs.size(); ++job) {
      if (pending_needs[job] == 0) continue;
      report_invalid(jobs[job].name.get_span(), fmt::format("job {} can never start, as its `needs` lead into a cycle",
                                                            quote_code(jobs[job].name.get_text())))
          .set_help("remove one of the `needs` in the cycle");
      return;
    }
  }

  void read_strategy(const YamlNode& strategy, WorkflowJob& job) {
    const auto read_key = [&](std::string_view key) -> std::optional<Expression> {
      if (const YamlNode* value = strategy.find(key))
        return read_value(*value, ScalarMode::Typed, vocabulary::strategy);
      if (!strategy.is_scalar() && !has_expression_key(strategy)) return std::nullopt;
      Expression access{Expression::Kind::Access, make_excerpt(strategy)};
      access.operands.push_back(read_value(strategy, ScalarMode::Typed, vocabulary::strategy));
      access.operands.push_back({Expression::Kind::Text, make_excerpt(strategy), std::string(key)});
      return access;
    };
    if (strategy.is_null()) return;
    if (!has_expression(strategy.get_text()) &&
        !expect_keys(strategy, "`strategy`", {"matrix", "max-parallel", "fail-fast"})) {
      job.matrix = {Expression::Kind::Opaque, make_excerpt(strategy)};
      return;
    }
    job.matrix = read_key("matrix");
    if (job.matrix && job.matrix->kind == Expression::Kind::List) {
      expect_map(*job.matrix->excerpt.node, "`matrix`");
      job.matrix = {Expression::Kind::Opaque, job.matrix->excerpt};
    }
    job.max_parallel = read_key("max-parallel");
  }

  // The other keys of a container do not affect the runner, and may read more contexts.
  void read_containers(const YamlNode& fields, WorkflowJob& job) {
    const auto add_container = [&](std::string_view key, const YamlNode& node) -> Container& {
      const YamlNode* image = node.find("image");
      return job.containers.emplace_back(
          Container{key, read_value(image != nullptr ? *image : node, ScalarMode::AsText,
                                    node.is_map() && image == nullptr ? vocabulary::all : vocabulary::container)});
    };
    if (const YamlNode* node = fields.find("container")) {
      Container& container = add_container("container", *node);
      if (const YamlNode* options = node->find("options")) {
        container.options = read_value(*options, ScalarMode::AsText, vocabulary::container);
      }
    }
    if (const YamlNode* node = fields.find("services"); node != nullptr && node->is_scalar())
      add_container("services", *node).is_service_map = true;
    for (const YamlEntry& service : fields.find_entries("services")) add_container("services", service.value);
  }

  Workflow& workflow_;
};

}  // namespace

std::unique_ptr<const Workflow> read_workflow(const SourceFile& source, FileId file, Diagnostics& diagnostics) {
  // Each file has its own budget, so that one that explodes leaves the others to be checked.
  Budget budget;
  auto yaml = read_yaml(source, file, {.code = Code::WorkflowInvalid, .merge_keys = false}, diagnostics, budget);
  if (!yaml) return nullptr;
  auto workflow = std::make_unique<Workflow>();
  workflow->yaml = std::make_unique<const YamlDocument>(std::move(*yaml));
  try {
    if (WorkflowReader(*workflow, source.get_text().size(), diagnostics).read_workflow()) return workflow;
  } catch (const LimitExceeded& limit) {
    diagnostics.report_limit(limit);
  }
  return nullptr;
}

}  // namespace fleetc::github
