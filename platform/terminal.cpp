#include "platform/terminal.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "fleetc/file_system.h"

namespace fleetc {
namespace {

std::string_view get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

void write_output(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw FileError("write", "standard output", std::generic_category().message(errno));
  }
}

void write_error(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && get_environment_variable("TERM") != "dumb";
}

bool should_use_color(std::FILE* stream) { return is_terminal(stream) && get_environment_variable("NO_COLOR").empty(); }

}  // namespace fleetc
