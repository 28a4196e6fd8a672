#include "lsp/hover.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "api/formats.h"
#include "grammar/syntax_text.h"
#include "lsp/cursor.h"
#include "lsp/descriptions.h"
#include "lsp/hover_content.h"
#include "lsp/navigation.h"
#include "report/explanations.h"
#include "report/markdown.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

// For a variable, a record field, a module or a parameter.
std::string describe_definition(const Compilation& compilation, Span name) {
  if (!name.is_known()) return "";
  const SyntaxTree tree = parse_ignoring_errors(compilation.sources, name.file);
  const Cursor cursor = find_cursor(tree, name.begin);
  const std::optional<Syntax> field = cursor.find_enclosing(SyntaxKind::Field);
  return format_markdown_code(format_preview(field ? *field : cursor.statement.value()));
}

std::string describe_values(const Compilation& compilation, Syntax interpolation) {
  const auto found = compilation.references.values.find(interpolation.get_span());
  if (found == compilation.references.values.end() || found->second.texts.empty()) return "";
  const ExpressionValues& values = found->second;
  return fmt::format("{} of {}: {}{}", values.texts.size() == 1 ? "Value" : "Values",
                     format_markdown_code(interpolation.get_source()),
                     fmt::join(values.texts | std::views::transform(format_markdown_code), ", "),
                     values.is_truncated ? " and more" : "");
}

std::string describe_names(std::string_view noun, const std::vector<std::string>& names) {
  constexpr std::size_t max_names = 20;
  std::vector<std::string> spans;
  spans.reserve(names.size());
  for (const std::string& name : names) spans.push_back(format_markdown_code(name));
  return fmt::format("**{}**: {}", format_count(std::ssize(names), noun), format_list(spans, "and", max_names));
}

std::string describe_declaration(const Compilation& compilation, const Reference& reference) {
  std::string content = describe_named_entity(compilation, *reference.kind, reference.name);
  if (reference.kind != Kind::Pool) return content;
  if (content.empty())
    return fmt::format("**pool** {}\n\nA template for `like`, with no runners", format_markdown_code(reference.name));
  if (std::ranges::count(compilation.fleet_files, reference.target.file) > 0) return content;
  const Path file = compilation.sources[reference.target.file].get_path();
  return content + fmt::format("- Read from: {}\n", format_markdown_code(compilation.project.format_path(file)));
}

std::string describe_references(const Compilation& compilation, const std::vector<Reference>& references) {
  const Reference& first = references.front();
  const bool is_import = !first.kind && first.target.end == 0;
  if (!first.kind && !is_import) return describe_definition(compilation, first.target);
  std::vector<std::string> names;
  for (const Reference& reference : references) {
    if (reference.kind == first.kind) {
      names.push_back(is_import ? compilation.project.format_path(reference.name) : reference.name);
    }
  }
  if (is_import) return describe_names("file", names);
  if (first.kind == Kind::Node) return "";
  constexpr std::size_t max_descriptions = 4;
  if (names.size() > max_descriptions)
    return describe_names(get_builtin_formats()->get_kind(*first.kind).keyword, names);
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const Reference& reference : references) {
    if (reference.kind == first.kind) texts.push_back(describe_declaration(compilation, reference));
  }
  return fmt::to_string(fmt::join(texts, "\n\n---\n\n"));
}

// The type of the name or value at the cursor.
std::optional<Type> get_cursor_type(const Cursor& cursor) {
  if (cursor.role == Cursor::Role::Name && cursor.kind != nullptr) return cursor.kind->name_type;
  if (cursor.role == Cursor::Role::Value && cursor.field != nullptr) return cursor.field->type;
  return std::nullopt;
}

// For text that names no declaration.
std::string describe_text(const Compilation& compilation, const Cursor& cursor) {
  const std::string_view text = get_plain_text(*cursor.text).value_or("");
  const std::optional<Type> type = get_cursor_type(cursor);
  if (type == Type::Hosts) return describe_hostlist(compilation, text);
  if (type == Type::Label) return text.empty() ? "" : describe_named_entity(compilation, Kind::Label, text);
  if (type == Type::Code && find_code(text)) return get_code_meaning(*find_code(text));
  if (cursor.role == Cursor::Role::Keyword || cursor.role == Cursor::Role::Name) {
    if (cursor.kind != nullptr) return std::string(cursor.kind->help);
    return cursor.role == Cursor::Role::Keyword ? get_keyword_help(text) : "";
  }
  if (cursor.field == nullptr) return "";
  return fmt::format("**{}**: {}\n\n{}", cursor.field->name, format_field_type(*cursor.field), cursor.field->help);
}

Hover describe_offset(const Compilation& compilation, FileId file, std::uint32_t offset) {
  const std::vector<Reference> references = find_references_at(compilation, file, offset);
  Hover hover;
  if (!references.empty() && references.front().use.end > offset)
    hover = {references.front().use, describe_references(compilation, references)};
  const SyntaxTree tree = parse_ignoring_errors(compilation.sources, file);
  const Cursor cursor = find_cursor(tree, offset);
  const std::optional<Syntax> interpolation = cursor.find_enclosing(SyntaxKind::Interpolation);
  if (const std::string values = interpolation ? describe_values(compilation, *interpolation) : ""; !values.empty()) {
    if (hover.markdown.empty()) return {interpolation->get_span(), values};
    return {hover.span, values + "\n\n" + hover.markdown};
  }
  if (!hover.markdown.empty()) return hover;
  if (cursor.text) return {cursor.text->get_span(), describe_text(compilation, cursor)};
  if (!cursor.statement) return {};
  const std::string_view keyword = get_keyword(*cursor.statement);
  const Span span =
      Span::from_offsets(file, cursor.statement->get_span().begin, cursor.statement->get_span().begin + keyword.size());
  return {span, offset < span.end ? get_keyword_help(keyword) : ""};
}

}  // namespace

std::optional<Hover> compute_hover(const Compilation& compilation, FileId file, std::uint32_t offset) {
  Hover hover = describe_offset(compilation, file, offset);
  if (hover.markdown.empty()) return std::nullopt;
  // Notes are shown only on hover, because as diagnostics they would clutter a valid file.
  std::size_t remaining_notes = 8;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.severity != Severity::Note) continue;
    if (!hover.span.contains(diagnostic.span) && diagnostic.subject != compilation.sources.get_text(hover.span))
      continue;
    hover.markdown +=
        fmt::format("\n\n*{}*: {}", info(diagnostic.code).name, format_markdown_message(diagnostic.message));
    if (--remaining_notes == 0) break;
  }
  return hover;
}

}  // namespace fleetc::lsp
