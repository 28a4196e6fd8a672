#include "lsp/descriptions.h"

#include <fmt/format.h>

#include "api/formats.h"
#include "compiler/frontend/library.h"
#include "lsp/cursor.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

constexpr std::size_t max_preview_length = 400;

std::string truncate_preview(std::string_view text) {
  const std::string truncated = fmt::format("{:.{}}", text, max_preview_length);
  return truncated.size() < text.size() ? truncated + "..." : truncated;
}

void append_value_preview(Syntax value, std::string& text) {
  if (value.is_text()) {
    text += truncate_preview(value.get_source());
    return;
  }
  const SyntaxKind kind = value.get_kind();
  const bool is_field = kind == SyntaxKind::Field || kind == SyntaxKind::Parameter;
  std::pair<std::string_view, std::string_view> brackets;
  if (kind == SyntaxKind::List) brackets = {"[", "]"};
  if (kind == SyntaxKind::Fields) brackets = {"{ ", " }"};
  if (kind == SyntaxKind::Parameters) brackets = {"(", ")"};
  text += brackets.first;
  std::string_view separator;
  for (const Syntax part : value) {
    text += std::exchange(separator, is_field ? " = " : ", ");
    if (text.size() > max_preview_length) {
      text += "...";
      break;
    }
    append_value_preview(part, text);
  }
  text += brackets.second;
}

}  // namespace

const Fleet& get_full_library() {
  static const Fleet library = load_library_machines();
  return library;
}

std::string get_keyword_help(std::string_view keyword) {
  for (const StatementHelp& statement : statement_help) {
    if (statement.keyword == keyword) return std::string(statement.help);
  }
  std::string help;
  for (const KindSpec& kind : get_builtin_formats()->get_schema()) {
    if (kind.keyword != keyword) continue;
    if (kind.variant.empty()) return std::string(kind.help);
    help += fmt::format("- `{} {}`: {}\n", keyword, kind.variant, kind.help);
  }
  return help;
}

std::string format_field_type(const FieldSpec& field) {
  return describe_type(field) + (field.required ? ", required" : "");
}

std::string format_preview(Syntax definition) {
  std::string text;
  if (!is_statement(definition)) {
    append_value_preview(definition, text);
    return text;
  }
  text = fmt::format("{} {}", get_keyword(definition), truncate_preview(definition.get_child(0)->get_source()));
  if (definition.get_kind() != SyntaxKind::Module) text += definition.get_kind() == SyntaxKind::Let ? " = " : " in ";
  if (const std::optional<Syntax> value = definition.get_child(1)) append_value_preview(*value, text);
  return text;
}

std::string join_nonempty(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) text += (text.empty() ? "" : ", ") + part;
  }
  return text;
}

std::string format_summary(const Fleet& /*fleet*/, const Accelerator& accelerator) {
  return join_nonempty({accelerator.vendor, accelerator.memory ? to_string(*accelerator.memory) : "",
                        accelerator.target, accelerator.device});
}

std::string format_summary(const Fleet& fleet, const Machine& machine) {
  const Hardware& hardware = machine.hardware;
  return join_nonempty({std::string(hardware.arch ? to_string(*hardware.arch) : ""), describe(fleet, hardware)});
}

std::string format_summary(const Fleet& /*fleet*/, const Site& site) { return site.cloud; }

std::string format_summary(const Fleet& fleet, const Pool& pool) { return describe(fleet, pool); }

std::string format_summary(const Fleet& fleet, const Label& label) {
  return label.carriers.empty() ? "" : fleet.describe_runners(label.carriers);
}

std::string format_summary(const Fleet& /*fleet*/, const Job& job) {
  std::vector<std::string> labels;
  labels.reserve(job.labels.size());
  for (const Located<std::string>& label : job.labels) labels.push_back(label.value);
  return join_nonempty({labels.empty() ? "" : "runs on " + format_list(labels),
                        job.group ? "in group " + job.group->value : "",
                        fmt::format("{} at once", job.parallel.value)});
}

}  // namespace fleetc::lsp
