#include "lsp/positions.h"

#include <algorithm>
#include <charconv>

#include "report/diagnostics/renderers.h"
#include "support/text.h"

namespace fleetc::lsp {
namespace {

std::string decode_percent(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escape = text.size() >= 3 && text.front() == '%' &&
                        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escape ? 3 : 1);
  }
  return decoded;
}

bool starts_surrogate_pair(char byte) { return static_cast<unsigned char>(byte) >= 0xF0U; }

}  // namespace

std::string path_to_uri(const Path& path) { return "file://" + encode_uri(path.native()); }

Path uri_to_path(std::string_view uri) {
  for (const std::string_view scheme : {"file://localhost", "file://", "file:"}) {
    if (!uri.starts_with(scheme)) continue;
    std::string path = decode_percent(uri.substr(scheme.size()));
    if (path.starts_with('/') && path.find('\0') == std::string::npos) return path;
    break;
  }
  return "/<editor>/" + encode_uri(uri, "-:");
}

PositionMap::PositionMap(const SourceFile& source, bool from_editor)
    : source_(source), counts_bom_(from_editor && source.get_bytes().starts_with(byte_order_mark)) {
  const std::string_view text = source.get_text();
  for (std::uint32_t offset = 0; offset < text.size(); ++offset) {
    if (starts_surrogate_pair(text[offset])) surrogate_pairs_.push_back(offset);
  }
}

EditorPosition PositionMap::get_position(std::uint32_t offset) const {
  const auto [line, column] = source_.position(offset);
  const auto pairs = std::ranges::lower_bound(surrogate_pairs_, offset) -
                     std::ranges::lower_bound(surrogate_pairs_, source_.get_line_start(line));
  return {line - 1, get_bom_width(line - 1) + column - 1 + static_cast<std::uint32_t>(pairs)};
}

std::uint32_t PositionMap::get_offset(EditorPosition position) const {
  if (position.line >= source_.get_line_count()) return static_cast<std::uint32_t>(source_.get_text().size());
  const std::string_view line = source_.get_line(position.line + 1);
  std::uint32_t bytes = 0;
  for (std::uint32_t columns = get_bom_width(position.line); bytes < line.size(); ++bytes) {
    if (is_continuation_byte(line[bytes])) continue;
    columns += starts_surrogate_pair(line[bytes]) ? 2U : 1U;
    if (columns > position.character) break;
  }
  return source_.get_line_start(position.line + 1) + bytes;
}

}  // namespace fleetc::lsp
