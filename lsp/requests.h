// Handlers for the requests about one open document.
#pragma once

#include <optional>
#include <string_view>

#include "lsp/locator.h"

namespace fleetc::lsp {

struct ClientSettings {
  bool nested_symbols = false;
  std::optional<Path> library_directory;
};

struct DocumentRequest {
  const Json& params;
  const ClientSettings& settings;
  const Workspace& workspace;
  const TextDocument& document;
  const Compilation& compilation;
  FileId file;
  Locator locator;

  std::uint32_t get_offset() { return locator.get_offset(file, params.at("position")); }
};

using RequestHandler = Json (*)(DocumentRequest&);

// Null if the server has no such method.
RequestHandler find_handler(std::string_view method);
Json get_server_capabilities();

}  // namespace fleetc::lsp
