#include "fleetc/limits.h"

#include <fmt/format.h>

namespace fleetc {

void check_depth(std::size_t depth, Span span, const char* subject) {
  if (depth > limits::depth) throw LimitExceeded(span, fmt::format("{} go more than {} deep", subject, limits::depth));
}

void Budget::throw_work_limit(Span span) {
  throw LimitExceeded(span,
                      fmt::format("the input takes more than {} million steps of work", limits::work / 1'000'000));
}

void Budget::throw_byte_limit(Span span) {
  throw LimitExceeded(span, fmt::format("expanded text and outputs take more than {} MiB", limits::bytes >> 20U));
}

}  // namespace fleetc
