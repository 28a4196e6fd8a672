#include "report/coverage.h"
#include "report/json/values.h"

namespace fleetc {
namespace {

void add_json_location(Json& object, Span span, const Sources& sources, DisplayPaths& paths) {
  if (!span.is_known()) {
    for (const char* key : {"file", "line", "column", "end_line", "end_column"}) object[key] = nullptr;
    return;
  }
  const Position begin = sources[span.file].position(span.begin);
  const Position end = sources[span.file].position(span.end);
  object["file"] = paths[span.file];
  object["line"] = begin.line;
  object["column"] = begin.column;
  object["end_line"] = end.line;
  object["end_column"] = end.column;
}

Json make_coverage_json(const AuditedWorkflows& workflows) {
  Json object = {{"jobs", workflows.jobs.size()}};
  for (const CoverageClass& each : coverage_classes) object[std::string(each.json_key)] = each.count_jobs(workflows);
  const Count checkout_count = count_unread_checkouts(workflows);
  object["unread_checkouts"] = checkout_count;
  object["unread_files"] = std::ssize(workflows.unread) - checkout_count;
  return object;
}

}  // namespace

Json make_diagnostic_json(const Diagnostic& diagnostic, const Sources& sources, DisplayPaths& paths) {
  Json object;
  object["code"] = info(diagnostic.code).name;
  object["severity"] = to_string(diagnostic.severity);
  object["subject"] = diagnostic.subject;
  object["message"] = diagnostic.message;
  add_json_location(object, diagnostic.span, sources, paths);
  if (!diagnostic.repository.empty()) {
    object["repository"] = diagnostic.repository;
    object["ref"] = make_nullable_string(diagnostic.ref);
  }
  object["details"] = diagnostic.details;
  Json& notes = object["notes"] = Json::array();
  for (const Note& note : diagnostic.notes) {
    notes.emplace_back()["message"] = note.message;
    add_json_location(notes.back(), note.span, sources, paths);
  }
  object["help"] = make_nullable_string(diagnostic.help);
  object["replacement"] = diagnostic.fix ? Json(diagnostic.fix->replacement) : Json();
  return object;
}

std::string render_json(const Context& context, const Path& base, const AuditedWorkflows* workflows) {
  DisplayPaths paths(context.sources, base);
  std::string text = "{\"diagnostics\": [";
  std::string_view separator = "\n  ";
  for (const Diagnostic& diagnostic : context.diagnostics) {
    const Json object = make_diagnostic_json(diagnostic, context.sources, paths);
    text.append(std::exchange(separator, ",\n  ")).append(serialize_json(object));
  }
  text += context.diagnostics.empty() ? "]" : "\n]";
  if (workflows != nullptr) text += ", \"coverage\": " + serialize_json(make_coverage_json(*workflows));
  return text + "}\n";
}

}  // namespace fleetc
