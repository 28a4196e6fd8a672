// A progress line on standard error.
#pragma once

#include <chrono>
#include <mutex>
#include <string_view>

namespace fleetc {

// Prints nothing during the first 100 ms, or if standard error is not a terminal. Thread-safe.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  // Replaces the line, at most ten times a second. `text` is escaped, and truncated to the terminal width.
  void show_text(std::string_view text);
  // Call this before printing anything else.
  void clear();

 private:
  const bool is_terminal_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_update_;
  bool is_visible_ = false;
};

}  // namespace fleetc
