#include "compiler/output/yaml/editor.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "compiler/output/yaml/splices.h"
#include "compiler/plugin/yaml_ownership.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {
namespace {

using Comment = YamlSplices::Comment;

bool is_flow(const YamlNode& node) { return node.get_style() == YamlNode::Style::Flow; }
bool is_empty_collection(const YamlNode& node) { return node.get_items().empty() && node.get_entries().empty(); }

bool ends_in_block_scalar(const YamlNode& node) {
  if (!node.get_entries().empty()) return ends_in_block_scalar(node.get_entries().back().value);
  if (!node.get_items().empty()) return ends_in_block_scalar(node.get_items().back());
  return node.is_scalar() && node.get_style() == YamlNode::Style::Block;
}

// An item or entry of the existing text.
struct Existing {
  const YamlNode* key = nullptr;  // Null for a list item.
  const YamlNode* value = nullptr;
  std::size_t begin = 0;  // The range covers whole lines in a block collection.
  std::size_t end = 0;
  const YamlData* data = nullptr;  // Null if it is deleted or belongs to the user.
  bool is_deleted = false;

  std::string_view get_name() const { return (key != nullptr ? key : value)->get_text(); }
};

// An element of the data, and what corresponds to it in the existing text.
struct Expected : YamlElement {
  // For a comment line, this is the element that it replaces.
  const Existing* existing = nullptr;
  const Comment* comment = nullptr;
  bool is_inherited = false;  // `<<` already gives it the right value.

  bool is_comment_line() const { return data->kind == YamlData::Kind::CommentLine; }
  bool is_missing() const {
    if (is_comment_line()) return comment == nullptr;
    return existing == nullptr && !is_inherited;
  }
};

struct Collection {
  const YamlNode& node;
  const YamlData& data;
  std::string name_buffer;
  std::vector<Existing> existing;
  std::vector<Expected> expected;
  std::unordered_map<std::string_view, std::size_t> expected_indices;
};

class YamlEditor {
 public:
  YamlEditor(const YamlDocument& document, std::string_view text, const YamlStyle& default_style,
             const std::function<bool(const YamlComment&)>& is_kept)
      : root_(document.get_root()),
        text_(text),
        splices_(text, document.scan_comments(), is_kept),
        style_(default_style) {
    style_.line_end = splices_.get_line_end();
    detect_style(root_, text, style_);
    const auto comments = splices_.get_comments(0, text.size());
    if (const auto first = std::ranges::find(comments, false, &Comment::is_on_own_line); first != comments.end()) {
      const std::size_t gap_begin = text.find_last_not_of(" \t", first->span.begin - 1) + 1;
      if (gap_begin < first->span.begin) style_.comment_gap = text.substr(gap_begin, first->span.begin - gap_begin);
    }
  }

  std::string edit_document(const YamlData& data) && {
    const Span span = root_.get_span();
    if (root_.is_null()) {
      splices_.replace_range(span.begin, span.end, "");
      splices_.insert_lines(skip_yaml_space(text_, span.end), format_document(data, style_));
    } else if (!can_edit_in_place(root_, data, data.is_partial)) {
      splices_.replace_range(find_line_start(text_, span.begin), find_next_line(text_, span.end),
                             format_document(data, style_));
    } else if (is_flow(root_)) {
      edit_flow(root_, data, 0);
    } else {
      edit_block(root_, data, 0);
    }
    return splices_.apply_splices(0, text_.size(), 0, splices_.get_splice_count());
  }

 private:
  // An empty collection exists only in flow style, and becomes a block again if its parent is one.
  static bool can_edit_in_place(const YamlNode& node, const YamlData& data, bool must_stay_flow) {
    if (node.is_alias() || !data.is_collection()) return false;
    if (data.kind == YamlData::Kind::List ? !node.is_list() : !node.is_map()) return false;
    if (is_flow(node)) return must_stay_flow || !is_empty_collection(node) || !data.has_elements();
    return data.is_partial || data.has_elements();
  }

  // Records that the anchors in `node` no longer exist.
  void invalidate_anchors(const YamlNode& node) {
    if (node.is_alias()) return;
    if (node.has_anchor()) edited_nodes_[node.get_span().begin] = nullptr;
    for (const YamlNode& item : node.get_items()) invalidate_anchors(item);
    for (const YamlEntry& entry : node.get_entries()) invalidate_anchors(entry.value);
  }

  // Adds an element whose range starts at the first token at or after `offset`. Returns the end of its value.
  std::size_t add_existing(Collection& collection, const YamlNode* key, const YamlNode& value, std::size_t offset) {
    std::size_t begin = skip_yaml_space(text_, offset);
    const std::size_t end = std::max(value.get_use_span().end, key != nullptr ? key->get_use_span().end : 0);
    if (is_flow(collection.node)) {
      if (text_.substr(begin).starts_with(',')) begin = skip_yaml_space(text_, begin + 1);
      collection.existing.push_back({key, &value, begin, std::max(begin, end)});
    } else {
      collection.existing.push_back({key, &value, find_line_start(text_, begin), find_next_line(text_, end)});
    }
    return end;
  }

  void collect_elements(Collection& collection) {
    const YamlNode& node = collection.node;
    for (const YamlElement& element : expand_children(collection.data, collection.name_buffer)) {
      collection.expected.push_back({element});
    }
    collection.expected_indices.reserve(collection.expected.size());
    for (std::size_t index = 0; index < collection.expected.size(); ++index) {
      const Expected& expected = collection.expected[index];
      if (!expected.is_comment_line()) collection.expected_indices.emplace(expected.name, index);
    }
    std::size_t offset = node.get_span().begin + (is_flow(node) ? 1 : 0);
    for (const YamlNode& item : node.get_items()) offset = add_existing(collection, nullptr, item, offset);
    for (const YamlEntry& entry : node.get_entries()) {
      if (!is_own_entry(node, entry, text_)) continue;
      offset =
          add_existing(collection, &entry.key, entry.value, is_flow(node) ? offset : entry.key.get_use_span().begin);
    }
  }

  bool is_reusable(const Existing& existing, const Expected& expected, const YamlData& collection) const {
    if (existing.key != nullptr) return collection.is_partial || is_yaml_string(*existing.key);
    const YamlNode& item = *existing.value;
    if (item.get_style() == YamlNode::Style::Block || edited_nodes_.contains(item.get_span().begin)) return false;
    return collection.is_lenient ? item.is_scalar() : expected.existing == nullptr && is_yaml_string(item);
  }

  // Pairs the existing elements with the expected ones by name, and marks the other owned ones as deleted.
  void match_elements(Collection& collection) {
    collect_elements(collection);
    const YamlData& data = collection.data;
    std::size_t previous_rank = 0;
    for (Existing& existing : collection.existing) {
      const auto index = collection.expected_indices.find(existing.get_name());
      if (index != collection.expected_indices.end()) {
        Expected& expected = collection.expected[index->second];
        const std::size_t rank = std::min(index->second, data.ordered_count);
        if (rank >= previous_rank && is_reusable(existing, expected, data)) {
          previous_rank = rank;
          existing.data = expected.data;
          if (expected.existing == nullptr) expected.existing = &existing;
          continue;
        }
      } else if (data.is_partial) {
        continue;
      }
      existing.is_deleted = true;
      invalidate_anchors(*existing.value);
    }
    for (const YamlEntry& entry : collection.node.get_entries()) {
      const auto index = collection.expected_indices.find(entry.key.get_text());
      if (index == collection.expected_indices.end() || is_own_entry(collection.node, entry, text_)) continue;
      Expected& expected = collection.expected[index->second];
      expected.is_inherited = matches_data(entry.value, *expected.data, edited_nodes_);
    }
  }

  // Pairs the expected comment lines with those in `[begin, end)` that are outside all elements.
  void match_comment_lines(Collection& collection, std::size_t begin, std::size_t end) {
    if (std::ranges::none_of(collection.expected, &Expected::is_comment_line)) return;
    std::multimap<std::string_view, Comment*> candidates;
    std::unordered_map<std::string_view, const Existing*> deleted;
    const auto add_candidates = [&](std::size_t gap_end) {
      for (Comment& comment : splices_.get_comments(begin, gap_end)) {
        if (comment.is_on_own_line && !comment.is_matched) candidates.emplace(comment.text, &comment);
      }
    };
    for (const Existing& existing : collection.existing) {
      add_candidates(existing.begin);
      begin = existing.end;
      if (existing.is_deleted) deleted.emplace(existing.get_name(), &existing);
    }
    add_candidates(end);
    for (Expected& expected : collection.expected) {
      if (!expected.is_comment_line()) continue;
      const auto candidate = candidates.lower_bound(expected.data->comment);
      if (candidate == candidates.end() || candidate->first != expected.data->comment) {
        expected.existing = deleted[expected.name];
        continue;
      }
      candidate->second->is_matched = candidate->second->is_kept = true;
      expected.comment = candidate->second;
      candidates.erase(candidate);
    }
  }

  // Makes `text` the comment on the line that holds `offset`. An empty `text` changes nothing.
  void set_line_comment(std::size_t offset, const std::string& text) {
    if (text.empty()) return;
    if (Comment* comment = splices_.find_line_comment(offset)) {
      comment->is_kept = true;
      if (comment->text != text) splices_.replace_range(comment->span.begin, comment->span.end, "# " + text);
      return;
    }
    const std::size_t line_end = find_line_end(text_, offset);
    splices_.replace_range(text_.find_last_not_of(" \t", line_end - 1) + 1, line_end,
                           std::string(style_.comment_gap) + "# " + text);
  }

  // Keeps the comment of an entry, and returns true, if it follows the opening bracket of the value.
  bool keep_opening_comment(const Existing& entry) {
    Comment* comment = entry.key != nullptr ? splices_.find_line_comment(entry.key->get_use_span().end) : nullptr;
    if (comment == nullptr || comment->span.begin >= entry.value->get_use_span().end) return false;
    if (entry.data->comment.empty() || comment->text != entry.data->comment) return false;
    comment->is_kept = true;
    return true;
  }

  // Edits the value of `entry` within its own range, unless it is a block collection or needs other lines. Returns
  // whether it did.
  bool edit_inline_value(const Existing& entry, std::size_t indent, bool is_parent_flow) {
    const YamlNode& value = *entry.value;
    const YamlData& data = *entry.data;
    if (value.is_alias()) return matches_data(value, data, edited_nodes_);
    if (value.is_scalar() && value.get_style() != YamlNode::Style::Block && !data.is_collection()) {
      if (!matches_data(value, data)) {
        YamlStyle style = style_;
        detect_quote(value, style.value_quote, style);
        if (value.get_text().size() > 3) style.groups_digits = value.get_text().contains('_');
        splices_.replace_range(value.get_span().begin, value.get_span().end, format_flow_value(data, indent, style));
      }
    } else if (is_flow(value) && can_edit_in_place(value, data, is_parent_flow)) {
      edit_flow(value, data, indent);
    } else {
      return false;
    }
    edited_nodes_[value.get_span().begin] = &data;
    return true;
  }

  // Returns `<<: *alias` if `entry` is an alias of a mapping whose other keys must stay, or else an empty string.
  std::string format_merge_key(const Existing& entry) const {
    const Span alias = entry.value->get_use_span();
    if (!entry.value->is_alias() || !entry.data->is_partial || !entry.value->is_map()) return "";
    return "<<: " + std::string(text_.substr(alias.begin, alias.end - alias.begin));
  }

  // Deletes the lines of the value of `entry` from `begin` on. A kept comment that follows the value stays, and so do
  // those above a null or an alias.
  void delete_value_lines(const Existing& entry, std::size_t begin) {
    const YamlNode& value = *entry.value;
    if (value.is_null() || value.is_alias())
      begin = std::max(begin, find_line_start(text_, value.get_use_span().begin));
    std::size_t end = entry.end;
    const Comment* comment = splices_.find_line_comment(value.get_use_span().end);
    if (comment != nullptr && comment->is_kept && comment->line_begin >= begin) {
      end = comment->line_begin;
      splices_.replace_range(text_.find_first_not_of(' ', end), comment->span.begin, "");
    }
    if (begin < end) splices_.replace_range(begin, end, "");
  }

  // Keeps the key of `entry` and the comment on its line, and writes the whole value again.
  void replace_block_value(const Existing& entry, std::size_t indent) {
    const YamlData& data = *entry.data;
    invalidate_anchors(*entry.value);
    const std::size_t begin = std::min(skip_yaml_space(text_, entry.key->get_use_span().end) + 1, text_.size());
    const Comment* comment = splices_.find_line_comment(begin);
    const std::size_t line_end = comment != nullptr ? comment->span.begin : find_line_end(text_, begin);
    splices_.replace_range(begin, std::max(begin, text_.find_last_not_of(" \t", line_end - 1) + 1),
                           data.has_elements() ? "" : " " + format_flow_value(data, indent, style_));
    set_line_comment(begin, data.comment);
    const std::size_t next_line = find_next_line(text_, begin);
    delete_value_lines(entry, next_line);
    if (!data.has_elements()) return;
    std::string lines = format_merge_key(entry);
    if (!lines.empty()) lines.insert(0, indent + style_.mapping_indent, ' ').append(style_.line_end);
    append_block_children(lines, data, indent, style_);
    splices_.insert_lines(next_line, std::move(lines));
  }

  void edit_block_element(Existing& existing, std::size_t indent) {
    const YamlNode& value = *existing.value;
    const YamlData& data = *existing.data;
    if (existing.key == nullptr) return set_line_comment(value.get_use_span().end, data.comment);
    if (!is_flow(value) && can_edit_in_place(value, data, false)) {
      const std::size_t colon = skip_yaml_space(text_, existing.key->get_use_span().end);
      set_line_comment(colon, data.comment);
      existing.end = std::max(existing.end, edit_block(value, data, find_next_line(text_, colon)));
      edited_nodes_[value.get_span().begin] = &data;
      return;
    }
    const bool has_comment = keep_opening_comment(existing);
    if (!edit_inline_value(existing, indent, false)) return replace_block_value(existing, indent);
    if (!has_comment) set_line_comment(value.get_use_span().end, data.comment);
  }

  void delete_block_element(const Existing& existing) {
    const auto is_blank_line = [this](std::size_t offset) {
      return trim_whitespace(text_.substr(offset, find_line_end(text_, offset) - offset)).empty();
    };
    // Of the two blank lines around an element, one stays.
    const bool is_separated =
        existing.begin > 0 && is_blank_line(find_line_start(text_, existing.begin - 1)) && is_blank_line(existing.end);
    splices_.replace_range(existing.begin, is_separated ? find_next_line(text_, existing.end) : existing.end, "");
  }

  // Returns the first deleted line between `offset` and the next element that stays. A new element goes there, so a
  // node returns to the line of its drain comment.
  std::optional<std::size_t> find_deleted_line(const Collection& collection, std::size_t offset) {
    const std::size_t token = skip_yaml_space(text_, offset);
    for (const Comment& comment : splices_.get_comments(offset, token)) {
      if (comment.is_matched) return std::nullopt;
      if (!comment.is_kept) return comment.line_begin;
    }
    const auto next = std::ranges::lower_bound(collection.existing, offset, {}, &Existing::begin);
    if (next == collection.existing.end() || next->begin > token || !next->is_deleted) return std::nullopt;
    return next->begin;
  }

  // Where a new element without a predecessor goes. `begin` is the line after the key of the collection.
  std::size_t find_first_insertion(const Collection& collection, std::size_t begin) {
    const Span span = collection.node.get_span();
    if (!collection.data.is_partial)
      return find_deleted_line(collection, begin).value_or(find_line_start(text_, span.begin));
    if (&collection.node != &root_) return begin;
    // A line end after a final block scalar would change its value.
    const bool is_unterminated = !text_.ends_with('\n') && ends_in_block_scalar(root_);
    return is_unterminated ? find_line_start(text_, span.begin) : skip_yaml_space(text_, span.end);
  }

  YamlStyle detect_collection_style(const Collection& collection) const {
    YamlStyle style = style_;
    if (std::ranges::any_of(collection.expected, &Expected::is_missing)) detect_style(collection.node, text_, style);
    return style;
  }

  // Formats a new element of a block collection. A new collection is in flow style if that of `neighbour` is.
  static std::string format_block_element(const Expected& expected, const Existing* neighbour, std::size_t indent,
                                          const YamlStyle& style) {
    const YamlData& data = *expected.data;
    std::string lines;
    if (data.kind == YamlData::Kind::Items) {
      append_block_element(lines, make_yaml_items({std::string(expected.name), ""}, data.comment), indent, style);
    } else if (data.is_collection() && neighbour != nullptr && neighbour->data != nullptr &&
               neighbour->data->kind == data.kind && is_flow(*neighbour->value) &&
               !is_empty_collection(*neighbour->value)) {
      const FlowElement element = format_flow_element(expected, indent, style);
      lines.append(indent, ' ').append(element.text).append(element.comment.empty() ? "" : style.comment_gap);
      lines.append(element.comment).append(style.line_end);
    } else {
      append_block_element(lines, data, indent, style);
    }
    return lines;
  }

  // Inserts each missing element after its predecessor in the data. Returns the greatest offset that it reaches.
  std::size_t insert_block_elements(const Collection& collection, std::size_t begin, std::size_t indent) {
    YamlStyle style = detect_collection_style(collection);
    const std::vector<Existing>& existing = collection.existing;
    const bool has_blank_lines = collection.node.is_map() && existing.size() > 1 &&
                                 trim_whitespace(text_.substr(existing[0].end, 2)).empty() &&
                                 existing[0].end < existing[1].begin;
    const Existing* neighbour = existing.empty() ? nullptr : &existing.front();
    std::size_t offset = find_first_insertion(collection, begin);
    std::size_t end = 0;
    bool follows_existing = false;
    bool has_predecessor = false;
    for (const Expected& expected : collection.expected) {
      if (expected.comment != nullptr || (expected.existing != nullptr && !expected.is_comment_line())) {
        if (expected.comment == nullptr) neighbour = expected.existing;
        offset = expected.comment != nullptr ? find_next_line(text_, expected.comment->span.begin) : neighbour->end;
        follows_existing = has_predecessor = true;
      } else if (expected.is_missing()) {
        if (follows_existing && neighbour != nullptr && neighbour->key == nullptr)
          detect_quote(*neighbour->value, style.item_quote, style);
        if (expected.existing != nullptr) {
          offset = expected.existing->begin;
        } else if (follows_existing) {
          offset = find_deleted_line(collection, offset).value_or(offset);
        }
        follows_existing = false;
        std::string lines = format_block_element(expected, neighbour, indent, style);
        if (has_blank_lines && expected.data->is_collection())
          lines.insert(has_predecessor ? 0 : lines.size(), style.line_end);
        splices_.insert_lines(offset, std::move(lines));
      }
      end = std::max(end, offset);
    }
    return end;
  }

  // `begin` is the line after the key of `node`. Returns the end of the lines that now belong to `node`.
  std::size_t edit_block(const YamlNode& node, const YamlData& data, std::size_t begin) {
    Collection collection{node, data};
    match_elements(collection);
    const std::size_t indent = get_column(text_, node.get_span().begin);
    std::size_t end = find_next_line(text_, node.get_span().end);
    for (Existing& existing : collection.existing) {
      if (existing.data != nullptr) edit_block_element(existing, indent);
      if (existing.is_deleted) delete_block_element(existing);
      // Comment lines that are indented further than an entry end its value.
      for (const Comment* comment = splices_.find_line_comment(existing.end);
           existing.key != nullptr && comment != nullptr && comment->is_on_own_line &&
           comment->span.begin - comment->line_begin > indent;
           comment = splices_.find_line_comment(existing.end)) {
        existing.end = find_next_line(text_, comment->span.begin);
      }
      end = std::max(end, existing.end);
    }
    match_comment_lines(collection, begin, skip_yaml_space(text_, end));
    return std::max(end, insert_block_elements(collection, begin, indent));
  }

  bool has_line_end(std::size_t begin, std::size_t end) const {
    return text_.substr(begin, end - begin).contains('\n');
  }

  FlowLayout detect_flow_layout(const Collection& collection, std::size_t indent) const {
    const Span span = collection.node.get_span();
    FlowLayout layout{.element_indent = indent + style_.mapping_indent, .closing_indent = indent};
    std::size_t end = span.begin + 1;
    if (text_[end] == ' ' && !collection.existing.empty()) layout.padding = " ";
    for (const Existing& existing : collection.existing) {
      if (!layout.is_multiline && has_line_end(end, existing.begin)) {
        layout.is_multiline = true;
        layout.element_indent = get_column(text_, existing.begin);
      }
      end = existing.end;
    }
    layout.has_trailing_comma = text_[skip_yaml_space(text_, end)] == ',';
    layout.closes_on_own_line = layout.is_multiline && has_line_end(end, span.end);
    if (layout.closes_on_own_line) layout.closing_indent = get_column(text_, span.end - 1);
    return layout;
  }

  // The state of an existing element of a flow collection after its value was edited.
  struct FlowEdit {
    std::size_t first_splice = 0;
    std::size_t last_splice = 0;
    bool needs_comment = false;  // Its comment belongs after the value.
    Comment* comment = nullptr;  // That comment, if the text has it.
  };

  FlowEdit edit_flow_element(const Existing& existing, const YamlNode& collection, std::size_t indent) {
    FlowEdit edit{splices_.get_splice_count(), splices_.get_splice_count()};
    if (existing.data == nullptr) return edit;
    edit.needs_comment = !existing.data->comment.empty() && !keep_opening_comment(existing);
    Comment* comment = edit.needs_comment ? splices_.find_line_comment(existing.end) : nullptr;
    if (comment != nullptr && collection.get_span().contains(comment->span) && comment->text == existing.data->comment)
      edit.comment = comment;
    if (existing.key != nullptr && !edit_inline_value(existing, indent, true)) {
      invalidate_anchors(*existing.value);
      std::string value = format_flow_value(*existing.data, indent, style_);
      if (const std::string merge_key = format_merge_key(existing); !merge_key.empty())
        value.insert(1, merge_key + ", ");
      splices_.replace_range(existing.key->get_use_span().end, existing.end, ": " + value);
    }
    edit.last_splice = splices_.get_splice_count();
    return edit;
  }

  // Returns the new elements, indexed by the number of existing elements that precede them.
  std::vector<std::vector<FlowElement>> format_new_flow_elements(const Collection& collection,
                                                                 const FlowLayout& layout) const {
    const YamlStyle style = detect_collection_style(collection);
    std::vector<std::vector<FlowElement>> groups(collection.existing.size() + 1);
    std::size_t index = 0;
    for (const Expected& expected : collection.expected) {
      if (expected.existing != nullptr)
        index = static_cast<std::size_t>(expected.existing - collection.existing.data()) + 1;
      if (!expected.is_missing() && !expected.is_comment_line()) continue;
      groups[index].push_back(format_flow_element(expected, layout.element_indent, style));
      groups[index].back().starts_line = layout.is_multiline;
    }
    return groups;
  }

  // Appends the kept comments in `[begin, end)`, other than those that the data gives.
  void append_flow_comments(std::vector<FlowElement>& elements, std::size_t begin, std::size_t end) {
    for (const Comment& comment : splices_.get_comments(begin, end)) {
      if (!comment.is_kept || comment.is_matched) continue;
      std::string text(text_.substr(comment.span.begin, comment.span.end - comment.span.begin));
      if (comment.is_on_own_line || elements.empty()) {
        elements.push_back({"", std::move(text), comment.is_on_own_line});
      } else if (elements.back().comment.empty()) {
        elements.back().comment = std::move(text);
      }
    }
  }

  // Commas depend on the adjacent elements of a flow collection, so it is rebuilt from their existing text.
  std::string rebuild_flow(const Collection& collection, std::span<const FlowEdit> edits, FlowLayout layout) {
    std::vector<std::vector<FlowElement>> new_elements = format_new_flow_elements(collection, layout);
    const std::vector<Existing>& existing = collection.existing;
    const Span span = collection.node.get_span();
    std::vector<FlowElement> elements;
    std::size_t gap_begin = span.begin;
    for (std::size_t index = 0; index <= existing.size(); ++index) {
      const std::size_t gap_end = index < existing.size() ? existing[index].begin : span.end;
      append_flow_comments(elements, gap_begin, gap_end);
      elements.append_range(new_elements[index]);
      if (index == existing.size()) break;
      const Existing& element = existing[index];
      const FlowEdit& edit = edits[index];
      if (!element.is_deleted) {
        elements.push_back({splices_.apply_splices(element.begin, element.end, edit.first_splice, edit.last_splice),
                            edit.needs_comment ? "# " + element.data->comment : "", has_line_end(gap_begin, gap_end)});
      }
      gap_begin = element.end;
    }
    return join_flow_elements(elements, collection.node.is_list(), layout, style_);
  }

  void edit_flow(const YamlNode& node, const YamlData& data, std::size_t indent) {
    Collection collection{node, data};
    match_elements(collection);
    const FlowLayout layout = detect_flow_layout(collection, indent);
    const std::size_t first_splice = splices_.get_splice_count();
    std::vector<FlowEdit> edits;
    bool needs_rebuild = false;
    for (const Existing& existing : collection.existing) {
      edits.push_back(edit_flow_element(existing, node, layout.is_multiline ? layout.element_indent : indent));
      needs_rebuild |= existing.is_deleted || (edits.back().needs_comment && edits.back().comment == nullptr);
    }
    match_comment_lines(collection, node.get_span().begin, node.get_span().end);
    const bool has_missing = std::ranges::any_of(collection.expected, &Expected::is_missing);
    if (needs_rebuild || (has_missing && !data.is_partial)) {
      std::string text = rebuild_flow(collection, edits, layout);
      splices_.discard_splices(first_splice);
      return splices_.replace_range(node.get_span().begin, node.get_span().end, std::move(text));
    }
    for (const FlowEdit& edit : edits) {
      if (edit.comment != nullptr) edit.comment->is_kept = true;
    }
    if (has_missing) prepend_flow_entries(collection, layout);
  }

  // Adds the missing entries of a partial mapping without touching the user's bytes.
  void prepend_flow_entries(const Collection& collection, const FlowLayout& layout) {
    const std::size_t offset = collection.node.get_span().begin + 1;
    std::string text;
    for (const std::vector<FlowElement>& group : format_new_flow_elements(collection, layout)) {
      for (const FlowElement& element : group) text.append(element.text).append(", ");
    }
    if (text_[skip_yaml_space(text_, offset)] == '}') text.resize(text.size() - 2);
    if (is_yaml_space(text_[offset]) && text.ends_with(' ')) text.insert(0, layout.padding).pop_back();
    splices_.replace_range(offset, offset, std::move(text));
  }

  const YamlNode& root_;
  std::string_view text_;
  YamlSplices splices_;
  YamlStyle style_;
  EditedNodes edited_nodes_;
};

}  // namespace

std::string edit_yaml(const YamlDocument& document, std::string_view text, const YamlData& data,
                      const YamlStyle& default_style, const std::function<bool(const YamlComment&)>& is_kept) {
  return YamlEditor(document, text, default_style, is_kept).edit_document(data);
}

}  // namespace fleetc
