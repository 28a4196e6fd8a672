// The resource limits of one compilation. Exceeding one throws LimitExceeded, which becomes a `limit` error.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "fleetc/source.h"

namespace fleetc {

namespace limits {
inline constexpr std::size_t file_bytes = std::size_t{64} << 20U;
inline constexpr std::size_t depth = 64;
inline constexpr std::size_t nodes = 2'000'000;
inline constexpr std::size_t syntax_nodes = 4'000'000;
inline constexpr std::size_t text_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t errors = 100'000;
inline constexpr std::int64_t count = 1'000'000'000'000;
inline constexpr std::size_t work = 100'000'000;
inline constexpr std::size_t bytes = std::size_t{512} << 20U;
}  // namespace limits

// Costs in work units. One unit is about 10 ns or 4 retained bytes, whichever gives more units.
namespace cost {
inline constexpr std::size_t bytes_per_unit = 4;
inline constexpr std::size_t step = 1;
inline constexpr std::size_t match = 3;
inline constexpr std::size_t syntax_node = 6;
inline constexpr std::size_t value = 16;
inline constexpr std::size_t loop_iteration = 24;
inline constexpr std::size_t name_run = 40;
inline constexpr std::size_t declaration = 256;
inline constexpr std::size_t file = 1024;
}  // namespace cost

class LimitExceeded : public std::runtime_error {
 public:
  LimitExceeded(Span span, const std::string& message) : std::runtime_error(message), span_(span) {}

  // Unknown if the throwing code has no source location, as in arithmetic.
  Span get_span() const { return span_; }

 private:
  Span span_;
};

// Runs `step`. If it throws LimitExceeded without a span, rethrows it with `span`.
template <class Step>
decltype(auto) run_at_span(Span span, Step&& step) {
  try {
    return step();
  } catch (const LimitExceeded& limit) {
    if (limit.get_span().is_known()) throw;
    throw LimitExceeded(span, limit.what());
  }
}

// Throws LimitExceeded if `depth` exceeds `limits::depth`. `subject` is a plural noun, such as "imports".
void check_depth(std::size_t depth, Span span, const char* subject);

// Consume the budget before allocating. Not thread-safe: each thread needs its own.
class Budget {
 public:
  void consume_work(std::size_t work, Span span = {}) {
    if (work > remaining_work_) throw_work_limit(span);
    remaining_work_ -= work;
  }
  void consume_bytes(std::size_t bytes, Span span = {}) {
    if (bytes > remaining_bytes_) throw_byte_limit(span);
    remaining_bytes_ -= bytes;
  }
  std::size_t get_remaining_work() const { return remaining_work_; }

 private:
  [[noreturn]] static void throw_work_limit(Span span);
  [[noreturn]] static void throw_byte_limit(Span span);

  std::size_t remaining_work_ = limits::work;
  std::size_t remaining_bytes_ = limits::bytes;
};

}  // namespace fleetc
