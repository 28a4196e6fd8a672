// Output text whose repeated parts differ only in a node's number. Its size is charged to the budget before expansion.
#pragma once

#include <string>
#include <vector>

#include "compiler/output/quoting.h"
#include "fleetc/limits.h"
#include "fleetc/nodes.h"

namespace fleetc {

// Puts `before` and `after` around each name of `run`. With `is_quoted`, each name becomes a string literal.
inline NameRun wrap_names(std::string_view before, NameRun run, bool is_quoted, std::string_view after) {
  const std::string_view quote = is_quoted ? "\"" : "";
  run.prefix = std::string(before).append(quote).append(escape_string(run.prefix));
  run.suffix = escape_string(run.suffix).append(quote).append(after);
  if (run.digits == 0) run.prefix += std::exchange(run.suffix, {});
  return run;
}

class RunText {
 public:
  explicit RunText(Budget& budget) : budget_(budget) {}

  void append_text(std::string text) { append_text(NameRun{std::move(text), ""}); }

  // The prefix and suffix are the whole text around each number.
  void append_text(NameRun run) {
    const std::size_t bytes = run.get_name_length() * run.count;
    budget_.consume_work(cost::value);
    budget_.consume_bytes(bytes);
    size_ += bytes;
    if (run.count > 1) {
      runs_.push_back(std::move(run));
      return;
    }
    if (runs_.empty() || runs_.back().digits != 0) runs_.emplace_back();
    append_names(runs_.back().prefix, run);
  }

  std::string build_text() const {
    std::string text;
    text.reserve(size_);
    for (const NameRun& run : runs_) append_names(text, run);
    return text;
  }

 private:
  Budget& budget_;
  std::vector<NameRun> runs_;
  std::size_t size_ = 0;
};

}  // namespace fleetc
