// Converts the events of a JSON parser to job records. Unused fields, notably `steps`, are skipped.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "importers/job_history/records.h"

namespace fleetc {

// Each event handler returns false if the JSON is not a job history; `get_error_message` then returns the reason.
class JobEvents {
 public:
  // A scalar that no field accepts: a Boolean or a non-integer number.
  struct OtherScalar {};
  using Scalar = std::variant<std::nullptr_t, std::int64_t, std::string_view, OtherScalar>;

  explicit JobEvents(JobRecords& records) : records_(records) {}

  // Most of a history is skipped, so the handlers that skip it are inline.
  bool open_container(bool is_object) {
    if (!is_selected_) ++skipped_depth_;
    return !is_selected_ || push_scope(is_object);
  }
  bool close_container() {
    if (skipped_depth_ == 0) return pop_scope();
    --skipped_depth_;
    return true;
  }
  bool handle_key(std::string_view name) {
    if (skipped_depth_ == 0) select_field(name);
    return true;
  }
  bool handle_scalar(const Scalar& value) { return !is_selected_ || store_scalar(value); }

  const std::string& get_error_message() const { return error_message_; }

 private:
  // An object is assumed to be a job until a key identifies it as a page of jobs.
  enum class Scope : std::uint8_t { List, Job, Page, Labels };
  struct Jobs {};
  using Labels = std::optional<std::vector<std::string>>;
  using Field =
      std::variant<Jobs, Labels*, std::optional<std::int64_t>*, std::int64_t*, std::optional<Time>*, std::string*>;

  void select_field(std::string_view name);
  bool push_scope(bool is_object);
  bool pop_scope();
  bool store_scalar(const Scalar& value);
  bool store_field(const Scalar& value);
  bool add_job();
  bool set_error(std::string message);
  bool set_type_error();

  JobRecords& records_;
  std::vector<Scope> scopes_;
  std::size_t skipped_depth_ = 0;
  bool is_selected_ = true;  // Whether the next value is read.
  std::string_view field_name_;
  Field field_;
  JobRecord record_;
  std::string message_;  // Set if the object is a GitHub error response.
  std::string error_message_;
};

}  // namespace fleetc
