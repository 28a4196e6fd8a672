// The protocol's file identifiers and positions: URIs, and 0-based lines and UTF-16 columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/file_system.h"
#include "fleetc/source.h"

namespace fleetc::lsp {

std::string path_to_uri(const Path& path);
// A URI that is not a local file, such as `untitled:1`, maps to a synthetic path in a nonexistent directory.
Path uri_to_path(std::string_view uri);

struct EditorPosition {
  std::uint32_t line = 0;
  std::uint32_t character = 0;

  bool operator==(const EditorPosition&) const = default;
};

// Converts between a source's offsets and an editor's positions. The source must outlive it.
class PositionMap {
 public:
  // An editor hides the byte order mark of a file that it loads, but one in a buffer that it sent takes a column.
  PositionMap(const SourceFile& source, bool from_editor);

  EditorPosition get_position(std::uint32_t offset) const;
  // Clamps `position` to the end of its line, or of the text.
  std::uint32_t get_offset(EditorPosition position) const;

 private:
  std::uint32_t get_bom_width(std::uint32_t line) const { return line == 0 && counts_bom_ ? 1 : 0; }

  const SourceFile& source_;
  bool counts_bom_;
  std::vector<std::uint32_t> surrogate_pairs_;  // The offsets of the characters that take two columns.
};

}  // namespace fleetc::lsp
