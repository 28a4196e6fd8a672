// Messages for syntax errors, and the amount of input to skip for recovery.
#pragma once

#include <cstdint>
#include <string_view>

#include "fleetc/diagnostics.h"

namespace fleetc {

enum class Expected : std::uint8_t {
  Statement,
  StatementEnd,
  TopLevel,
  FileName,
  VariableName,
  In,
  LoopBody,
  DeclarationName,
  BlockStart,
  BraceOnSameLine,
  FieldName,
  Equals,
  Value,
  Separator,
  ListEnd,
  BlockEnd,
  Condition,
  IfBody,
  IfBeforeElse,
  ModuleName,
  ModuleBody,
  Parameters,
  ParameterEnd,
  ParametersEnd,
  Operand,  // This and the following occur only inside `${...}`.
  Operator,
  MemberName,
  Colon,
  ClosingParenthesis,
  ClosingBracket,
};

// The kind of element at which parsing resumes.
enum class RecoveryPoint : std::uint8_t { Statement, Field, Item, Parameter };

struct SyntaxError {
  Expected expected;
  std::uint32_t offset;  // The parser's current offset.
  Span previous;         // The token before `offset`.
  Span opener;           // The innermost open node's first character.
};

void report_syntax_error(const SyntaxError& error, std::string_view source, Diagnostics& diagnostics);

// Returns the length of the invalid element at the start of `rest`, including any brackets that it opens.
std::size_t get_recovery_length(std::string_view rest, RecoveryPoint recovery_point);

}  // namespace fleetc
