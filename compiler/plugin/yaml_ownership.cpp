#include "compiler/plugin/yaml_ownership.h"

#include <algorithm>

#include "compiler/plugin/generated_header.h"
#include "support/yaml_text.h"

namespace fleetc {

bool is_own_entry(const YamlNode& mapping, const YamlEntry& entry, std::string_view text) {
  if (!mapping.get_span().contains(entry.key.get_use_span())) return false;
  if (mapping.get_style() == YamlNode::Style::Flow) return true;
  const std::size_t line_begin = find_line_start(text, entry.key.get_use_span().begin);
  return text.find_first_not_of(' ', line_begin) - line_begin == get_column(text, mapping.get_span().begin);
}

PathEnd follow_path(const YamlNode& root, std::string_view text, OwnedPath path) {
  PathEnd end;
  const YamlNode* mapping = &root;
  for (const std::string_view key : path) {
    const YamlEntry* entry = mapping->find_entry(key);
    if (entry == nullptr || !is_own_entry(*mapping, *entry, text)) return end;
    end.entry = entry;
    if (entry->value.is_alias()) return end;
    mapping = &entry->value;
  }
  end.is_complete = end.entry != nullptr;
  return end;
}

Span find_owned_span(const YamlDocument& document, std::string_view text, OwnedPath path) {
  const FileId file = document.get_root().get_span().file;
  if (path.empty()) return Span::from_offsets(file, 0, text.size());
  const auto [entry, is_complete] = follow_path(document.get_root(), text, path);
  if (!is_complete) return Span::from_offsets(file, 0, 0);
  const Span value = entry->value.get_span();
  const std::size_t key_line_end = find_line_end(text, entry->key.get_use_span().end);
  if (value.begin < key_line_end) return value;
  std::size_t end = find_line_end(text, value.end);
  if (entry->value.is_map() && entry->value.get_style() == YamlNode::Style::Block) {
    // The comment lines of a mapping's last entry follow its last value.
    const std::size_t key_column = get_column(text, entry->key.get_use_span().begin);
    for (std::size_t line = find_next_line(text, end); line < text.size(); line = find_next_line(text, line)) {
      const std::size_t indent = get_line_indent(text, line);
      if (line + indent == find_line_end(text, line)) continue;
      if (indent <= key_column || text[line + indent] != '#') break;
      end = find_line_end(text, line);
    }
  }
  return Span::from_offsets(file, key_line_end, end);
}

std::optional<YamlComment> find_header(std::span<const YamlComment> comments) {
  const auto header = std::ranges::find_if(
      comments, [](const YamlComment& each) { return parse_header_source(each.text).has_value(); });
  return header != comments.end() ? std::optional(*header) : std::nullopt;
}

bool is_separator_comment(std::string_view comment) {
  return comment.find_first_not_of("#-=*~_ ") == std::string_view::npos;
}

}  // namespace fleetc
