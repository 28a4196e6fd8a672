#include "lsp/framing.h"

#include <fmt/format.h>

#include <charconv>

#include "support/text.h"

namespace fleetc::lsp {
namespace {

constexpr std::size_t max_header_bytes = 256;

std::string_view get_header_tail(std::string_view line) {
  return line.substr(line.size() - std::min(line.size(), max_header_bytes));
}

// The header may follow the rest of a body whose own length was too small.
std::optional<std::size_t> parse_content_length(std::string_view line) {
  constexpr std::string_view name = "content-length:";
  const std::size_t found = fold_case(line).rfind(name);
  if (found == std::string::npos) return std::nullopt;
  const std::string_view digits = trim_whitespace(line.substr(found + name.size()));
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), length);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return length;
}

}  // namespace

void FrameReader::append_bytes(std::string_view bytes) {
  buffer_.erase(0, start_).append(bytes);
  start_ = 0;
}

std::optional<Frame> FrameReader::read_frame() {
  while (!in_body_) {
    const std::size_t end = buffer_.find('\n', start_);
    const std::string_view line = get_header_tail(std::string_view(buffer_).substr(start_, end - start_));
    if (end == std::string::npos) {
      start_ = buffer_.size() - line.size();
      return std::nullopt;
    }
    start_ = end + 1;
    if (const auto length = parse_content_length(line)) length_ = length;
    in_body_ = length_ && (line.empty() || line == "\r");
  }
  Frame frame{"", *length_ > max_message_bytes};
  if (!frame.too_large) {
    if (buffer_.size() - start_ < *length_) return std::nullopt;
    frame.body = buffer_.substr(start_, *length_);
    start_ += *length_;
  }
  length_.reset();
  in_body_ = false;
  return frame;
}

std::string make_frame(std::string_view body) { return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body); }

}  // namespace fleetc::lsp
