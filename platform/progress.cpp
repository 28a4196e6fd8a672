#include "platform/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <string>
#include <utility>

#include "platform/terminal.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::chrono::milliseconds progress_interval{100};
constexpr std::string_view erase_line = "\r\x1b[K";

// Returns the maximum number of bytes on one line, with room for an ellipsis.
std::size_t get_progress_width() {
  constexpr std::size_t default_columns = 80;
  constexpr std::size_t margin = 4;
  winsize size{};
  const bool has_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > margin;
  return (has_size ? size.ws_col : default_columns) - margin;
}

}  // namespace

ProgressLine::ProgressLine()
    : is_terminal_(is_terminal(stderr)), next_update_(std::chrono::steady_clock::now() + progress_interval) {}

void ProgressLine::show_text(std::string_view text) {
  if (!is_terminal_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_) return;
  next_update_ = now + progress_interval;
  is_visible_ = true;
  write_error(std::string(erase_line) + truncate_text(escape_unprintable(text), get_progress_width()));
}

void ProgressLine::clear() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_visible_, false)) write_error(erase_line);
}

}  // namespace fleetc
