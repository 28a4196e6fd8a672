#include "importers/job_history/reader.h"

#include <fmt/format.h>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>

#include "fleetc/file_system.h"
#include "fleetc/limits.h"
#include "importers/job_history/events.h"

namespace fleetc {

// The handler that Boost.JSON's parser calls. It joins partial strings and forwards the events to `JobEvents`.
class JobJsonHandler {
  using Error = boost::json::error_code;
  using Text = boost::json::string_view;

 public:
  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_key_size = limits::text_bytes;
  static constexpr std::size_t max_string_size = limits::text_bytes;

  explicit JobJsonHandler(JobRecords& records) : events_(records) {}

  const std::string& get_error_message() const { return events_.get_error_message(); }

  bool on_object_begin(Error& error) { return propagate_result(events_.open_container(true), error); }
  bool on_array_begin(Error& error) { return propagate_result(events_.open_container(false), error); }
  bool on_object_end(std::size_t /*size*/, Error& error) { return propagate_result(events_.close_container(), error); }
  bool on_array_end(std::size_t /*size*/, Error& error) { return propagate_result(events_.close_container(), error); }
  bool on_key_part(Text part, std::size_t size, Error& /*error*/) { return append_part(part, size); }
  bool on_string_part(Text part, std::size_t size, Error& /*error*/) { return append_part(part, size); }
  bool on_key(Text last, std::size_t size, Error& /*error*/) { return events_.handle_key(join_parts(last, size)); }
  bool on_string(Text last, std::size_t size, Error& error) {
    return propagate_result(events_.handle_scalar(join_parts(last, size)), error);
  }
  bool on_int64(std::int64_t number, Text /*text*/, Error& error) {
    return propagate_result(events_.handle_scalar(number), error);
  }
  bool on_uint64(std::uint64_t /*number*/, Text /*text*/, Error& error) { return handle_other_scalar(error); }
  bool on_double(double /*number*/, Text /*text*/, Error& error) { return handle_other_scalar(error); }
  bool on_bool(bool /*value*/, Error& error) { return handle_other_scalar(error); }
  bool on_null(Error& error) { return propagate_result(events_.handle_scalar(nullptr), error); }
  static bool on_document_begin(Error& /*error*/) { return true; }
  static bool on_document_end(Error& /*error*/) { return true; }
  static bool on_number_part(Text /*part*/, Error& /*error*/) { return true; }
  static bool on_comment_part(Text /*part*/, Error& /*error*/) { return true; }
  static bool on_comment(Text /*last*/, Error& /*error*/) { return true; }

 private:
  static bool propagate_result(bool accepted, Error& error) {
    if (!accepted) error = boost::json::error::syntax;
    return accepted;
  }
  bool handle_other_scalar(Error& error) {
    return propagate_result(events_.handle_scalar(JobEvents::OtherScalar()), error);
  }

  // `size` is the total length so far, including `part`.
  bool append_part(Text part, std::size_t size) {
    parts_.resize(size - part.size());
    parts_.append(part.data(), part.size());
    return true;
  }
  std::string_view join_parts(Text last, std::size_t size) {
    if (last.size() == size) return {last.data(), size};
    append_part(last, size);
    return parts_;
  }

  JobEvents events_;
  std::string parts_;
};

namespace {

// Returns why the file is not JSON if its `first` byte shows that, and otherwise an empty string.
std::string_view diagnose_first_byte(char first) {
  if (first == '\xFF' || first == '\xFE') return "it is UTF-16; save it as UTF-8";
  if (first == '\x1F') return "it is compressed; pipe it through `gzip -dc` into `--history -`";
  return {};
}

}  // namespace

class JobHistoryReader::Stream {
 public:
  Stream(std::string name, JobRecords& records)
      : name_(std::move(name)), parser_(boost::json::parse_options{}, records) {}

  void read_chunk(std::string_view chunk) {
    check_file_size(name_, offset_ + chunk.size(), history_limits::file_bytes);
    while (!chunk.empty()) {
      if (!is_in_value_ && !start_value(chunk)) return;
      boost::json::error_code error;
      consume_bytes(chunk, parser_.write_some(true, chunk.data(), chunk.size(), error));
      if (!parser_.handler().get_error_message().empty()) throw_error(parser_.handler().get_error_message());
      if (error) throw_error(fmt::format("it is not valid JSON here ({})", error.message()));
      if (parser_.done()) is_in_value_ = false;
    }
  }

  void finish_input() const {
    if (is_in_value_) throw_error("it is cut off here, in the middle of its JSON");
    if (!has_values_) throw_error("it is empty");
  }

 private:
  // Skips the white space between two values, and returns whether another value begins. Each of the concatenated files
  // may start with a byte order mark.
  bool start_value(std::string_view& chunk) {
    consume_bytes(chunk, std::min(chunk.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), chunk.size()));
    if (chunk.empty()) return false;
    if (const std::string_view cause = diagnose_first_byte(chunk.front()); !cause.empty()) throw_error(cause);
    parser_.reset();
    return has_values_ = is_in_value_ = true;
  }

  void consume_bytes(std::string_view& chunk, std::size_t bytes) {
    const std::string_view consumed = chunk.substr(0, bytes);
    for (std::size_t end = consumed.find('\n'); end != std::string_view::npos; end = consumed.find('\n', end + 1)) {
      ++line_;
      line_offset_ = offset_ + end + 1;
    }
    offset_ += bytes;
    chunk.remove_prefix(bytes);
  }

  [[noreturn]] void throw_error(std::string_view cause) const {
    throw FileError("read", fmt::format("{}:{}:{}", name_, line_, offset_ - line_offset_ + 1), cause);
  }

  std::string name_;
  boost::json::basic_parser<JobJsonHandler> parser_;
  bool is_in_value_ = false;
  bool has_values_ = false;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t line_offset_ = 0;
};

JobHistoryReader::JobHistoryReader(std::string name, JobRecords& records)
    : stream_(std::make_unique<Stream>(std::move(name), records)) {}

JobHistoryReader::~JobHistoryReader() = default;

void JobHistoryReader::read_chunk(std::string_view chunk) { stream_->read_chunk(chunk); }

void JobHistoryReader::finish_input() { stream_->finish_input(); }

}  // namespace fleetc
