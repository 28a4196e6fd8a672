// The protocol's base layer: a stream of bodies, each after a header that gives its length.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fleetc/limits.h"

namespace fleetc::lsp {

// Allows for JSON escapes in a source file of the maximum size.
inline constexpr std::size_t max_message_bytes = 2 * limits::file_bytes;

struct Frame {
  std::string body;
  bool too_large = false;  // If true, `body` was discarded.
};

// Splits a byte stream into messages. It skips text until it finds a header, so it recovers from a wrong length at a
// later message. It buffers at most one message and the most recent input.
class FrameReader {
 public:
  void append_bytes(std::string_view bytes);
  // Returns nothing if the next message is incomplete.
  std::optional<Frame> read_frame();

 private:
  std::string buffer_;
  std::size_t start_ = 0;  // Where the unread bytes begin.
  std::optional<std::size_t> length_;
  bool in_body_ = false;
};

std::string make_frame(std::string_view body);

}  // namespace fleetc::lsp
