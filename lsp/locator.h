// Turns the spans of one compiled fleet into the protocol's ranges and URIs, and back.
#pragma once

#include <map>
#include <string>

#include "lsp/json_rpc.h"
#include "lsp/positions.h"
#include "lsp/workspace.h"

namespace fleetc::lsp {

class Locator {
 public:
  Locator(const Workspace& workspace, const CompiledFleet& fleet) : workspace_(workspace), fleet_(fleet) {}

  // False for an unknown span, and for one in the library.
  bool is_in_fleet(Span span) { return span.is_known() && !get_file(span.file).uri.empty(); }
  // For an open file, returns the URI exactly as the editor sent it.
  const std::string& get_uri(FileId id) { return get_file(id).uri; }
  Json make_range(Span span);
  Json make_location(Span span) { return {{"uri", get_uri(span.file)}, {"range", make_range(span)}}; }
  Json make_text_edit(Span span, std::string_view text) { return {{"range", make_range(span)}, {"newText", text}}; }
  std::uint32_t get_offset(FileId id, const Json& position);

 private:
  struct File {
    std::string uri;
    PositionMap positions;
  };

  const File& get_file(FileId id);

  const Workspace& workspace_;
  const CompiledFleet& fleet_;
  std::map<FileId, File> files_;
};

}  // namespace fleetc::lsp
