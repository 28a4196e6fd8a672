// Source text and spans. A span is a file and two byte offsets; only renderers compute lines and columns.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/id.h"

namespace fleetc {

class SourceFile;
using FileId = Id<SourceFile>;

struct Span {
  static constexpr FileId no_file{std::numeric_limits<std::uint32_t>::max()};

  FileId file = no_file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  static Span from_offsets(FileId file, std::size_t begin, std::size_t end) {
    return {file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  bool is_known() const { return file != no_file; }
  bool contains(Span other) const { return file == other.file && begin <= other.begin && other.end <= end; }
  auto operator<=>(const Span&) const = default;
};

// Both are 1-based. `column` counts code points.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

class SourceFile {
 public:
  SourceFile(std::string path, std::string bytes);
  // For text that is built into the program and so needs no copy.
  SourceFile(std::string path, std::string_view static_text);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  // Absolute for a file on disk; otherwise a name such as `<stdlib>/aws.fleet`.
  const std::string& get_path() const { return path_; }
  // Without a byte order mark. Offsets index this text.
  std::string_view get_text() const { return text_; }
  // As stored, with any byte order mark.
  std::string_view get_bytes() const { return bytes_.empty() ? text_ : bytes_; }

  // The first call to any of these builds the line table, so it is not thread-safe.
  Position position(std::uint32_t offset) const;
  std::uint32_t get_line_count() const;
  std::uint32_t get_line_start(std::uint32_t line) const;
  // Excludes the line terminator.
  std::string_view get_line(std::uint32_t line) const;

 private:
  friend class Sources;

  const std::vector<std::uint32_t>& get_line_starts() const;

  std::string path_;
  std::string bytes_;
  std::string_view text_;
  mutable std::vector<std::uint32_t> line_starts_;
  mutable std::vector<std::uint32_t> characters_before_block_;
};

// Owns all files of a compilation. Views of their text stay valid for its lifetime, even after a move.
class Sources {
 public:
  FileId add_file(std::string path, std::string bytes);
  FileId add_static_file(std::string path, std::string_view static_text);
  // Overwrites all but white space in `span`, so that no excerpt can show it. The file must come from `add_file`.
  void mask_span(Span span);

  const SourceFile& operator[](FileId file) const { return *files_[file]; }
  IdRange<SourceFile> get_ids() const { return files_.get_ids(); }
  std::string_view get_text(Span span) const {
    return files_[span.file]->get_text().substr(span.begin, span.end - span.begin);
  }

 private:
  Table<std::unique_ptr<SourceFile>, SourceFile> files_;
};

}  // namespace fleetc
