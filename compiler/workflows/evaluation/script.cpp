#include "compiler/workflows/evaluation/script.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/workflows/syntax/vocabulary.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

struct UnsupportedScript {};

void require_supported(bool is_supported) {
  if (!is_supported) throw UnsupportedScript();
}

constexpr std::string_view shell_metacharacters = " \t\r\n\"'`$\\;&|<>(){}*?[]#~!";

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// Returns the variable name that `text` starts with, which may be empty.
std::string_view get_leading_name(std::string_view text) {
  if (text.empty() || is_digit(text.front())) return {};
  return {text.begin(), std::ranges::find_if_not(text, is_name_character)};
}

// Returns whether the shell or the runner sets or interprets the variable `name`.
bool is_reserved_variable(std::string_view name) {
  static constexpr auto prefixes = std::to_array<std::string_view>({"BASH", "GITHUB_", "LD_", "EPOCH"});
  static constexpr auto names = std::to_array<std::string_view>({"_",
                                                                 "DIRSTACK",
                                                                 "EUID",
                                                                 "FUNCNAME",
                                                                 "GROUPS",
                                                                 "HISTCMD",
                                                                 "HOME",
                                                                 "IFS",
                                                                 "LINENO",
                                                                 "OLDPWD",
                                                                 "OPTERR",
                                                                 "OPTIND",
                                                                 "PATH",
                                                                 "PIPESTATUS",
                                                                 "POSIXLY_CORRECT",
                                                                 "PPID",
                                                                 "PS1",
                                                                 "PS2",
                                                                 "PS4",
                                                                 "PWD",
                                                                 "RANDOM",
                                                                 "RUNNER_ARCH",
                                                                 "RUNNER_DEBUG",
                                                                 "RUNNER_ENVIRONMENT",
                                                                 "RUNNER_NAME",
                                                                 "RUNNER_OS",
                                                                 "RUNNER_TEMP",
                                                                 "RUNNER_TOOL_CACHE",
                                                                 "RUNNER_WORKSPACE",
                                                                 "SECONDS",
                                                                 "SHELLOPTS",
                                                                 "SHLVL",
                                                                 "SRANDOM",
                                                                 "UID"});
  return std::ranges::contains(names, name) ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

Fragment make_literal(const Excerpt& excerpt) {
  return {{Expression::Kind::Text, excerpt, std::string(excerpt.get_text())}};
}
Fragment make_unknown_fragment() { return {{Expression::Kind::Opaque}}; }

// Returns the text of the literal fragments at the start of `fragments`.
std::string get_literal_start(const Fragments& fragments) {
  std::string text;
  for (const Fragment& fragment : fragments) {
    if (!fragment.is_literal()) break;
    text += fragment.value.text;
  }
  return text;
}

bool are_literal(const Fragments& fragments) { return std::ranges::all_of(fragments, &Fragment::is_literal); }

// The first `byte_count` bytes of `fragments` must be literal.
void remove_literal_start(Fragments& fragments, std::size_t byte_count) {
  auto first = fragments.begin();
  for (; first != fragments.end() && byte_count > 0 && first->value.text.size() <= byte_count; ++first)
    byte_count -= first->value.text.size();
  if (byte_count > 0) {
    Expression& value = first->value;
    if (value.excerpt.get_text().size() == value.text.size())
      value.excerpt = value.excerpt.make_slice(byte_count, value.text.size() - byte_count);
    value.text.erase(0, byte_count);
  }
  fragments.erase(fragments.begin(), first);
}

// Returns the output of `jq -c .`, or nullopt unless that only removes white space from `file`.
std::optional<Fragments> compact_json(const Excerpt& file) {
  const std::string_view text = file.get_text();
  Fragments fragments;
  std::size_t depth = 0;
  for (std::size_t end = 0; (end = text.find_first_not_of(" \t\r\n", end)) < text.size();) {
    const std::size_t begin = end;
    for (bool is_in_string = false;
         end < text.size() && (is_in_string || !std::string_view(" \t\r\n").contains(text[end])); ++end) {
      is_in_string ^= text[end] == '"';
      if (is_in_string) {
        if (text[end] == '\\' && end + 1 < text.size()) ++end;
      } else if (text[end] == '[' || text[end] == '{') {
        if (++depth > limits::depth) return std::nullopt;
      } else if (text[end] == ']' || text[end] == '}') {
        if (depth-- == 0) return std::nullopt;
      }
    }
    fragments.push_back(make_literal(file.make_slice(begin, end - begin)));
  }
  const auto json = nlohmann::ordered_json::parse(text, nullptr, false);
  if (json.is_discarded() || json.dump() != get_literal_start(fragments)) return std::nullopt;
  return fragments;
}

struct ShellWord {
  std::string_view source;
  Fragments fragments = {};
};
using ShellCommand = std::span<const ShellWord>;
using OutputLines = std::vector<Fragments>;

// An empty pattern matches any word.
bool matches_command(ShellCommand command, std::initializer_list<std::string_view> patterns) {
  return std::ranges::equal(command, patterns, [](const ShellWord& word, std::string_view pattern) {
    if (pattern.empty() || word.source == pattern) return true;
    if (pattern == "-c") return word.source == "--compact-output";
    return pattern == "." && (word.source == "'.'" || word.source == "\".\"");
  });
}

// Removes `>> $GITHUB_OUTPUT` or `| tee -a $GITHUB_OUTPUT` from the end of `command`, and returns whether it was there.
bool remove_output_redirection(ShellCommand& command) {
  if (command.size() < 3) return false;
  std::string_view target = command.back().source;
  if (target.starts_with('"') && target.ends_with('"')) target = target.substr(1, target.size() - 2);
  if (target != "$GITHUB_OUTPUT" && target != "${GITHUB_OUTPUT}") return false;
  const bool is_tee = command.size() > 4 && matches_command(command.last(4), {"|", "tee", "-a", ""});
  require_supported(is_tee || matches_command(command.last(2), {">>", ""}));
  command = command.first(command.size() - (is_tee ? 4 : 2));
  return true;
}

// Parses `lines` as the runner parses the file `$GITHUB_OUTPUT`. The last value of a name counts.
ByName<StepOutput> parse_output_lines(OutputLines lines) {
  ByName<StepOutput> outputs;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::string start = get_literal_start(*line);
    if (start.empty() && are_literal(*line)) continue;
    const std::size_t name_size = std::min(start.find('='), start.find("<<"));
    require_supported(
        name_size > 0 && name_size < start.size() &&
        std::ranges::none_of(
            *line,
            [](const Fragment& fragment) { return fragment.is_literal() && fragment.value.text.contains('\n'); }));
    StepOutput& output = outputs[fold_case(start.substr(0, name_size))] = {};
    if (start[name_size] == '=') {
      remove_literal_start(*line, name_size + 1);
      output.fragments = std::move(*line);
      continue;
    }
    output.delimiter = start.substr(name_size + 2);
    const auto first = line + 1;
    const auto last = std::find_if(first, lines.end(), [&](const Fragments& each) {
      return are_literal(each) && get_literal_start(each) == output.delimiter;
    });
    require_supported(are_literal(*line) && !output.delimiter.empty() && last != lines.end());
    const Fragment newline{{Expression::Kind::Text, line->front().value.excerpt, "\n"}};
    for (line = first; line != last; ++line) {
      if (line != first) output.fragments.push_back(newline);
      output.fragments.append_range(*line);
    }
  }
  return outputs;
}

class ScriptInterpreter {
 public:
  ScriptInterpreter(const Excerpt& script, const ScriptEnvironment& environment, Budget& budget)
      : script_(script), rest_(script.get_text()), environment_(environment), budget_(budget) {}

  // Returns the lines that the script appends to `$GITHUB_OUTPUT`. Throws UnsupportedScript and LimitExceeded.
  OutputLines interpret_commands() {
    OutputLines written;
    std::optional<OutputLines> group;  // The standard output of an open `{`.
    while (!rest_.empty()) {
      const std::vector<ShellWord> words = parse_command();
      require_supported(rest_.empty() || consume_text("\n") || (!words.empty() && consume_text(";")));
      ShellCommand command = words;
      if (!command.empty() && command.front().source == "{" && !group) {
        group.emplace();
        command = command.subspan(1);
      }
      if (command.empty() || (!group && interpret_setting(command))) continue;
      const bool is_redirected = remove_output_redirection(command);
      OutputLines lines =
          group && matches_command(command, {"}"}) ? *std::exchange(group, std::nullopt) : interpret_printing(command);
      require_supported(!group || !is_redirected);
      if (group || is_redirected) (group ? *group : written).append_range(std::move(lines));
    }
    require_supported(!group);
    return written;
  }

 private:
  // Returns whether `command` is an assignment, or a `set` that changes no value.
  bool interpret_setting(ShellCommand command) {
    const std::string_view first = command.front().source;
    const std::string_view name = get_leading_name(first);
    if (command.size() == 1 && !name.empty() && first.substr(name.size()).starts_with('=')) {
      require_supported(!is_reserved_variable(name));
      remove_literal_start(variables_[name] = command.front().fragments, name.size() + 1);
      return true;
    }
    return first == "set" && std::ranges::all_of(command.subspan(1), [](const ShellWord& word) {
             return word.source == "pipefail" ||
                    (word.source.starts_with('-') && word.source.find_first_not_of("-euxo") == std::string_view::npos);
           });
  }

  // Returns the standard output of `command`.
  OutputLines interpret_printing(ShellCommand command) {
    if (command.front().source != "echo") return read_file_lines(command, true);
    require_supported(
        std::ranges::none_of(command, [](const ShellWord& word) { return word.source == "|" || word.source == ">>"; }));
    Fragments line = command.size() == 2 ? command.back().fragments : Fragments();
    if (command.size() > 2 || get_literal_start(line).starts_with('-')) line = {make_unknown_fragment()};
    for (Fragment& fragment : line) fragment.special_characters += environment_.is_bash ? "" : "\\";
    return {std::move(line)};
  }

  // Returns the lines that `cat FILE` or `jq -c . FILE` prints.
  OutputLines read_file_lines(ShellCommand command, bool needs_final_newline) {
    const bool is_cat = matches_command(command, {"cat", ""});
    const bool is_pipe = matches_command(command, {"cat", "", "|", "jq", "-c", "."});
    require_supported(is_cat || is_pipe || matches_command(command, {"jq", "-c", ".", ""}));
    const Fragments& argument = (is_pipe ? command[1] : command.back()).fragments;
    const std::string path = get_literal_start(argument);
    const Located<std::string>* file =
        are_literal(argument) && !path.starts_with('-') ? environment_.load_file(path) : nullptr;
    if (file == nullptr) return {{make_unknown_fragment()}};
    budget_.consume_work(file->value.size() * cost::value);
    const Excerpt content = Excerpt::make_whole(*file);
    OutputLines lines;
    if (!is_cat) {
      lines.push_back(compact_json(content).value_or(Fragments{make_unknown_fragment()}));
    } else {
      require_supported(!needs_final_newline || file->value.ends_with('\n'));
      for (std::string_view text = file->value; !text.empty();) {
        const std::size_t begin = file->value.size() - text.size();
        lines.push_back({make_literal(content.make_slice(begin, take_line(text).size()))});
      }
    }
    for (Fragments& line : lines) {
      for (Fragment& fragment : line) fragment.is_from_file = true;
    }
    return lines;
  }

  bool consume_text(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  Excerpt take_excerpt(std::size_t byte_count) {
    require_supported(byte_count <= rest_.size());
    const Excerpt excerpt = script_.make_slice(script_.get_text().size() - rest_.size(), byte_count);
    rest_.remove_prefix(byte_count);
    return excerpt;
  }

  bool is_at_any_of(std::string_view characters) const { return rest_.empty() || characters.contains(rest_.front()); }

  // Parses words and the operators `|` and `>>`, up to the end of a command.
  std::vector<ShellWord> parse_command() {
    std::vector<ShellWord> words;
    while (!is_at_any_of("\n;)")) {
      if (consume_text(" ") || consume_text("\t") || consume_text("\\\n")) continue;
      const std::string_view start = rest_;
      if (rest_.starts_with('#')) {
        require_supported(!has_expression(take_excerpt(std::min(rest_.find('\n'), rest_.size())).get_text()));
        break;
      }
      const bool is_operator =
          consume_text(">>") || consume_text("|") || (words.empty() && (consume_text("{") || consume_text("}")));
      Fragments fragments = is_operator ? Fragments{make_unknown_fragment()} : parse_word(words.empty());
      words.push_back({start.substr(0, start.size() - rest_.size()), std::move(fragments)});
      // This rejects every other command before the rest of the script is parsed.
      constexpr auto commands = std::to_array<std::string_view>({"echo", "cat", "jq", "set", "{", "}"});
      require_supported(std::ranges::contains(commands, words.front().source) || words.front().source.contains('='));
    }
    return words;
  }

  // The first word of a command is its name or an assignment, in which the shell does not split values.
  Fragments parse_word(bool is_first) {
    Fragments word;
    bool has_equals_sign = false;
    while (!is_at_any_of(" \t\n;)|>")) {
      if (rest_.starts_with("${{")) {
        append_expression(word, shell_metacharacters);
      } else if (consume_text("$")) {
        // A glob such as `matrix=["a"]` stays verbatim, as no file is named `matrix=...`.
        append_expansion(word, is_first ? "" : has_equals_sign ? " \t\n" : " \t\n*?[");
      } else if (is_at_any_of("\"'")) {
        append_quoted(word);
      } else {
        require_supported(!is_at_any_of(shell_metacharacters));
        append_literal(word, shell_metacharacters);
        has_equals_sign |= word.back().value.text.contains('=');
      }
    }
    // This also rejects `>`, and the file descriptor in `2>>`.
    require_supported(!rest_.starts_with('>') ||
                      (rest_.starts_with(">>") && !std::ranges::all_of(get_literal_start(word), is_digit)));
    return word;
  }

  void append_quoted(Fragments& word) {
    const std::string_view quote = take_excerpt(1).get_text();
    const bool is_double = quote == "\"";
    while (!consume_text(quote)) {
      require_supported(!rest_.empty() && !(is_double && is_at_any_of("`")));
      if (rest_.starts_with("${{")) {
        append_expression(word, is_double ? "\"`$\\" : "'");
      } else if (is_double && consume_text("$")) {
        append_expansion(word, "");
      } else {
        if (is_double && consume_text("\\")) require_supported(is_at_any_of("\"`$\\") && !rest_.starts_with("${{"));
        append_literal(word, is_double ? "\"`$\\" : "'$");
      }
    }
  }

  // Appends at least one character.
  void append_literal(Fragments& word, std::string_view terminators) {
    append_fragment(
        word, make_literal(take_excerpt(std::min(rest_.find_first_of(terminators, 1), std::max(rest_.size(), 1UZ)))),
        "");
  }

  void append_fragment(Fragments& word, Fragment fragment, std::string_view special_characters) {
    fragment.special_characters += special_characters;
    const std::size_t source_bytes = fragment.value.excerpt.end - fragment.value.excerpt.begin;
    budget_.consume_work(cost::name_run + source_bytes + fragment.special_characters.size());
    word.push_back(std::move(fragment));
  }

  // GitHub substitutes `${{ }}` before the shell parses the script.
  void append_expression(Fragments& word, std::string_view special_characters) {
    std::size_t size = 0;
    for (bool is_in_string = false; size < rest_.size() && (is_in_string || !rest_.substr(size).starts_with("}}"));
         ++size)
      is_in_string ^= rest_[size] == '\'';
    const Excerpt source = take_excerpt(size + 2);
    const std::string_view name = trim_whitespace(source.get_text().substr(3, size - 3));
    const bool is_variable = name.starts_with("env.") && get_leading_name(name.substr(4)) == name.substr(4);
    append_fragment(word, is_variable ? environment_.read_variable(name.substr(4)) : parse_fragment(source),
                    special_characters);
  }

  // Appends `$NAME`, `${NAME}` or `$(COMMAND)`, whose `$` is consumed.
  void append_expansion(Fragments& word, std::string_view special_characters) {
    for (Fragment& fragment : consume_text("(") ? parse_substitution() : parse_variable())
      append_fragment(word, std::move(fragment), special_characters);
  }

  Fragments parse_variable() {
    const bool has_braces = consume_text("{");
    const std::string_view name = take_excerpt(get_leading_name(rest_).size()).get_text();
    require_supported(!name.empty() && (has_braces ? consume_text("}") : !rest_.starts_with("${{")));
    if (const auto assigned = variables_.find(name); assigned != variables_.end()) return assigned->second;
    return {is_reserved_variable(name) ? make_unknown_fragment() : environment_.read_variable(name)};
  }

  Fragments parse_substitution() {
    require_supported(!std::exchange(is_in_substitution_, true));
    OutputLines lines = read_file_lines(parse_command(), false);
    require_supported(consume_text(")"));
    is_in_substitution_ = false;
    while (!lines.empty() && lines.back().front().is_literal() && lines.back().front().value.text.empty())
      lines.pop_back();
    Fragments text;
    for (Fragments& line : lines) {
      if (!text.empty()) text.push_back({{Expression::Kind::Text, text.back().value.excerpt, "\n"}});
      text.append_range(std::move(line));
    }
    return text;
  }

  Excerpt script_;
  std::string_view rest_;
  const ScriptEnvironment& environment_;
  Budget& budget_;
  std::map<std::string_view, Fragments> variables_;
  bool is_in_substitution_ = false;
};

}  // namespace

Fragment parse_fragment(const Excerpt& scalar) try {
  Expression value = parse_interpolated(scalar);
  return check_vocabulary(value, vocabulary::runs_on) ? make_unknown_fragment() : Fragment{std::move(value)};
} catch (const ValidationError&) {
  return make_unknown_fragment();
}

std::optional<ByName<StepOutput>> interpret_script(const Excerpt& script, const ScriptEnvironment& environment,
                                                   Budget& budget) try {
  return parse_output_lines(ScriptInterpreter(script, environment, budget).interpret_commands());
} catch (const UnsupportedScript&) {
  return std::nullopt;
} catch (const LimitExceeded&) {
  return std::nullopt;
}

}  // namespace fleetc::github
