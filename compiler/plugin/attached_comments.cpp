#include "compiler/plugin/attached_comments.h"

#include <algorithm>

#include "compiler/plugin/generated_header.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {

void attach_comments(std::span<const YamlComment> comments, std::vector<CommentOwner> owners, std::string_view source) {
  std::ranges::stable_sort(owners, {}, &CommentOwner::offset);
  std::size_t next_line = 0;  // The line start of the next owner, cached for all the comments before it.
  for (const YamlComment& comment : comments) {
    const std::string_view text = comment.text;
    if (text.starts_with(header_prefix)) continue;
    const std::size_t line = find_line_start(source, comment.span.begin);
    auto owner = std::ranges::lower_bound(owners, line, {}, &CommentOwner::offset);
    if (owner != owners.end() && owner->offset < comment.span.begin) {
      if (!text.empty()) owner->comments->trailing.push_back(text);
      continue;
    }
    bool ends_list = owner == owners.end();
    if (!ends_list && owner != owners.begin()) {
      if (next_line <= line) next_line = find_line_start(source, owner->offset);
      const bool before_item = trim_whitespace(source.substr(next_line, owner->offset - next_line)).starts_with('-');
      const bool deeper = comment.span.begin - line > owner->offset - next_line;
      ends_list = !before_item && (deeper || comment.text.starts_with("- "));
    }
    if (ends_list) --owner;
    const std::string_view comment_source = source.substr(comment.span.begin, comment.span.end - comment.span.begin);
    owner->comments->leading.push_back(trim_whitespace(comment_source));
  }
}

}  // namespace fleetc
