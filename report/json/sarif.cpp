// SARIF 2.1.0, for code scanning and other viewers.
#include <algorithm>
#include <map>

#include "report/explanations.h"
#include "report/json/values.h"
#include "support/text.h"

namespace fleetc {
namespace {

// In SARIF's plain text `[text](target)` is a link, so that form alone needs its brackets escaped.
Json make_sarif_message(std::string_view text) {
  const bool could_link = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char c : text) {
    if (could_link && (c == '[' || c == ']' || c == '\\')) escaped += '\\';
    escaped += c;
  }
  return {{"text", escaped}};
}

Json make_sarif_rule(Code code) {
  const std::string_view page = get_explanation(code);
  return {{"id", info(code).name},
          {"shortDescription", {{"text", get_code_summary(code) + '.'}}},
          {"fullDescription", {{"text", get_code_meaning(code)}}},
          {"help", {{"text", page}, {"markdown", page}}},
          {"defaultConfiguration", {{"level", to_string(info(code).severity)}}}};
}

class SarifResultWriter {
 public:
  SarifResultWriter(const Sources& sources, const Path& base) : sources_(sources), base_(base) {}

  Json make_result(const Diagnostic& diagnostic, std::size_t rule) const {
    Json related = Json::array();
    for (const Note& note : diagnostic.notes) {
      if (!note.span.is_known()) continue;
      related.push_back({{"id", related.size() + 1},
                         {"physicalLocation", make_location(note.span)},
                         {"message", make_sarif_message(escape_unprintable(note.message))}});
    }
    const std::string text = render_plain_message(diagnostic, &Span::is_known);
    Json entry = {{"ruleId", info(diagnostic.code).name},
                  {"ruleIndex", rule},
                  {"level", to_string(diagnostic.severity)},
                  {"message", make_sarif_message(text)}};
    if (diagnostic.span.is_known())
      entry["locations"].push_back({{"physicalLocation", make_location(diagnostic.span)}});
    if (!related.empty()) entry["relatedLocations"] = std::move(related);
    if (diagnostic.fix) entry["fixes"].push_back(make_fix(*diagnostic.fix));
    entry["properties"]["subject"] = diagnostic.subject;
    if (!diagnostic.repository.empty()) entry["properties"]["repository"] = diagnostic.repository;
    if (!diagnostic.ref.empty()) entry["properties"]["ref"] = diagnostic.ref;
    return entry;
  }

 private:
  Json make_artifact(FileId file) const {
    const Path path = sources_[file].get_path();
    if (!path.is_absolute()) return {{"uri", encode_uri(path.native())}};
    const Path relative = path.lexically_relative(base_);
    if (*relative.begin() == "..") return {{"uri", "file://" + encode_uri(path.native())}};
    return {{"uri", encode_uri(relative.native())}, {"uriBaseId", "%SRCROOT%"}};
  }

  Json make_region(Span span) const {
    const Position start = sources_[span.file].position(span.begin);
    const Position end = sources_[span.file].position(span.end);
    return {{"startLine", start.line}, {"startColumn", start.column}, {"endLine", end.line}, {"endColumn", end.column}};
  }

  Json make_location(Span span) const {
    return {{"artifactLocation", make_artifact(span.file)}, {"region", make_region(span)}};
  }

  Json make_fix(const Fix& edit) const {
    Json change = {{"artifactLocation", make_artifact(edit.span.file)}};
    change["replacements"].push_back(
        {{"deletedRegion", make_region(edit.span)}, {"insertedContent", {{"text", edit.replacement}}}});
    return {{"artifactChanges", Json::array({std::move(change)})}};
  }

  const Sources& sources_;
  const Path& base_;
};

}  // namespace

std::string render_sarif(const Context& context, const Path& base) {
  const SarifResultWriter writer(context.sources, base);
  std::map<Code, std::size_t> rule_indices;
  Json rules = Json::array();
  Json results = Json::array();
  for (const Diagnostic& diagnostic : context.diagnostics) {
    const auto [rule, is_new] = rule_indices.try_emplace(diagnostic.code, rules.size());
    if (is_new) rules.push_back(make_sarif_rule(diagnostic.code));
    results.push_back(writer.make_result(diagnostic, rule->second));
  }
  Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(
      {{"tool", {{"driver", {{"name", "fleetc"}, {"semanticVersion", FLEETC_VERSION}, {"rules", std::move(rules)}}}}},
       {"columnKind", "unicodeCodePoints"},
       {"results", std::move(results)}});
  return serialize_json(log, 2) + "\n";
}

}  // namespace fleetc
