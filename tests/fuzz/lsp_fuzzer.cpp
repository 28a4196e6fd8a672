// Uses the input as a client's byte stream, and then as the text of a document on which every request is made.
#include <cstdint>
#include <stdexcept>

#include "lsp/json_rpc.h"
#include "lsp/positions.h"
#include "lsp/server.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

void require_invariant(bool condition, const char* description) {
  if (!condition) throw std::logic_error(description);
}

// Returns the server's messages for `stream`, delivered in chunks of `chunk_bytes`.
std::vector<Json> collect_replies(std::string_view stream, std::size_t chunk_bytes) {
  std::vector<Json> replies;
  const auto record_reply = [&replies](std::string_view bytes) {
    const std::string_view body = bytes.substr(bytes.find("\r\n\r\n") + 4);
    require_invariant(make_frame(body) == bytes, "a reply has the length that its header states");
    replies.push_back(Json::parse(body));
  };
  Server server({record_reply, std::make_shared<MemoryFiles>(), std::nullopt});
  for (std::size_t offset = 0; offset < stream.size() && server.receive_bytes(stream.substr(offset, chunk_bytes));)
    offset += chunk_bytes;
  server.publish_diagnostics();
  return replies;
}

std::string make_request_text(std::string_view method, Json params) {
  Json message = make_rpc_notification(method, std::move(params));
  message["id"] = 1;
  return serialize_message(message);
}

void check_as_stream(const std::string& bytes) {
  const std::string stream = make_request_text("initialize", Json::object()) + bytes;
  require_invariant(collect_replies(stream, stream.size()) == collect_replies(stream, 1 + bytes.size() % 7),
                    "replies do not depend on the chunk size");
}

void check_as_document(const std::string& text) {
  const SourceFile source("", text);
  const PositionMap positions(source, true);
  const Json document = {{"uri", "file:///main.fleet"}, {"version", 1}, {"text", text}};
  std::string stream = make_request_text("initialize", Json::object());
  stream += serialize_message(make_rpc_notification("textDocument/didOpen", {{"textDocument", document}}));
  std::size_t request_count = 1;
  for (const std::size_t offset : {text.size() / 3, text.size() / 2, text.size()}) {
    const EditorPosition at = positions.get_position(static_cast<std::uint32_t>(offset));
    const Json position = {{"line", at.line}, {"character", at.character}};
    const Json params = {{"textDocument", {{"uri", document["uri"]}}},
                         {"position", position},
                         {"range", {{"start", position}, {"end", position}}}};
    for (const std::string feature :
         {"completion", "hover", "definition", "references", "codeAction", "documentSymbol", "formatting"}) {
      stream += make_request_text("textDocument/" + feature, params);
      ++request_count;
    }
  }
  std::size_t response_count = 0;
  bool exceeds_limit = false;
  for (const Json& reply : collect_replies(stream, stream.size())) {
    if (reply.contains("result")) ++response_count;
    if (reply.contains("method")) exceeds_limit |= reply.dump().find(R"("code":"limit")") != std::string::npos;
  }
  require_invariant(response_count == request_count || exceeds_limit, "every request about any text is answered");
}

}  // namespace
}  // namespace fleetc::lsp

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  fleetc::lsp::check_as_stream(bytes);
  if (!fleetc::find_invalid_utf8(bytes)) fleetc::lsp::check_as_document(bytes);
  return 0;
}
