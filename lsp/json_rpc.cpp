#include "lsp/json_rpc.h"

#include <fmt/format.h>
#include "fleetc/limits.h"

namespace fleetc::lsp {

Json parse_message(const Frame& frame) try {
  if (frame.too_large) {
    throw RpcError(RpcCode::InvalidRequest, fmt::format("the message is larger than {} MiB", max_message_bytes >> 20U));
  }
  // Parsed JSON takes far more memory than its text.
  constexpr std::size_t max_value_count = 1'000'000;
  if (measure_json(frame.body).value_count > max_value_count)
    throw RpcError(RpcCode::ParseError, "the message holds too many values");
  std::expected<Json, std::size_t> message = parse_json(frame.body);
  if (!message) throw RpcError(RpcCode::ParseError, "the message is not JSON in UTF-8");
  return std::move(*message);
} catch (const LimitExceeded&) {
  throw RpcError(RpcCode::ParseError, "the message is nested too deeply");
}

Json make_rpc_result(const Json& id, Json result) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

Json make_rpc_error(const Json& id, const RpcError& error) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", error.get_code()}, {"message", error.what()}}}};
}

Json make_rpc_notification(std::string_view method, Json params) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

std::string serialize_message(const Json& message) { return make_frame(serialize_json(message)); }

}  // namespace fleetc::lsp
