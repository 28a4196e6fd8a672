#include "emitters/torchx/python_lexer.h"

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace fleetc {
namespace {

bool is_python_word_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) > '\x7f';
}

// Removes the string literal at the start of `source` and returns it in double quotes. An unterminated one stays so.
std::string take_python_string(std::string_view& source) {
  const bool is_triple = source.starts_with(std::string(3, source.front()));
  const std::string_view delimiter = source.substr(0, is_triple ? 3 : 1);
  source.remove_prefix(delimiter.size());
  std::string literal = "\"";
  while (!source.empty() && (is_triple || source.front() != '\n')) {
    if (source.starts_with(delimiter)) {
      source.remove_prefix(delimiter.size());
      return literal + '"';
    }
    const std::string_view character = source.substr(0, source.front() == '\\' ? 2 : 1);
    source.remove_prefix(character.size());
    literal += character == "\"" ? "\\\"" : character == "\\'" ? "'" : character;
  }
  return literal;
}

std::string take_python_token(std::string_view& source) {
  if (source.front() == '"' || source.front() == '\'') return take_python_string(source);
  const auto word_length = std::ranges::find_if_not(source, is_python_word_character) - source.begin();
  const std::size_t operator_length = source.starts_with("->") ? 2 : 1;
  std::string token(source.substr(0, word_length > 0 ? static_cast<std::size_t>(word_length) : operator_length));
  source.remove_prefix(token.size());
  return token;
}

// Formatters add trailing commas and parentheses in order to wrap a line. Those of a tuple are significant.
std::vector<std::string> remove_wrapping_tokens(std::vector<std::string> tokens) {
  struct Bracket {
    std::size_t index;
    bool is_grouping;  // A parenthesis that starts an expression, and not a list of arguments.
    bool has_comma = false;
  };
  std::vector<Bracket> open_brackets;
  const bool is_import = !tokens.empty() && tokens.front() == "from";
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const int nesting_change = get_nesting_change(tokens[i]);
    if (nesting_change > 0) {
      const std::string_view before = i > 0 ? std::string_view(tokens[i - 1]) : "";
      const bool starts_expression =
          before == "=" || before == ":" || before == "->" || before == "for" || before == "in" || before == "return";
      open_brackets.push_back({i, tokens[i] == "(" && (starts_expression || is_import)});
    } else if (tokens[i] == "," && !open_brackets.empty()) {
      open_brackets.back().has_comma = true;
    } else if (nesting_change < 0 && !open_brackets.empty()) {
      const Bracket bracket = open_brackets.back();
      open_brackets.pop_back();
      const bool is_tuple = bracket.is_grouping && bracket.has_comma && !is_import;
      if (tokens[i - 1] == "," && !is_tuple) tokens[i - 1].clear();
      if (bracket.is_grouping && !is_tuple && tokens[i] == ")") tokens[bracket.index] = tokens[i] = "";
    }
  }
  std::erase(tokens, "");
  return tokens;
}

}  // namespace

int get_nesting_change(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

std::vector<PythonStatement> split_python_statements(std::string_view source) {
  std::vector<PythonStatement> statements;
  std::uint32_t line = 1;
  while (!source.empty()) {
    PythonStatement statement{{}, {}, std::min(source.find_first_not_of(" \t"), source.size()), line};
    int nesting_depth = 0;
    for (bool has_ended = false; !has_ended && !source.empty();) {
      if (source.front() == '#') {
        const std::string_view comment = source.substr(0, source.find('\n'));
        statement.comments.push_back({trim_whitespace(comment.substr(1)), line});
        source.remove_prefix(comment.size());
      } else if (std::string_view(" \t\r\n").contains(source.front())) {
        if (source.front() == '\n') ++line;
        has_ended = source.front() == '\n' && nesting_depth <= 0;
        source.remove_prefix(1);
      } else {
        const std::string& token = statement.tokens.emplace_back(take_python_token(source));
        nesting_depth += get_nesting_change(token);
        line += static_cast<std::uint32_t>(std::ranges::count(token, '\n'));
      }
    }
    statement.tokens = remove_wrapping_tokens(std::move(statement.tokens));
    if (!statement.tokens.empty() || !statement.comments.empty()) statements.push_back(std::move(statement));
  }
  return statements;
}

}  // namespace fleetc
