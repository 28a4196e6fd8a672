#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/command.h"
#include "fleetc/limits.h"
#include "platform/terminal.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Lets the outputs reuse the memory freed by the syntax tree. Otherwise page faults slow a large build by 25%.
void tune_allocator() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MXFAST, 0);
#endif
}

void add_argument(CLI::App& app, const Argument& argument) {
  const std::string name(argument.name);
  const std::string help(argument.help);
  CLI::Option* option = std::visit(
      [&]<class Target>(Target* target) {
        if constexpr (std::is_same_v<Target, bool>) {
          return app.add_flag(name, *target, help);
        } else {
          return app.add_option(name, *target, help)->type_name(std::string(argument.value_name));
        }
      },
      argument.target);
  if (!argument.choices.empty()) {
    option->check(CLI::IsMember(argument.choices).description(""))
        ->type_name(fmt::to_string(fmt::join(argument.choices, "|")));
  }
  // Otherwise a repeatable flag would consume the FILE after it as another value.
  if (name.starts_with("--")) option->allow_extra_args(false);
  option->required(argument.required);
}

void check_command_name(std::string_view name, const std::vector<Command>& commands) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == name) return;
    names.push_back(command.name);
  }
  const std::optional<std::string> suggestion = suggest_name(name, names);
  throw UsageError(
      fmt::format("there is no command {}; {}", quote_code(name),
                  suggestion ? fmt::format("did you mean `{}`?", *suggestion) : "`fleetc --help` lists them"));
}

ExitCode run_program(int argc, char** argv) {
  const std::vector<Command> commands = make_all_commands();
  CLI::App app("Compiles fleet files to runner configs, and proves their labels and capacity.", "fleetc");
  app.set_version_flag("--version", "fleetc " FLEETC_VERSION);
  app.footer("Start with `fleetc init` in a repository. `fleetc COMMAND --help` shows examples.");
  app.require_subcommand(0, 1);
  const std::string_view command_name = argc > 1 ? argv[1] : "";
  const bool has_command_name = !command_name.empty() && !command_name.starts_with('-');
  if (has_command_name) check_command_name(command_name, commands);
  for (const Command& command : commands) {
    // Setting up every command would take longer than most builds.
    if (has_command_name && command.name != command_name) continue;
    CLI::App* subcommand = app.add_subcommand(std::string(command.name), std::string(command.summary));
    subcommand->footer(fmt::format("Examples:\n{}", command.examples));
    for (const Argument& argument : command.arguments) add_argument(*subcommand, argument);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::Ok : ExitCode::UsageOrIoError;
  }
  for (const Command& command : commands) {
    if (!app.get_subcommands().empty() && app.get_subcommands().front()->get_name() == command.name)
      return command.run();
  }
  write_error(app.help());
  return ExitCode::UsageOrIoError;
}

}  // namespace
}  // namespace fleetc

int main(int argc, char** argv) {
  // A file size limit must make the write fail, which removes its temporary files, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  fleetc::tune_allocator();
  try {
    return static_cast<int>(fleetc::run_program(argc, argv));
  } catch (const std::exception& error) {
    const bool is_limit = dynamic_cast<const fleetc::LimitExceeded*>(&error) != nullptr;
    fleetc::write_error((is_limit ? "error[limit]: " : "error: ") + fleetc::escape_unprintable(error.what()) + "\n");
    return static_cast<int>(is_limit ? fleetc::ExitCode::Diagnostics : fleetc::ExitCode::UsageOrIoError);
  }
}
