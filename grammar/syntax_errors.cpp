#include "grammar/syntax_errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grammar/parser.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct ErrorText {
  std::size_t begin = 0;
  std::size_t length = 0;
  std::string message;
  std::string help;
};

struct Expectation {
  std::string_view what;
  std::string_view help;
};

Expectation describe_expected(Expected expected) {
  constexpr std::string_view declaration_help = "a declaration reads `kind name { field = value }`";
  constexpr std::string_view loop_help = "a loop reads `for name in [a, b] { ... }`";
  constexpr std::string_view if_help = "a condition reads `if ${a == b} { ... } else { ... }`";
  constexpr std::string_view module_help = "a module reads `module name(a, b = 1) { ... }`";
  switch (expected) {
    case Expected::Condition: return {"a condition", if_help};
    case Expected::IfBody: return {"`{`", if_help};
    case Expected::ModuleName: return {"a module's name", "write `use name { parameter = value }`"};
    case Expected::ModuleBody: return {"`{`", module_help};
    case Expected::Parameters: return {"`(`", module_help};
    case Expected::ParameterEnd: return {"`,` or `)`", module_help};
    case Expected::Operand: return {"a value", "write a name, a number, a size or 'text'"};
    case Expected::Operator: return {"an operator or `}`", "the operators are `* / % + - .. < <= > >= == != && || ?:`"};
    case Expected::MemberName: return {"a field's name", "write `record.name` or `record['name']`"};
    case Expected::Colon: return {"`:`", "write `condition ? a : b`"};
    case Expected::ClosingParenthesis: return {"`)`", "close each `(`, and separate arguments with `,`"};
    case Expected::ClosingBracket: return {"`]`", "write `list[0]` or `record[key]`"};
    case Expected::StatementEnd:
      return {"the end of the line", "put text that contains spaces or symbols in double quotes"};
    case Expected::FileName: return {"a path", "an import reads `import pools/*.fleet`"};
    case Expected::VariableName: return {"a name", "a name consists of letters, digits, `_` and `-`"};
    case Expected::In: return {"`in`", loop_help};
    case Expected::LoopBody: return {"`{`", loop_help};
    case Expected::DeclarationName: return {"a name", declaration_help};
    case Expected::FieldName: return {"a field", "a field reads `name = value`"};
    case Expected::Equals: return {"`=`", "write `name = value`"};
    case Expected::Value: return {"a value", "write a word, a \"string\" or a [list]"};
    case Expected::Separator:
      return {"`,` or the end of the line",
              "add a comma, or put text that contains spaces or symbols in double quotes"};
    default: return {"a declaration", declaration_help};
  }
}

// Explains why the `${` at `offset` starts no interpolation.
ErrorText explain_interpolation(std::string_view source, std::size_t offset, bool in_string) {
  const std::string_view rest = source.substr(offset + 2);
  const std::string_view content = rest.substr(0, rest.find_first_of("{}$\r\n"));
  const std::string_view after = rest.substr(content.size());
  std::string help = in_string ? "write `\\${` for the characters themselves" : "end it with `}` on the same line";
  if (std::ranges::count(content, '\'') % 2 == 1) {
    help = "close the `'`; inside text, a quote is written `''`";
  } else if (after.starts_with("${") && !content.contains('"')) {
    help = "inside an expression, write a name without `${` and `}`";
  } else if (after.starts_with('}') && std::ranges::count(content, '"') > 1) {
    help = "inside an expression, text is in single quotes";
  }
  return {offset, 2, "`${` must be followed by an expression and `}`", std::move(help)};
}

ErrorText explain_expression(const SyntaxError& error, std::string_view source, std::size_t start) {
  const std::string_view rest = source.substr(start);
  const auto is_name_character = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  const auto name_length = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_name_character) - rest.begin());
  const std::size_t length = std::max(name_length, decode_code_point(rest).value_or(CodePoint()).bytes);
  auto [what, help] = describe_expected(error.expected);
  if (rest.starts_with('=')) help = "compare with `==`";
  if (rest.starts_with('[') && error.expected == Expected::Operand)
    help = "name the list with `let`, and use that name here";
  return {start, length, fmt::format("expected {}, found {}", what, quote_code(rest.substr(0, length))),
          std::string(help)};
}

std::optional<ErrorText> explain_string(std::string_view source, std::size_t quote) {
  std::size_t offset = quote + 1;
  for (; offset < source.size() && source[offset] != '\n' && source[offset] != '\r'; ++offset) {
    const std::string_view rest = source.substr(offset);
    if (rest.front() == '"') return std::nullopt;
    if (rest.starts_with("${")) {
      const std::size_t length = get_interpolation_length(rest);
      if (length == 0) return explain_interpolation(source, offset, true);
      offset += length - 1;
    }
    if (rest.front() != '\\') continue;
    if (rest.size() < 2 || std::string_view("\"\\$").find(rest[1]) == std::string_view::npos) {
      return ErrorText{offset, 1, "unknown escape in a string", R"(the escapes are `\"`, `\\` and `\$`)"};
    }
    ++offset;
  }
  return ErrorText{quote, offset - quote, "the string is not closed", "end it with `\"` on the same line"};
}

// Explains the errors that a single character identifies, regardless of what the parser expected.
std::optional<ErrorText> explain_character(std::string_view source, std::size_t start) {
  if (source.substr(start).starts_with('"')) return explain_string(source, start);
  const std::size_t offset = start + get_word_length(source.substr(start));
  const std::string_view rest = source.substr(offset);
  if (offset > start && rest.starts_with('#')) {
    return ErrorText{offset, 1, "`#` directly follows a word",
                     "put a space before a comment, or double quotes around the text"};
  }
  if (offset > start && rest.starts_with('[')) {
    return ErrorText{offset, 1, "a range group contains only digits, `-` and `,`, and ends with `]`",
                     "write a range as in `gpu_[0-3,7]`, or put the text in double quotes"};
  }
  if (rest.starts_with("${")) return explain_interpolation(source, offset, false);
  if (rest.starts_with('$')) return ErrorText{offset, 1, "`$` must be followed by a name in braces", "write `${name}`"};
  if (source.substr(start).starts_with("//") || source.substr(start).starts_with("/*")) {
    return ErrorText{start, 2, "this does not start a comment", "comments start with `#`"};
  }
  if (offset > start || rest.empty()) return std::nullopt;
  if (rest.starts_with('\r') && !rest.starts_with("\r\n")) {
    return ErrorText{offset, 1, "a carriage return is not followed by a line feed",
                     "save the file with LF or CRLF line ends"};
  }
  if (rest.starts_with('\'')) return ErrorText{offset, 1, "single quotes do not make a string", "use double quotes"};
  if (rest.starts_with(';')) return ErrorText{offset, 1, "`;` separates nothing here", "use `,` or a new line"};
  const std::optional<CodePoint> character = decode_code_point(rest);
  if (!character || character->value < 0x80) return std::nullopt;
  return ErrorText{offset, character->bytes,
                   fmt::format("character U+{:04X} is not allowed outside a string", std::uint32_t{character->value}),
                   "type an ASCII space, `-` or `\"` instead, or put the text in double quotes"};
}

ErrorText explain_token(const SyntaxError& error, std::string_view source, std::size_t start) {
  const std::string_view rest = source.substr(start);
  const std::string_view previous = source.substr(error.previous.begin, error.previous.end - error.previous.begin);
  if (error.expected == Expected::Equals && previous.ends_with(':')) {
    return {error.previous.end - 1, 1, "expected `=`, found `:`",
            fmt::format("write `{} = ...`", previous.substr(0, previous.size() - 1))};
  }
  const bool ends_value = error.expected == Expected::Separator || error.expected == Expected::StatementEnd;
  if (ends_value && rest.starts_with('=') && start == error.previous.end &&
      get_word_length(previous) == previous.size()) {
    const std::string_view tail = rest.substr(0, rest.find_first_of(" \t\r\n,]}"));
    return {error.previous.begin, previous.size() + tail.size(), "text that contains `=` needs double quotes",
            fmt::format("write {}", quote_code(fmt::format("\"{}{}\"", previous, tail)))};
  }
  auto [what, help] = describe_expected(error.expected);
  const std::string_view before = source.substr(0, error.previous.begin);
  const bool ends_item = rest.empty() || rest.find_first_of(",}\r\n") == 0;
  if (error.expected == Expected::Equals && ends_item &&
      before.substr(0, before.find_last_not_of(' ') + 1).ends_with(',')) {
    help = "write `name = value`; several values go in brackets, as in `[a, b]`";
  }
  if (error.expected == Expected::Separator && (rest.starts_with('/') || previous.ends_with('/'))) {
    help = "write a fraction without spaces, as in `1/8`";
  }
  if (rest.empty() || rest.front() == '\n' || rest.front() == '\r' || rest.front() == '#') {
    return {error.previous.end, 0, fmt::format("expected {} after {}", what, quote_code(previous)), std::string(help)};
  }
  const std::string_view found = rest.substr(0, std::max<std::size_t>(get_word_length(rest), 1));
  return {start, found.size(), fmt::format("expected {}, found {}", what, quote_code(found)), std::string(help)};
}

ErrorText explain_error(const SyntaxError& error, std::string_view source, std::size_t start) {
  if (error.expected >= Expected::Operand) return explain_expression(error, source, start);
  const std::size_t word = get_word_length(source.substr(start));
  switch (error.expected) {
    case Expected::ParametersEnd:
      return {error.opener.begin, 1, "this `(` is never closed", "add `)` after the last parameter"};
    case Expected::IfBeforeElse:
      return {start, word, "`else` does not follow an `if` block", "write `if ${a == b} { ... } else { ... }`"};
    case Expected::ListEnd: return {error.opener.begin, 1, "this `[` is never closed", "add `]` after the last item"};
    case Expected::BlockEnd: return {error.opener.begin, 1, "this `{` is never closed", "add `}` where the block ends"};
    case Expected::BraceOnSameLine:
      return {start, 1, "`{` must be on the line of the declaration's name", "move it up"};
    case Expected::BlockStart:
      return {start, word, "a field is outside any braces", "open the fields with `{`, or name a value with `let`"};
    case Expected::TopLevel:
      return {start, word, fmt::format("`{}` is not allowed inside a block", source.substr(start, word)),
              "move it to the top level"};
    default: return explain_character(source, start).value_or(explain_token(error, source, start));
  }
}

// `512 GiB` parses as two words, but is reported as an invalid size.
bool report_detached_unit(const SyntaxError& error, std::string_view source, std::size_t start,
                          Diagnostics& diagnostics) {
  constexpr std::array<std::string_view, 8> units = {"kib", "mib", "gib", "tib", "pib", "mb", "gb", "tb"};
  const std::string_view number = source.substr(error.previous.begin, error.previous.end - error.previous.begin);
  const std::string_view unit = source.substr(start, get_word_length(source.substr(start)));
  if (error.expected != Expected::Separator && error.expected != Expected::StatementEnd) return false;
  if (number.empty() || !(is_digit(number.back()) || number.starts_with('$'))) return false;
  if (!std::ranges::contains(units, fold_case(unit))) return false;
  const Span span = Span::from_offsets(error.previous.file, error.previous.begin, start + unit.size());
  const std::string joined = fmt::format("{}{}", number, unit);
  Diagnostic& diagnostic = diagnostics.add_diagnostic(
      Code::BadValue, span, joined, fmt::format("a size has no space before its unit: write `{}`", joined));
  diagnostic.fix = Fix{span, joined};
  if (unit.size() == 2) diagnostic.set_help(fmt::format("for any memory but a GPU's, write `{}{}iB`", number, unit[0]));
  return true;
}

std::size_t get_quoted_length(std::string_view rest) {
  std::size_t offset = 1;
  for (; offset < rest.size() && rest[offset] != '\n'; ++offset) {
    if (rest[offset] == '"') return offset + 1;
    if (rest[offset] == '\\' && !rest.substr(offset + 1).starts_with('\n')) ++offset;
  }
  return std::min(offset, rest.size());
}

}  // namespace

void report_syntax_error(const SyntaxError& error, std::string_view source, Diagnostics& diagnostics) {
  const std::size_t start = std::min(source.find_first_not_of(" \t", error.offset), source.size());
  if (report_detached_unit(error, source, start, diagnostics)) return;
  ErrorText error_text = explain_error(error, source, start);
  const Span span = Span::from_offsets(error.previous.file, error_text.begin, error_text.begin + error_text.length);
  diagnostics
      .add_diagnostic(Code::Syntax, span, source.substr(error_text.begin, error_text.length),
                      std::move(error_text.message))
      .set_help(std::move(error_text.help));
}

std::size_t get_recovery_length(std::string_view rest, RecoveryPoint recovery_point) {
  std::size_t brackets = 0;
  std::size_t braces = 0;
  std::size_t offset = 0;
  while (offset < rest.size()) {
    const char c = rest[offset];
    const bool outermost = brackets + braces == 0;
    // A letter in the first column starts a new statement, whatever is still open.
    if (c == '\n' && (outermost || (offset + 1 < rest.size() && is_letter(rest[offset + 1])))) break;
    if (outermost && ((c == ',' && recovery_point != RecoveryPoint::Statement) ||
                      (c == ']' && recovery_point == RecoveryPoint::Item)))
      break;
    if (outermost && recovery_point == RecoveryPoint::Parameter && (c == ')' || c == '{')) break;
    if (c == '}' && braces == 0 && (recovery_point != RecoveryPoint::Statement || offset > 0)) break;
    if (c == '"') {
      offset += get_quoted_length(rest.substr(offset));
    } else if (const std::size_t length = c == '$' ? get_interpolation_length(rest.substr(offset)) : 0) {
      offset += length;
    } else if (c == '#' &&
               (offset == 0 || rest[offset - 1] == ' ' || rest[offset - 1] == '\t' || rest[offset - 1] == '\n')) {
      offset = std::min(rest.find('\n', offset), rest.size());
    } else {
      if (c == '[') ++brackets;
      if (c == '{') ++braces;
      if (c == ']' && brackets > 0) --brackets;
      if (c == '}' && braces == 1) brackets = 0;
      if (c == '}' && braces > 0) --braces;
      ++offset;
    }
  }
  return offset;
}

}  // namespace fleetc
