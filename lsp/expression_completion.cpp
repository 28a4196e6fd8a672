#include "lsp/expression_completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "api/formats.h"
#include "grammar/parser.h"
#include "lsp/cursor.h"
#include "lsp/descriptions.h"
#include "lsp/scope.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

bool is_variable_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; }

// Returns the offset of the `${` that is still open at the end of `text`.
std::optional<std::size_t> find_open_interpolation(std::string_view text) {
  std::optional<std::size_t> start;
  bool is_quoted = false;
  for (std::size_t offset = text.rfind('\n') + 1; offset < text.size(); ++offset) {
    if (start) {
      is_quoted ^= text[offset] == '\'';
      if (!is_quoted && text[offset] == '}') start.reset();
    } else if (text[offset] == '\\') {
      ++offset;
    } else if (text.substr(offset).starts_with("${")) {
      start = offset;
    }
  }
  return start;
}

// Returns the offset after the `}` of the `${` at `start`, or nothing if it is not typed yet. In `{ max = ${a. }`, the
// `}` after the cursor closes the block, which the blank before it indicates.
std::optional<std::size_t> find_interpolation_end(std::string_view text, std::size_t start, std::size_t cursor) {
  const std::size_t end = start + get_interpolation_length(text.substr(start));
  const bool is_padded = cursor > start + 2 && text[start + 2] == ' ';
  if (end <= cursor || (end > cursor + 1 && text[end - 2] == ' ' && !is_padded)) return std::nullopt;
  return end;
}

// Returns the operand at the end of `expression`, such as `a[i + 1].b` in `2 * a[i + 1].b`.
std::string_view get_last_operand(std::string_view expression) {
  std::string_view rest = expression;
  for (int depth = 0; !rest.empty(); rest.remove_suffix(1)) {
    const char c = rest.back();
    if (c == ']' || c == ')') {
      ++depth;
    } else if (depth > 0) {
      depth -= c == '[' || c == '(' ? 1 : 0;
    } else if (!is_variable_character(c) && (c != '.' || rest.ends_with(".."))) {
      break;
    }
  }
  return expression.substr(rest.size());
}

// Whether the variable `pool` is defined at `cursor`.
bool is_in_assert_condition(const Cursor& cursor) {
  return cursor.field != nullptr && cursor.kind->kind == Kind::Assert && cursor.field->name == "require";
}

// An `assert` is not evaluated while the fleet has errors, so the fields of `pool` come from the schema.
std::vector<Candidate> list_pool_fields(const Fleet& fleet, std::string_view operand) {
  std::vector<Candidate> fields;
  if (operand == "pool") {
    fields.push_back({CandidateKind::Field, "name", "text", "The pool's name"});
    for (const FieldSpec& field : get_builtin_formats()->get_kind(Kind::Pool).fields)
      fields.push_back({CandidateKind::Field, std::string(field.name), describe_type(field), std::string(field.help)});
  } else if (operand == "pool.tags") {
    for (const Pool& pool : fleet.pools) {
      for (const auto& [name, value] : pool.tags) fields.push_back({CandidateKind::Field, name, value});
    }
  }
  return fields;
}

// Returns the fields of all records that `operand` evaluates to at the cursor. The incomplete statement cannot be
// evaluated, so this compiles a copy of the file with `if ${operand} {}` before it. The same is inserted before each
// enclosing statement, whose body may never run.
std::vector<Candidate> list_record_fields(const Fleet& fleet, const Probe& probe, std::string_view operand,
                                          const Recompiler& recompile) {
  if (is_in_assert_condition(probe.cursor) && (operand == "pool" || operand.starts_with("pool.")))
    return list_pool_fields(fleet, operand);
  std::string text;
  std::vector<std::size_t> offsets;
  std::size_t copied_bytes = 0;
  for (const Syntax node : probe.cursor.path) {
    if (!is_statement(node)) continue;
    text += probe.tree.source.substr(copied_bytes, node.get_span().begin - copied_bytes);
    copied_bytes = node.get_span().begin;
    text += "\nif ";
    offsets.push_back(text.size());
    text += fmt::format("${{{}}} {{}}\n", operand);
  }
  text += probe.tree.source.substr(copied_bytes);
  const auto [references, file] = recompile(std::move(text));
  std::vector<Candidate> fields;
  for (const std::size_t offset : offsets) {
    const auto values = references.values.find(Span::from_offsets(file, offset, offset + operand.size() + 3));
    if (values == references.values.end()) continue;
    for (const auto& [name, value] : values->second.fields) fields.push_back({CandidateKind::Field, name, value});
  }
  return fields;
}

std::vector<Candidate> list_operands(const Compilation& compilation, const Cursor& cursor, bool with_functions) {
  std::vector<Candidate> operands;
  if (is_in_assert_condition(cursor)) operands.push_back({CandidateKind::Variable, "pool", "the pool that is checked"});
  for (const Definition& variable : list_variables(compilation, cursor))
    operands.push_back({CandidateKind::Variable, variable.name, variable.preview});
  if (!with_functions) return operands;
  for (const auto& [name, parameters] : function_parameters)
    operands.push_back({CandidateKind::Function, std::string(name), fmt::format("{}({})", name, parameters)});
  for (const char* constant : {"true", "false", "null"}) operands.push_back({CandidateKind::Keyword, constant});
  return operands;
}

}  // namespace

std::optional<Completions> complete_expression(const Compilation& compilation, FileId file, std::uint32_t offset,
                                               const Recompiler& recompile) {
  const std::string_view text = compilation.sources[file].get_text();
  const std::optional<std::size_t> start = find_open_interpolation(text.substr(0, offset));
  if (!start || *start + 2 > offset) return std::nullopt;
  std::string_view before_name = text.substr(*start + 2, offset - *start - 2);
  if (std::ranges::count(before_name, '\'') % 2 != 0) return Completions();
  while (!before_name.empty() && is_variable_character(before_name.back())) before_name.remove_suffix(1);

  const std::optional<std::size_t> end = find_interpolation_end(text, *start, offset);
  const Probe probe(text, *start, end.value_or(offset), "${x}");
  Completions completions{Span::from_offsets(file, *start + 2 + before_name.size(), offset)};
  // Most interpolations are a single variable, so functions are offered only once something is typed.
  completions.is_incomplete = offset == *start + 2;
  const bool is_member = before_name.ends_with('.') && !before_name.ends_with("..");
  const std::string_view operand = get_last_operand(before_name.substr(0, before_name.size() - 1));
  std::vector<Candidate> candidates = is_member ? list_record_fields(compilation.fleet, probe, operand, recompile)
                                                : list_operands(compilation, probe.cursor, !completions.is_incomplete);
  std::set<std::string> seen_names;
  for (Candidate& candidate : candidates) {
    // A field whose name has other characters is accessible only as `record['name']`.
    if (candidate.name.empty() || !std::ranges::all_of(candidate.name, is_variable_character)) continue;
    if (!seen_names.insert(candidate.name).second) continue;
    const bool needs_brace = !end && before_name.empty() && candidate.kind != CandidateKind::Function;
    candidate.insert_text = candidate.name + (needs_brace ? "}" : "");
    completions.candidates.push_back(std::move(candidate));
  }
  return completions;
}

}  // namespace fleetc::lsp
