#include "lsp/server.h"

#include <fmt/format.h>

#include <set>

#include "lsp/publisher.h"
#include "lsp/requests.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

constexpr std::string_view did_change = "textDocument/didChange";

bool has_capability(const Json& params, const std::string& capability) {
  const Json::json_pointer path("/capabilities/" + capability);
  return params.contains(path) && params.at(path) == true;
}

std::string get_document_uri(const Json& params) { return params.at("textDocument").at("uri").get<std::string>(); }

Json make_watch_request() {
  const auto make_registration = [](std::string_view id, std::string_view pattern) {
    const Json options = {{"watchers", Json::array({{{"globPattern", pattern}}})}};
    return Json{{"id", id}, {"method", "workspace/didChangeWatchedFiles"}, {"registerOptions", options}};
  };
  const Json registrations =
      Json::array({make_registration("fleet-files", "**/*.fleet"), make_registration("read-files", "**/*.{yaml,yml}")});
  Json request = make_rpc_notification("client/registerCapability", {{"registrations", registrations}});
  request["id"] = "watch";
  return request;
}

// The server requests full-text changes, so that the next edit resynchronizes it after a lost one.
std::string get_changed_text(const Json& changes) {
  const Json& last = changes.at(changes.size() - 1);
  if (!last.value("range", Json()).is_null()) {
    throw RpcError(RpcCode::InvalidParams, "a change must contain the full text, without a `range`");
  }
  return last.at("text").get<std::string>();
}

// Runs `step`, and returns any exception that it throws as an RpcError.
template <class Step>
std::optional<RpcError> catch_rpc_error(Step&& step) {
  try {
    step();
    return std::nullopt;
  } catch (const RpcError& error) {
    return error;
  } catch (const Json::exception& error) {
    return RpcError(RpcCode::InvalidParams, error.what());
  } catch (const std::exception& error) {
    return RpcError(RpcCode::RequestFailed, error.what());
  }
}

}  // namespace

class Server::Session {
 public:
  explicit Session(ServerOptions options)
      : send_(std::move(options.send)),
        workspace_(std::move(options.disk)),
        settings_{false, std::move(options.library_directory)} {}

  bool receive_bytes(std::string_view bytes) {
    frames_.append_bytes(bytes);
    while (!exited_) {
      const std::optional<Frame> frame = frames_.read_frame();
      if (!frame) break;
      handle_frame(*frame);
    }
    return !exited_;
  }

  void publish_diagnostics() {
    if (!std::exchange(is_dirty_, false)) return;
    std::vector<Json> updates;
    const auto failure = catch_rpc_error([&] {
      workspace_.refresh_fleets();
      updates = publisher_.collect_updates(workspace_, std::exchange(edited_, {}));
    });
    if (failure) show_failure("cannot check the fleet", *failure);
    for (Json& update : updates)
      send_message(make_rpc_notification("textDocument/publishDiagnostics", std::move(update)));
  }

  bool was_shut_down() const { return phase_ == Phase::ShutDown; }

 private:
  enum class Phase : std::uint8_t { New, Running, ShutDown };

  void send_message(const Json& message) { send_(serialize_message(message)); }

  void show_failure(std::string_view operation, const RpcError& error) {
    const std::string message = escape_unprintable(fmt::format("fleetc: {}: {}", operation, error.what()));
    send_message(make_rpc_notification("window/showMessage", {{"type", 1}, {"message", message}}));
  }

  void handle_frame(const Frame& frame) {
    Json message;
    if (const auto failure = catch_rpc_error([&] { message = parse_message(frame); })) {
      if (frame.too_large || frame.body.find("didChange") != std::string::npos) workspace_.mark_unsynchronized();
      return send_message(make_rpc_error(nullptr, *failure));
    }
    const bool has_id = message.contains("id");
    // Ignore the response to the server's only request.
    if (has_id && !message.contains("method") && (message.contains("result") || message.contains("error"))) return;
    const bool has_valid_id = has_id && (message["id"].is_string() || message["id"].is_number());
    if (!message.contains("method") || !message["method"].is_string() || has_id != has_valid_id) {
      const RpcError error(RpcCode::InvalidRequest,
                           "a message is an object with a `method`, and any `id` is a number or a string");
      return send_message(make_rpc_error(has_valid_id ? message["id"] : Json(), error));
    }
    const auto method = message["method"].get<std::string>();
    const Json& params = message["params"];
    if (method != did_change && method != "$/cancelRequest") publish_diagnostics();
    if (has_id) {
      Json result;
      const auto failure = catch_rpc_error([&] { result = handle_request(method, params); });
      send_message(failure ? make_rpc_error(message["id"], *failure) : make_rpc_result(message["id"], result));
    } else if (method == "exit") {
      exited_ = true;
    } else if (phase_ == Phase::Running) {
      const auto failure = catch_rpc_error([&] { handle_notification(method, params); });
      if (failure) show_failure(method, *failure);
      if (failure && method == did_change) workspace_.mark_unsynchronized();
    }
  }

  Json handle_request(const std::string& method, const Json& params) {
    if (phase_ == Phase::New && method == "initialize") return handle_initialize(params);
    if (phase_ == Phase::New) throw RpcError(RpcCode::ServerNotInitialized, "`initialize` must come first");
    if (phase_ == Phase::ShutDown) throw RpcError(RpcCode::InvalidRequest, "only `exit` may follow `shutdown`");
    if (method == "initialize") throw RpcError(RpcCode::InvalidRequest, "`initialize` may come only once");
    if (method == "shutdown") {
      phase_ = Phase::ShutDown;
      return nullptr;
    }
    const RequestHandler handler = find_handler(method);
    if (handler == nullptr) throw RpcError(RpcCode::MethodNotFound, "there is no method " + quote_code(method));
    const TextDocument* document = workspace_.find_document(get_document_uri(params));
    if (document == nullptr || document->is_yaml()) return nullptr;
    const CompiledFleet& fleet = workspace_.get_fleets().at(document->entry);
    DocumentRequest request{params,
                            settings_,
                            workspace_,
                            *document,
                            fleet.compilation,
                            fleet.files.at(document->path),
                            Locator(workspace_, fleet)};
    return handler(request);
  }

  Json handle_initialize(const Json& params) {
    settings_.nested_symbols = has_capability(params, "textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
    client_watches_ = has_capability(params, "workspace/didChangeWatchedFiles/dynamicRegistration");
    phase_ = Phase::Running;
    return {{"capabilities", get_server_capabilities()},
            {"serverInfo", {{"name", "fleetc"}, {"version", FLEETC_VERSION}}}};
  }

  void handle_notification(std::string_view method, const Json& params) {
    if (method == "textDocument/didOpen") {
      set_text(params, params.at("textDocument").at("text").get<std::string>());
    } else if (method == did_change) {
      const Json& changes = params.at("contentChanges");
      if (!changes.empty()) set_text(params, get_changed_text(changes));
    } else if (method == "textDocument/didClose") {
      workspace_.close_document(get_document_uri(params));
      is_dirty_ = true;
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      workspace_.invalidate_fleets();
      is_dirty_ = true;
    } else if (method == "initialized" && client_watches_) {
      send_message(make_watch_request());
    }
  }

  void set_text(const Json& params, std::string text) {
    const std::string uri = get_document_uri(params);
    const Json version = params.at("textDocument").value("version", Json());
    workspace_.set_text(uri, version.is_number_integer() ? std::optional(version.get<std::int64_t>()) : std::nullopt,
                        std::move(text));
    edited_.insert(uri);
    is_dirty_ = true;
  }

  std::function<void(std::string_view)> send_;
  FrameReader frames_;
  Workspace workspace_;
  Publisher publisher_;
  ClientSettings settings_;
  std::set<std::string> edited_;  // The URIs whose edits await diagnostics.
  Phase phase_ = Phase::New;
  bool client_watches_ = false;
  bool is_dirty_ = false;
  bool exited_ = false;
};

Server::Server(ServerOptions options) : session_(std::make_unique<Session>(std::move(options))) {}
Server::~Server() = default;

bool Server::receive_bytes(std::string_view bytes) { return session_->receive_bytes(bytes); }
void Server::publish_diagnostics() { session_->publish_diagnostics(); }
bool Server::was_shut_down() const { return session_->was_shut_down(); }

}  // namespace fleetc::lsp
