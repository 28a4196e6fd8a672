// The description of a subcommand, from which `main.cpp` configures CLI11 and `completion` generates its scripts.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace fleetc {

enum class ExitCode : std::uint8_t {
  Ok = 0,
  Diagnostics = 1,     // Errors, or warnings with `--strict`.
  UsageOrIoError = 2,  // Wrong usage, or a file that cannot be read or written.
};

// Printed as one line. The program exits with `ExitCode::UsageOrIoError`, as for a FileError.
using UsageError = std::invalid_argument;

struct Argument {
  std::string_view name;  // `--flag`, or `FILE` for a positional one.
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  std::string_view help;
  std::string_view value_name = {};  // `DIR` in `--out DIR`.
  std::vector<std::string> choices = {};
  bool required = false;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  std::vector<Argument> arguments;
  std::function<ExitCode()> run;  // Owns the targets of `arguments`.
};

Argument make_entry_argument(std::string& target);
Argument make_history_argument(std::vector<std::string>& target);
Argument make_without_argument(std::vector<std::string>& target);

// Each is defined in `cli/commands/NAME.cpp`.
Command make_build_command();
Command make_check_command();
Command make_completion_command();
Command make_diff_command();
Command make_explain_command();
Command make_fmt_command();
Command make_import_command();
Command make_init_command();
Command make_lsp_command();
Command make_machines_command();
Command make_replay_command();
Command make_show_command();
Command make_uses_command();

// In the order of `--help`.
std::vector<Command> make_all_commands();

}  // namespace fleetc
