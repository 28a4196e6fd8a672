#include "report/document.h"

#include <algorithm>

namespace fleetc {

RichText substitute_text(std::string_view pattern, std::span<const RichText> arguments) {
  RichText text;
  for (const RichText& argument : arguments) {
    const std::size_t offset = pattern.find("{}");
    if (offset == std::string_view::npos) break;
    text = std::move(text) + RichText(std::string(pattern.substr(0, offset)), TextRole::Literal) + argument;
    pattern.remove_prefix(offset + 2);
  }
  return std::move(text) + RichText(std::string(pattern), TextRole::Literal);
}

RichText join_text(std::span<const RichText> items, const char* separator) {
  RichText text;
  for (const RichText& item : items) {
    if (!text.empty()) text.runs.append_range(RichText(separator).runs);
    text.runs.append_range(item.runs);
  }
  return text;
}

RichText format_transition(const RichText& before, const RichText& after) {
  return compose_text("{} {} {}", before, RichText("->", TextRole::Arrow), after);
}

std::vector<std::size_t> TableBlock::get_visible_columns() const {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto has_text = [i](const std::vector<Cell>& row) { return !row[i].text.empty(); };
    if (columns[i].is_required || std::ranges::any_of(rows, has_text)) indices.push_back(i);
  }
  return indices;
}

void Document::add_block(Block block) {
  struct IsEmpty {
    bool operator()(const Paragraph& paragraph) const { return paragraph.sentences.empty(); }
    bool operator()(const TableBlock& table) const { return table.rows.empty(); }
    bool operator()(const ChangeList& list) const { return list.lines.empty(); }
  };
  if (!std::visit(IsEmpty(), block)) blocks.push_back(std::move(block));
}

}  // namespace fleetc
