#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/history_formatting.h"
#include "report/job_formatting.h"
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {
namespace {

// A matrix can ask for dozens of label sets, and JSON has them all.
constexpr std::size_t max_cell_items = 3;

TableBlock make_job_table(std::string title, const std::vector<JobUse>& uses) {
  TableBlock table{std::move(title), {{"Repository"}, {"Ref"}, {"Workflow"}, {"Job"}, {"Asks for"}, {"Width"}}};
  for (const JobUse& use : uses) {
    const JobName& job = use.name;
    const bool is_evaluated = !use.label_sets.empty();
    table.rows.push_back({{make_name(job.repository)},
                          {make_name(job.ref)},
                          {make_name(job.file)},
                          {make_name(job.kind == JobName::Kind::WorkflowJob ? job.id : format_job_name(job))},
                          {is_evaluated ? make_name(format_list(use.label_sets, "or", max_cell_items)) : "anything"},
                          {format_concurrency(use.concurrency)}});
  }
  return table;
}

std::string format_use_summary(const LabelUses& uses) {
  const std::string name = quote_code(uses.name);
  const std::string predicate = !uses.pool        ? "ask for " + name
                                : uses.is_offered ? "ask for " + name + " or land on that pool"
                                                  : "land on pool " + name;
  if (uses.jobs.empty()) return fmt::format("No checked job can {}.", predicate);
  std::set<std::string_view> repositories;
  for (const JobUse& use : uses.jobs) {
    if (use.name.kind == JobName::Kind::WorkflowJob) repositories.insert(use.name.repository);
  }
  return fmt::format("{}{} can {}.", format_count(std::ssize(uses.jobs), "job"),
                     repositories.size() > 1 ? fmt::format(" in {} repositories", repositories.size()) : "", predicate);
}

std::string format_last_use(const PastUsage& use) {
  return use.last_used ? ", most recently on " + to_string(*use.last_used) : "";
}

void add_uses(const LabelUses& uses, const Compilation& /*compilation*/, Paragraph& summary, Document& document) {
  document.add_block(make_job_table("Jobs", uses.jobs));
  document.add_block(make_job_table("Unchecked jobs that might", uses.unchecked));
  if (!uses.pool && !uses.is_offered) {
    summary.sentences.push_back(
        fmt::format("The fleet has no label or pool {}.{}", quote_code(uses.name),
                    uses.suggestion ? " Did you mean " + quote_code(*uses.suggestion) + "?" : ""));
  }
  summary.sentences.push_back(format_use_summary(uses));
  if (!uses.unchecked.empty())
    summary.sentences.back() += fmt::format(" {} might.", format_count(std::ssize(uses.unchecked), "unchecked job"));
  if (const auto& past = uses.label_history; past && (uses.is_offered || !uses.pool || past->jobs > 0)) {
    summary.sentences.push_back(fmt::format("In the history, {} asked for {}{}.", format_count(past->jobs, "job"),
                                            quote_code(uses.name), format_last_use(*past)));
  }
  if (const auto& past = uses.pool_history) {
    summary.sentences.push_back(fmt::format("The pool ran {} of the jobs in the history{}.",
                                            format_past_job_count(*past), format_last_use(*past)));
  }
}

void add_uses(const std::vector<PoolUses>& pools, const Compilation& compilation, Paragraph& summary,
              Document& document) {
  if (pools.empty()) summary.sentences.emplace_back("The fleet has no pools.");
  const bool has_read_all = compilation.workflows && compilation.workflows->unread.empty();
  const std::vector<TableColumn> columns = {{"Pool"},
                                            {"Runners", Align::Right},
                                            {"Jobs", Align::Right},
                                            {"Might", Align::Right},
                                            {"Repositories", Align::Right},
                                            {"Ran", Align::Right},
                                            {"Last ran"},
                                            {"Widest job"},
                                            {"Width"}};
  TableBlock used{"Pools in use", columns};
  TableBlock uncertain{"Pools that no checked job reaches", columns};
  TableBlock unused{"Pools that nothing reaches", columns};
  const auto make_count_cell = [](Count count) { return Cell{count > 0 ? std::to_string(count) : ""}; };
  for (const PoolUses& uses : pools) {
    const std::string checkout =
        uses.largest_job ? format_job_checkout(uses.largest_job->name, compilation.options.repository) : "";
    const std::optional<Date> last_used = uses.past_usage ? uses.past_usage->last_used : std::nullopt;
    TableBlock& table = uses.jobs > 0 ? used : uses.unchecked == 0 && has_read_all && !last_used ? unused : uncertain;
    table.rows.push_back({{make_name(compilation.fleet.pools[uses.pool].name)},
                          {uses.runners ? std::to_string(*uses.runners) : "?"},
                          make_count_cell(uses.jobs),
                          make_count_cell(uses.unchecked),
                          make_count_cell(std::ssize(uses.repositories)),
                          {uses.past_usage ? format_past_job_count(*uses.past_usage) : ""},
                          {last_used ? to_string(*last_used) : ""},
                          {make_name(uses.largest_job ? (checkout.empty() ? "" : checkout + ":") +
                                                            format_job_name(uses.largest_job->name)
                                                      : "")},
                          {uses.largest_job ? format_concurrency(uses.largest_job->concurrency) : ""}});
  }
  for (TableBlock* table : {&used, &uncertain, &unused}) document.add_block(std::move(*table));
}

}  // namespace

Document build_document(const UsesReport& report) {
  const Compilation& compilation = report.compilation;
  Document document;
  Paragraph summary;
  std::visit([&](const auto& uses) { add_uses(uses, compilation, summary, document); }, report.uses);
  if (report.history != nullptr)
    summary.sentences.push_back(
        fmt::format("The figures on past use come from {}.", format_history_summary(*report.history)));
  if (!compilation.workflows) {
    summary.sentences.emplace_back("No workflow was read, as the fleet has no `audit workflows` and no `repository`.");
  } else if (!compilation.workflows->unread.empty()) {
    TableBlock unread{"Not read", {{"Repository"}, {"Ref"}, {"Workflow"}}};
    for (const UnreadWorkflows& each : compilation.workflows->unread)
      unread.rows.push_back({{make_name(each.repository)}, {make_name(each.ref)}, {make_name(each.file)}});
    document.add_block(std::move(unread));
    summary.sentences.emplace_back(
        "Some workflows were not read, and might ask for any label. `fleetc check --verbose` says why.");
  }
  if (!summary.sentences.empty()) document.blocks.emplace(document.blocks.begin(), std::move(summary));
  return document;
}

}  // namespace fleetc
