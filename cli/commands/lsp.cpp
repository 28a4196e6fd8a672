#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "cli/command.h"
#include "lsp/server.h"
#include "platform/terminal.h"

namespace fleetc {
namespace {

std::optional<Path> find_library_cache_directory() {
  for (const auto& [variable, subdirectory] : {std::pair("XDG_CACHE_HOME", ""), std::pair("HOME", ".cache")}) {
    const char* directory = std::getenv(variable);
    if (directory != nullptr && Path(directory).is_absolute())
      return Path(directory) / subdirectory / "fleetc" / FLEETC_VERSION;
  }
  return std::nullopt;
}

ExitCode run_language_server() {
  lsp::Server server({write_output, std::make_shared<DiskFiles>(), find_library_cache_directory()});
  std::string bytes(std::size_t{1} << 16U, '\0');
  for (pollfd input{STDIN_FILENO, POLLIN, 0};;) {
    if (poll(&input, 1, 0) == 0) {
      server.publish_diagnostics();
      poll(&input, 1, -1);
    }
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count < 0) throw FileError("read", "standard input", std::generic_category().message(errno));
    if (count == 0) server.publish_diagnostics();
    if (count == 0 || !server.receive_bytes({bytes.data(), static_cast<std::size_t>(count)}))
      return server.was_shut_down() ? ExitCode::Ok : ExitCode::Diagnostics;
  }
}

}  // namespace

Command make_lsp_command() {
  const auto stdio = std::make_shared<bool>();
  return {"lsp",
          "Run the language server on standard input and output",
          "  fleetc lsp    An editor starts this for .fleet files; see docs/editors.md",
          {{"--stdio", stdio.get(), "Changes nothing; some editors pass it"}},
          [stdio] { return run_language_server(); }};
}

}  // namespace fleetc
