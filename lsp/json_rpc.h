// JSON-RPC 2.0 messages.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "lsp/framing.h"
#include "support/json.h"

namespace fleetc::lsp {

enum class RpcCode : std::int32_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ServerNotInitialized = -32002,
  RequestFailed = -32803,
};

class RpcError : public std::runtime_error {
 public:
  RpcError(RpcCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  RpcCode get_code() const { return code_; }

 private:
  RpcCode code_;
};

// Throws RpcError if `frame` is not JSON, or exceeds the limits on size and depth.
Json parse_message(const Frame& frame);

Json make_rpc_result(const Json& id, Json result);
Json make_rpc_error(const Json& id, const RpcError& error);
Json make_rpc_notification(std::string_view method, Json params);
// Returns `message` with its header. Bytes that are not UTF-8 are replaced.
std::string serialize_message(const Json& message);

}  // namespace fleetc::lsp
