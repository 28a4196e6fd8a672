// The language server. The caller performs all I/O, and only the `exit` notification stops it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "fleetc/file_system.h"

namespace fleetc::lsp {

struct ServerOptions {
  std::function<void(std::string_view)> send;
  std::shared_ptr<const FileSystem> disk;
  // Where copies of the library's files may be written, for an editor to open. If absent, none is written.
  std::optional<Path> library_directory;
};

class Server {
 public:
  explicit Server(ServerOptions options);
  ~Server();

  // Accepts any chunk of the client's stream. Returns false once the client has sent `exit`.
  bool receive_bytes(std::string_view bytes);
  // Call when no input is pending. If edits arrive faster than they compile, only the last is diagnosed.
  void publish_diagnostics();
  // The protocol requires a failure code unless `shutdown` preceded `exit`.
  bool was_shut_down() const;

 private:
  class Session;

  std::unique_ptr<Session> session_;
};

}  // namespace fleetc::lsp
