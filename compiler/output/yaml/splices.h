// Pending replacements in a YAML text, and which of its comments survive them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/yaml.h"

namespace fleetc {

class YamlSplices {
 public:
  struct Comment {
    Span span;
    std::string text;  // Printable, so it compares with `YamlData::comment`.
    std::size_t line_begin = 0;
    bool is_on_own_line = false;
    bool is_kept = false;     // `apply_splices` deletes the comment unless this is true.
    bool is_matched = false;  // A `CommentLine` of the data corresponds to it.
  };

  YamlSplices(std::string_view text, std::span<const YamlComment> comments,
              const std::function<bool(const YamlComment&)>& is_kept);

  std::string_view get_line_end() const { return line_end_; }
  // The comments that start in `[begin, end)`.
  std::span<Comment> get_comments(std::size_t begin, std::size_t end);
  // The comment that follows `offset` on the same line, or null.
  Comment* find_line_comment(std::size_t offset);

  void replace_range(std::size_t begin, std::size_t end, std::string text);
  // `offset` is the start of a line or the end of the text. Insertions at one offset keep their call order.
  void insert_lines(std::size_t offset, std::string lines);

  std::size_t get_splice_count() const { return splices_.size(); }
  void discard_splices(std::size_t first_index) { splices_.resize(first_index); }
  // Returns the range `[begin, end)` after the splices with indices in `[first_index, last_index)`.
  std::string apply_splices(std::size_t begin, std::size_t end, std::size_t first_index, std::size_t last_index);

 private:
  struct Splice {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
    bool starts_line = false;
  };

  std::string_view text_;
  std::string_view line_end_;
  std::vector<Comment> comments_;
  std::vector<Splice> splices_;
};

}  // namespace fleetc
