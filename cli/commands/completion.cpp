#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "fleetc/codes.h"
#include "platform/terminal.h"

namespace fleetc {
namespace {

bool is_option(const Argument& argument) { return argument.name.starts_with("--"); }
bool takes_value(const Argument& argument) { return !std::holds_alternative<bool*>(argument.target); }

// Returns the space-separated values that `argument` accepts, or an empty string if it takes a file or free text.
std::string format_choices(const Argument& argument) {
  std::vector<std::string_view> words(argument.choices.begin(), argument.choices.end());
  if (argument.name == "CODE") {
    for (const CodeInfo& code : get_all_codes()) words.push_back(code.name);
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string generate_bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("{} ", command.name);
    std::string options = "--help";
    std::string positional;
    for (const Argument& argument : command.arguments) {
      if (!is_option(argument)) {
        positional = format_choices(argument);
        continue;
      }
      options += fmt::format(" {}", argument.name);
      if (takes_value(argument))
        cases += fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, argument.name, format_choices(argument));
    }
    cases +=
        fmt::format("    {0}:*:-*) words='{1}' ;;\n    {0}:*) words='{2}' ;;\n", command.name, options, positional);
  }
  return fmt::format(R"sh(_fleetc() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=''
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current in
{}  esac
  if ((COMP_CWORD == 1)); then words='{}--help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _fleetc fleetc
)sh",
                     cases, names);
}

std::string escape_zsh_description(std::string_view help) {
  std::string text;
  for (const char c : help) {
    if (c == '[' || c == ']' || c == ':') text += '\\';
    if (c != '`') text += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return text;
}

std::string generate_zsh_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("    '{}:{}'\n", command.name, escape_zsh_description(command.summary));
    cases += fmt::format("  {}) _arguments '--help[Show help and examples]'", command.name);
    for (const Argument& argument : command.arguments) {
      const std::string words = format_choices(argument);
      const std::string value = takes_value(argument) ? ":value:" + (words.empty() ? "_files" : "(" + words + ")") : "";
      const std::string head = is_option(argument)
                                   ? fmt::format("{}[{}]", argument.name, escape_zsh_description(argument.help))
                               : std::holds_alternative<std::string*>(argument.target) ? ":"
                                                                                       : "*";
      cases += fmt::format(" \\\n    '{}{}'", head, value);
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef fleetc

if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

}  // namespace

Command make_completion_command() {
  const auto shell = std::make_shared<std::string>();
  Argument argument{"SHELL", shell.get(), "The shell to complete for", "", {"bash", "zsh"}, true};
  return {"completion",
          "Print a shell completion script; the packages install these",
          "  source <(fleetc completion bash)\n  fleetc completion zsh > ~/.zfunc/_fleetc",
          {std::move(argument)},
          [shell] {
            write_output(*shell == "bash" ? generate_bash_completion(make_all_commands())
                                          : generate_zsh_completion(make_all_commands()));
            return ExitCode::Ok;
          }};
}

}  // namespace fleetc
