#include "lsp/publisher.h"

#include <tuple>

#include "report/diagnostics/renderers.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

// An editor can show only spans in the user's files. Any other diagnostic is shown at its first note in such a file, or
// else at the start of the entry file.
Span get_display_span(const Diagnostic& diagnostic, Locator& locator) {
  if (locator.is_in_fleet(diagnostic.span)) return diagnostic.span;
  for (const Note& note : diagnostic.notes) {
    if (locator.is_in_fleet(note.span)) return note.span;
  }
  return Span::from_offsets(FileId{0}, 0, 0);
}

// Returns the diagnostics by URI. If two fleets share a file, a diagnostic that both report is listed once.
std::map<std::string, Json> collect_diagnostics(const Workspace& workspace) {
  constexpr std::size_t max_per_file = 1000;
  std::map<std::string, Json> by_file;
  std::set<std::tuple<const Json*, std::uint32_t, std::string_view>> seen;
  for (const auto& [entry, fleet] : workspace.get_fleets()) {
    Locator locator(workspace, fleet);
    // Errors are added first, so that warnings cannot use up `max_per_file`.
    for (const Severity severity : {Severity::Error, Severity::Warning}) {
      for (const Diagnostic& diagnostic : fleet.compilation.diagnostics) {
        if (diagnostic.severity != severity) continue;
        const Span span = get_display_span(diagnostic, locator);
        Json& list = by_file[locator.get_uri(span.file)];
        if (list.size() < max_per_file && seen.emplace(&list, span.begin, diagnostic.message).second) {
          list.push_back(make_lsp_diagnostic(diagnostic, span, locator));
        }
      }
    }
  }
  return by_file;
}

}  // namespace

Json make_lsp_diagnostic(const Diagnostic& diagnostic, Span display_span, Locator& locator) {
  Json related = Json::array();
  for (const Note& note : diagnostic.notes) {
    if (locator.is_in_fleet(note.span))
      related.push_back(
          {{"location", locator.make_location(note.span)}, {"message", escape_unprintable(note.message)}});
  }
  std::string message = render_plain_message(diagnostic, [&locator](Span span) { return locator.is_in_fleet(span); });
  return {{"range", locator.make_range(display_span)},
          {"severity", diagnostic.severity == Severity::Error ? 1 : 2},
          {"code", info(diagnostic.code).name},
          {"source", "fleetc"},
          {"message", std::move(message)},
          {"relatedInformation", std::move(related)}};
}

std::vector<Json> Publisher::collect_updates(const Workspace& workspace, const std::set<std::string>& edited) {
  std::map<std::string, Json> current = collect_diagnostics(workspace);
  for (const std::string& uri : edited) current.try_emplace(uri, Json::array());
  for (const auto& [uri, list] : published_) current.try_emplace(uri, Json::array());
  std::vector<Json> updates;
  for (const auto& [uri, list] : current) {
    if (!edited.contains(uri) && published_[uri] == list) continue;
    Json& update = updates.emplace_back(Json{{"uri", uri}, {"diagnostics", list}});
    const TextDocument* document = workspace.find_document(uri);
    if (document != nullptr && document->version) update["version"] = *document->version;
  }
  std::erase_if(current, [](const auto& file) { return file.second.empty(); });
  published_ = std::move(current);
  return updates;
}

}  // namespace fleetc::lsp
