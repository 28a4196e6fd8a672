#include "cli/command.h"

namespace fleetc {

Argument make_entry_argument(std::string& target) {
  return {"FILE", &target, "The entry file or its directory (default: the nearest main.fleet)"};
}

Argument make_without_argument(std::vector<std::string>& target) {
  return {"--without", &target,
          "As if site:NAME, pool:PATTERN, node:HOSTLIST or quota:NAME were drained; may be repeated", "KIND:NAME"};
}

Argument make_history_argument(std::vector<std::string>& target) {
  return {"--history", &target, "GitHub's records of past jobs (`-` for standard input); may be repeated", "JSON"};
}

std::vector<Command> make_all_commands() {
  return {make_build_command(),     make_check_command(), make_diff_command(),    make_uses_command(),
          make_replay_command(),    make_init_command(),  make_import_command(),  make_show_command(),
          make_machines_command(),  make_fmt_command(),   make_explain_command(), make_lsp_command(),
          make_completion_command()};
}

}  // namespace fleetc
