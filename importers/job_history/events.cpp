#include "importers/job_history/events.h"

#include <fmt/format.h>

#include <array>

#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view format_help =
    "a history is what `gh api --paginate repos/OWNER/NAME/actions/runs/ID/jobs` writes";
constexpr std::size_t max_labels = 1000;

}  // namespace

void JobEvents::select_field(std::string_view name) {
  const auto match_field = [&](std::string_view expected_name, auto field) {
    if (name != expected_name) return false;
    field_name_ = expected_name;
    field_ = field;
    return true;
  };
  is_selected_ = match_field("jobs", Jobs()) || match_field("workflow_job", Jobs());
  if (is_selected_ || scopes_.back() == Scope::Page) return;
  JobRecord& job = record_;
  is_selected_ = match_field("id", &job.id) || match_field("run_id", &job.run_id) || match_field("name", &job.name) ||
                 match_field("conclusion", &job.conclusion) || match_field("labels", &job.labels) ||
                 match_field("created_at", &job.created_at) || match_field("started_at", &job.started_at) ||
                 match_field("completed_at", &job.completed_at) || match_field("runner_id", &job.runner_id) ||
                 match_field("runner_name", &job.runner_name) ||
                 match_field("runner_group_name", &job.runner_group_name) || match_field("message", &message_) ||
                 (job.url.empty() && (match_field("run_url", &job.url) || match_field("url", &job.url) ||
                                      match_field("html_url", &job.url)));
}

bool JobEvents::push_scope(bool is_object) {
  if (!scopes_.empty() && scopes_.back() != Scope::List) {
    if (scopes_.back() == Scope::Job && !is_object && std::holds_alternative<Labels*>(field_)) {
      record_.labels.emplace();
      scopes_.push_back(Scope::Labels);
      return true;
    }
    if (!std::holds_alternative<Jobs>(field_)) return set_type_error();
    scopes_.back() = Scope::Page;
  }
  scopes_.push_back(is_object ? Scope::Job : Scope::List);
  record_ = {};
  message_.clear();
  return true;
}

bool JobEvents::pop_scope() {
  const Scope closed = scopes_.back();
  scopes_.pop_back();
  is_selected_ = true;
  return closed != Scope::Job || add_job();
}

bool JobEvents::store_scalar(const Scalar& value) {
  if (scopes_.empty() || scopes_.back() == Scope::List)
    return set_error(fmt::format("this value is neither a job nor a page of jobs; {}", format_help));
  if (scopes_.back() != Scope::Labels) return store_field(value) || set_type_error();
  const auto* label = std::get_if<std::string_view>(&value);
  if (label == nullptr) return set_type_error();
  record_.labels->emplace_back(*label);
  return record_.labels->size() <= max_labels || set_error(fmt::format("a job has more than {} labels", max_labels));
}

bool JobEvents::store_field(const Scalar& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    if (std::holds_alternative<std::optional<std::int64_t>*>(field_)) return (record_.id = *number).has_value();
    auto* const* field = std::get_if<std::int64_t*>(&field_);
    if (field != nullptr) **field = *number;
    return field != nullptr;
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    if (auto* const* time = std::get_if<std::optional<Time>*>(&field_)) return (**time = parse_time(*text)).has_value();
    auto* const* field = std::get_if<std::string*>(&field_);
    if (field != nullptr) **field = *text;
    return field != nullptr;
  }
  return std::holds_alternative<std::nullptr_t>(value) && !std::holds_alternative<Jobs>(field_);
}

bool JobEvents::add_job() {
  const char* missing = !record_.id                                  ? "id"
                        : !record_.labels                            ? "labels"
                        : !record_.created_at && !record_.started_at ? "created_at"
                                                                     : nullptr;
  if (missing == nullptr) {
    records_.add_record(record_);
    return true;
  }
  if (!message_.empty())
    return set_error(fmt::format("GitHub answered {} in place of a page of jobs", quote_code(message_)));
  return set_error(fmt::format("the object that ends here has no `{}`, so it is no job; {}", missing, format_help));
}

bool JobEvents::set_error(std::string message) {
  error_message_ = std::move(message);
  return false;
}

bool JobEvents::set_type_error() {
  constexpr std::array<std::string_view, std::variant_size_v<Field>> expected = {"a list of jobs",
                                                                                 "a list of text",
                                                                                 "a whole number",
                                                                                 "a whole number",
                                                                                 "a time such as 2025-04-15T11:14:20Z",
                                                                                 "text"};
  return set_error(fmt::format("`{}` must be {}", field_name_, expected.at(field_.index())));
}

}  // namespace fleetc
