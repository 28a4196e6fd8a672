#include "compiler/output/yaml/content_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/output/quoting.h"
#include "compiler/plugin/generated_header.h"
#include "support/text.h"

namespace fleetc {
namespace {

// A string that YAML could read as another type is quoted, so `"8"` and `8` differ.
std::string format_canonical(const YamlNode& node) {
  if (node.is_null()) return "null";
  if (node.to_integer()) return std::to_string(*node.to_integer());
  if (node.is_scalar())
    return is_yaml_string(node) ? format_yaml_scalar(node.get_text()) : std::string(node.get_text());
  std::string text;
  for (const YamlNode& item : node.get_items()) text.append(text.empty() ? "" : ", ").append(format_canonical(item));
  for (const auto& [key, value] : node.get_entries()) {
    text.append(text.empty() ? "" : ", ")
        .append(format_yaml_scalar(key.get_text()))
        .append(": ")
        .append(format_canonical(value));
  }
  return node.is_list() ? '[' + text + ']' : '{' + text + '}';
}

}  // namespace

YamlContentReader::YamlContentReader(const SourceFile& source, const YamlDocument& document)
    : source_(source), document_(document), comments_(document.scan_comments()), header_(find_header(comments_)) {
  if (header_) content_.header_source = parse_header_source(header_->text);
}

void YamlContentReader::open_scope(const YamlNode& node, std::string scope) {
  scopes_[node.get_use_span().begin] = std::move(scope);
}

ContentItem& YamlContentReader::add_entry(const YamlNode& node, std::string_view scope, std::string name,
                                          std::string value) {
  return content_.items.emplace_back(ContentItem{.scope = std::string(scope),
                                                 .name = std::move(name),
                                                 .value = std::move(value),
                                                 .line = source_.position(node.get_use_span().begin).line});
}

void YamlContentReader::add_items(const YamlNode& list, const std::string& scope, bool is_lenient) {
  const std::string_view text = source_.get_text();
  for (const YamlNode& item : list.get_items()) {
    const std::size_t next_token = text.find_first_not_of(" \t,", item.get_use_span().end);
    if (next_token < text.size() && text[next_token] == '#') commented_items_[next_token] = item.get_text();
    if (is_lenient && item.is_null()) continue;
    // The takeover of a file without a header quotes such an item, and loses nothing by that.
    const bool needs_quotes = header_ && !is_lenient && !is_yaml_string(item);
    add_entry(item, scope, item.is_scalar() ? std::string(item.get_text()) : format_canonical(item),
              needs_quotes ? "not a string" : "");
  }
}

ContentItem& YamlContentReader::add_value(const YamlEntry& entry, std::string_view scope) {
  std::string value = format_canonical(entry.value);
  // Likewise, a takeover rewrites `"8"` and `8.0` as `8`.
  std::string_view digits = entry.value.get_text();
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  if (const auto number = parse_yaml_integer(digits); number && !header_) value = std::to_string(*number);
  return add_entry(entry.key, scope, std::string(entry.key.get_text()), std::move(value));
}

void YamlContentReader::add_user_entries(const YamlNode& mapping, const YamlData& owned, const std::string& key_path) {
  std::unordered_map<std::string_view, const YamlData*> owned_children;
  for (const YamlData& child : owned.children) owned_children.emplace(child.get_key(), &child);
  for (const auto& [key, value] : mapping.get_entries()) {
    const std::string name = key_path + std::string(key.get_text());
    const YamlData* child = owned_children[key.get_text()];
    if (child == nullptr) {
      add_entry(key, "", name, format_canonical(value)).is_sensitive = true;
    } else if (child->is_partial) {
      add_user_entries(value, *child, name + '.');
    }
  }
}

std::string YamlContentReader::get_comment_scope(const YamlComment& comment) const {
  const auto next_scope = scopes_.upper_bound(comment.span.begin);
  std::string scope = next_scope == scopes_.begin() ? "" : std::prev(next_scope)->second;
  const auto item = commented_items_.find(comment.span.begin);
  if (item == commented_items_.end()) return scope;
  return fmt::format("{}{}{}", quote_code(item->second), scope.empty() ? "" : " of ", scope);
}

OutputContent YamlContentReader::finish_content(OwnedPath owned_path, bool includes_user_part) && {
  const Span owned_span = find_owned_span(document_, source_.get_text(), owned_path);
  for (const YamlComment& comment : comments_) {
    if (is_separator_comment(comment.text) || (header_ && header_->span == comment.span)) continue;
    const bool is_owned = owned_span.contains(comment.span);
    if (!is_owned && !includes_user_part) continue;
    content_.items.push_back({.kind = ContentItem::Kind::Comment,
                              .scope = is_owned ? get_comment_scope(comment) : "",
                              .name = std::string(comment.text),
                              .line = source_.position(comment.span.begin).line,
                              .is_sensitive = !is_owned});
  }
  if (!std::ranges::is_sorted(content_.items, {}, &ContentItem::line))
    std::ranges::stable_sort(content_.items, {}, &ContentItem::line);
  return std::move(content_);
}

}  // namespace fleetc
