#include "compiler/output/yaml/splices.h"

#include <algorithm>

#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {

YamlSplices::YamlSplices(std::string_view text, std::span<const YamlComment> comments,
                         const std::function<bool(const YamlComment&)>& is_kept)
    : text_(text), line_end_(text.substr(find_line_end(text, 0)).starts_with('\r') ? "\r\n" : "\n") {
  for (const YamlComment& comment : comments) {
    const std::size_t line_begin = find_line_start(text, comment.span.begin);
    const bool is_on_own_line = text.find_first_not_of(" \t", line_begin) == comment.span.begin;
    comments_.push_back({comment.span, escape_unprintable(comment.text), line_begin, is_on_own_line, is_kept(comment)});
  }
}

std::span<YamlSplices::Comment> YamlSplices::get_comments(std::size_t begin, std::size_t end) {
  const auto get_offset = [](const Comment& comment) -> std::size_t { return comment.span.begin; };
  const auto first = std::ranges::lower_bound(comments_, begin, {}, get_offset);
  return {first, std::ranges::lower_bound(first, comments_.end(), end, {}, get_offset)};
}

YamlSplices::Comment* YamlSplices::find_line_comment(std::size_t offset) {
  const std::span<Comment> later = get_comments(offset, text_.size());
  return !later.empty() && later.front().line_begin <= offset ? &later.front() : nullptr;
}

void YamlSplices::replace_range(std::size_t begin, std::size_t end, std::string text) {
  splices_.push_back({begin, end, std::move(text)});
}

void YamlSplices::insert_lines(std::size_t offset, std::string lines) {
  if (!lines.empty()) splices_.push_back({offset, offset, std::move(lines), true});
}

std::string YamlSplices::apply_splices(std::size_t begin, std::size_t end, std::size_t first_index,
                                       std::size_t last_index) {
  std::vector<Splice> selected(std::from_range, std::span(splices_).subspan(first_index, last_index - first_index));
  for (const Comment& comment : get_comments(begin, end)) {
    if (comment.is_kept) continue;
    if (comment.is_on_own_line) {
      selected.push_back({comment.line_begin, find_next_line(text_, comment.span.begin)});
    } else {
      selected.push_back({text_.find_last_not_of(" \t", comment.span.begin - 1) + 1, comment.span.end});
    }
  }
  std::ranges::stable_sort(selected, {}, [](const Splice& splice) { return std::pair(splice.begin, splice.end); });
  std::string output;
  std::size_t cursor = begin;
  for (const Splice& splice : selected) {
    if (splice.begin > cursor) output += text_.substr(cursor, splice.begin - cursor);
    if (splice.starts_line && !output.empty() && !output.ends_with('\n')) output += line_end_;
    output += splice.text;
    cursor = std::max(cursor, splice.end);
  }
  if (end > cursor) output += text_.substr(cursor, end - cursor);
  return output;
}

}  // namespace fleetc
