#include "lsp/requests.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "grammar/formatter.h"
#include "lsp/completion.h"
#include "lsp/cursor.h"
#include "lsp/hover.h"
#include "lsp/navigation.h"
#include "lsp/publisher.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

Json make_markup_content(const std::string& markdown) { return {{"kind", "markdown"}, {"value", markdown}}; }

// Returns null if the client omitted `context` or its member `name`.
Json get_context_member(const DocumentRequest& request, const char* name) {
  const Json context = request.params.value("context", Json());
  return context.contains(name) ? context[name] : Json();
}

Json handle_completion(DocumentRequest& request) {
  const auto recompile = [&request](std::string text) {
    CompiledFleet fleet = request.workspace.compile_with_text(request.document, std::move(text));
    const auto file = fleet.files.find(request.document.path);
    return std::pair(std::move(fleet.compilation.references), file == fleet.files.end() ? FileId() : file->second);
  };
  const Completions completions =
      compute_completions(request.compilation, request.file, request.get_offset(), recompile);
  // `{` is a trigger only for `${`. After any other `{`, Enter must start a line and not accept an item.
  const bool only_variables = get_context_member(request, "triggerCharacter") == "{";
  Json items = Json::array();
  for (const Candidate& candidate : completions.candidates) {
    if (only_variables && candidate.kind != CandidateKind::Variable) continue;
    Json& item = items.emplace_back(Json{{"label", escape_unprintable(candidate.name)}, {"kind", candidate.kind}});
    item["textEdit"] = request.locator.make_text_edit(completions.typed_span, candidate.insert_text);
    if (!candidate.detail.empty()) item["detail"] = escape_unprintable(candidate.detail);
    if (!candidate.help.empty()) item["documentation"] = make_markup_content(candidate.help);
  }
  return {{"isIncomplete", completions.is_incomplete}, {"items", std::move(items)}};
}

Json handle_hover(DocumentRequest& request) {
  const std::optional<Hover> hover = compute_hover(request.compilation, request.file, request.get_offset());
  if (!hover) return nullptr;
  return {{"range", request.locator.make_range(hover->span)}, {"contents", make_markup_content(hover->markdown)}};
}

Json handle_definition(DocumentRequest& request) {
  Json locations = Json::array();
  std::map<FileId, std::string> copies;
  for (const Span target :
       find_definitions(find_references_at(request.compilation, request.file, request.get_offset()))) {
    if (request.locator.is_in_fleet(target)) {
      locations.push_back(request.locator.make_location(target));
    } else if (const auto& directory = request.settings.library_directory) {
      std::string& uri = copies[target.file];
      if (uri.empty()) uri = path_to_uri(copy_library_file(request.compilation.sources[target.file], *directory));
      locations.push_back({{"uri", uri}, {"range", request.locator.make_range(target)}});
    }
  }
  return locations;
}

Json handle_references(DocumentRequest& request) {
  const bool with_definitions = get_context_member(request, "includeDeclaration") == true;
  const auto references = find_references_at(request.compilation, request.file, request.get_offset());
  Json locations = Json::array();
  for (const Span use : find_uses(request.compilation, references, with_definitions)) {
    if (request.locator.is_in_fleet(use)) locations.push_back(request.locator.make_location(use));
  }
  return locations;
}

// Returns the protocol's `SymbolKind`, which selects an icon.
int get_symbol_kind(Syntax statement) {
  switch (statement.get_kind()) {
    case SyntaxKind::Import: return 1;
    case SyntaxKind::Module: return 2;
    case SyntaxKind::Loop:
    case SyntaxKind::If: return 3;
    case SyntaxKind::Use: return 19;
    case SyntaxKind::Let: return 14;
    default: return 23;
  }
}

// Adds the statements of a File, or of each Body of a statement. Those that have no name yet are left out.
void add_symbols(Json& list, Syntax parent, DocumentRequest& request) {
  for (const Syntax statement : parent) {
    if (statement.get_kind() == SyntaxKind::Body) add_symbols(list, statement, request);
    if (!is_statement(statement)) continue;
    const std::optional<Syntax> name = statement.get_child(statement.get_kind() == SyntaxKind::Declaration ? 1 : 0);
    if (!name) continue;
    // Editors reject a blank name, so the quotes are kept.
    Json& entry =
        list.emplace_back(Json{{"name", escape_unprintable(name->get_source())}, {"kind", get_symbol_kind(statement)}});
    if (request.settings.nested_symbols) {
      entry["detail"] = get_keyword(statement);
      entry["range"] = request.locator.make_range(statement.get_span());
      entry["selectionRange"] = request.locator.make_range(name->get_span());
      Json children;
      add_symbols(children, statement, request);
      if (!children.empty()) entry["children"] = std::move(children);
    } else {
      entry["containerName"] = get_keyword(statement);
      entry["location"] = request.locator.make_location(statement.get_span());
      add_symbols(list, statement, request);
    }
  }
}

Json handle_symbols(DocumentRequest& request) {
  const SyntaxTree tree = parse_ignoring_errors(request.compilation.sources, request.file);
  Json symbols = Json::array();
  add_symbols(symbols, tree.get_root(), request);
  return symbols;
}

// An edit that is computed from outdated text would corrupt the editor's buffer.
void require_synchronized(const TextDocument& document) {
  if (!document.is_synchronized)
    throw RpcError(
        RpcCode::RequestFailed,
        "the document is out of sync because a client message could not be processed; edit the file to synchronize it");
}

// Returns one edit from the first changed line to the last, so that the editor keeps its markers outside them.
Json handle_formatting(DocumentRequest& request) {
  require_synchronized(request.document);
  const std::string_view before = request.compilation.sources[request.file].get_text();
  const std::optional<std::string> formatted = format_text(std::string(before));
  if (!formatted || *formatted == before) return Json::array();
  std::string_view removed = before;
  std::string_view added = *formatted;
  const auto head = std::ranges::mismatch(removed, added).in1 - removed.begin();
  const std::size_t begin = removed.substr(0, static_cast<std::size_t>(head)).rfind('\n') + 1;
  removed.remove_prefix(begin);
  added.remove_prefix(begin);
  const auto tail =
      std::ranges::mismatch(std::views::reverse(removed), std::views::reverse(added)).in1 - removed.rbegin();
  const std::size_t line_end = removed.find('\n', removed.size() - static_cast<std::size_t>(tail));
  const std::size_t kept = line_end == std::string_view::npos ? 0 : removed.size() - line_end - 1;
  added.remove_suffix(kept);
  return Json::array(
      {request.locator.make_text_edit(Span::from_offsets(request.file, begin, before.size() - kept), added)});
}

Json handle_code_actions(DocumentRequest& request) {
  Json actions = Json::array();
  const Json only = get_context_member(request, "only");
  if (!request.document.is_synchronized ||
      (!only.empty() && std::ranges::none_of(only, [](const Json& kind) { return kind == "quickfix"; }))) {
    return actions;
  }
  const std::uint32_t begin = request.locator.get_offset(request.file, request.params.at("range").at("start"));
  const std::uint32_t end = request.locator.get_offset(request.file, request.params.at("range").at("end"));
  std::set<std::pair<Span, std::string_view>> offered;
  for (const Diagnostic& diagnostic : request.compilation.diagnostics) {
    const bool overlaps =
        diagnostic.span.file == request.file && diagnostic.span.begin <= end && begin <= diagnostic.span.end;
    if (!overlaps || !diagnostic.fix || !request.locator.is_in_fleet(diagnostic.fix->span)) continue;
    const auto& [span, replacement] = *diagnostic.fix;
    if (!offered.emplace(span, replacement).second) continue;
    Json& action = actions.emplace_back(Json{{"title", "Change to " + escape_unprintable(quote_code(replacement))},
                                             {"kind", "quickfix"},
                                             {"isPreferred", true}});
    action["diagnostics"].push_back(make_lsp_diagnostic(diagnostic, diagnostic.span, request.locator));
    action["edit"]["changes"][request.locator.get_uri(span.file)].push_back(
        request.locator.make_text_edit(span, replacement));
  }
  return actions;
}

struct Feature {
  std::string_view method;
  std::string_view capability;
  RequestHandler handler;
};

constexpr auto features = std::to_array<Feature>({
    {"textDocument/codeAction", "codeActionProvider", handle_code_actions},
    {"textDocument/completion", "completionProvider", handle_completion},
    {"textDocument/definition", "definitionProvider", handle_definition},
    {"textDocument/documentSymbol", "documentSymbolProvider", handle_symbols},
    {"textDocument/formatting", "documentFormattingProvider", handle_formatting},
    {"textDocument/hover", "hoverProvider", handle_hover},
    {"textDocument/references", "referencesProvider", handle_references},
});

}  // namespace

RequestHandler find_handler(std::string_view method) {
  const auto* feature = std::ranges::find(features, method, &Feature::method);
  return feature == features.end() ? nullptr : feature->handler;
}

Json get_server_capabilities() {
  constexpr int full_sync = 1;
  Json capabilities = {{"textDocumentSync", {{"openClose", true}, {"change", full_sync}, {"save", true}}}};
  for (const Feature& feature : features) capabilities[std::string(feature.capability)] = true;
  capabilities["completionProvider"] = {{"triggerCharacters", {".", ":", "{"}}};
  return capabilities;
}

}  // namespace fleetc::lsp
