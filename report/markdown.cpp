#include "report/markdown.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/document.h"
#include "support/text.h"

namespace fleetc {
namespace {

// GitHub detects mentions, references, URLs and emoji after unescaping; only a code span prevents that.
bool is_autolinked(std::string_view word) {
  const bool emoji = word.find(':') != word.rfind(':');
  return emoji || word.find_first_of("@#") != std::string_view::npos || word.find("://") != std::string_view::npos ||
         fold_case(word).find("www.") != std::string::npos;
}

std::string escape_markdown_word(std::string_view word, bool starts_line) {
  // At the start of a line `-`, `+`, `=` and `1.` open lists and headings.
  const std::size_t marker = starts_line ? word.find_first_not_of("0123456789") : std::string_view::npos;
  const auto is_one_of = [word](std::size_t i, std::string_view set) { return set.find(word[i]) != set.npos; };
  const auto is_alphanumeric = [word](std::size_t i) {
    return i < word.size() && (is_letter(word[i]) || is_digit(word[i]));
  };
  std::string escaped;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const bool inside_word = word[i] == '_' && i > 0 && is_alphanumeric(i - 1) && is_alphanumeric(i + 1);
    const bool opens_block = i == marker && !is_alphanumeric(i + 1) && is_one_of(i, "-+=.)");
    if (opens_block || (!inside_word && is_one_of(i, "\\`*_[]<>&~$"))) escaped += '\\';
    escaped += word[i];
  }
  return escaped;
}

std::string render_markdown_line(const RichText& line) {
  std::string markdown;
  for (const auto& [text, role] : line.runs) {
    switch (role) {
      case TextRole::Literal: markdown += text; break;
      case TextRole::Prose: markdown += format_markdown_text(text); break;
      case TextRole::Name: markdown += format_markdown_code(text); break;
      case TextRole::Message: markdown += format_markdown_message(text); break;
      case TextRole::Arrow: markdown += "→"; break;
    }
  }
  return markdown;
}

std::string render_markdown_cell(const Cell& cell) {
  std::string text;
  for (const char c : render_markdown_line(cell.text)) text += c == '|' ? "\\|" : std::string(1, c);
  return fmt::format(" {1}{0}{1} |", text, cell.is_alert && !text.empty() ? "**" : "");
}

struct MarkdownBlockRenderer {
  const Document& document;
  std::size_t max_block_bytes;

  std::string render_heading(std::string_view title) const {
    return title.empty() ? ""
                         : fmt::format("{:#>{}} {}\n\n", "", document.heading_level + 1, format_markdown_text(title));
  }

  std::string render_omitted_count(std::size_t count) const {
    return count == 0 ? "" : fmt::format("\n... and {} more, which `{}` lists.\n", count, document.unabridged_command);
  }

  std::string operator()(const Paragraph& paragraph) const {
    std::string text;
    for (const std::string& sentence : paragraph.sentences) text += format_markdown_message(sentence) + '\n';
    return text;
  }

  std::string operator()(const TableBlock& table) const {
    const std::vector<std::size_t> columns = table.get_visible_columns();
    std::string text = render_heading(table.title) + '|';
    for (const std::size_t i : columns) text += fmt::format(" {} |", table.columns[i].heading);
    text += "\n|";
    for (const std::size_t i : columns) text += table.columns[i].align == Align::Right ? " ---: |" : " --- |";
    std::size_t row_count = 0;
    for (; row_count < table.rows.size(); ++row_count) {
      std::string row = "\n|";
      for (const std::size_t i : columns) row += render_markdown_cell(table.rows[row_count][i]);
      if (text.size() + row.size() > max_block_bytes) break;
      text += row;
    }
    return text + '\n' + render_omitted_count(table.rows.size() - row_count);
  }

  std::string operator()(const ChangeList& list) const {
    const std::string reminder =
        list.reminder.empty() ? "" : fmt::format("\n> {}\n", format_markdown_text(list.reminder));
    if (list.table) return (*this)(*list.table) + reminder;
    std::string text = render_heading(list.title);
    std::size_t omitted_count = list.lines.size();
    for (const DiffLine& line : list.lines) {
      const std::string item = fmt::format("- {}\n", render_markdown_line(line.text));
      if (text.size() + item.size() > max_block_bytes) continue;
      text += item;
      --omitted_count;
      for (const RichText& detail : line.details) {
        const std::string nested = render_markdown_line(detail);
        if (text.size() + nested.size() > max_block_bytes) {
          text += fmt::format("  - ... and more, which `{}` lists\n", document.unabridged_command);
          break;
        }
        text += fmt::format("  - {}\n", nested);
      }
    }
    return text + render_omitted_count(omitted_count) + reminder;
  }
};

}  // namespace

std::string format_markdown_text(std::string_view text) {
  const std::string line = escape_unprintable(text);
  std::string prose;
  for (const std::string_view word : split_text(line, ' ')) {
    if (word.empty()) continue;
    const bool first = prose.empty();
    if (!first) prose += ' ';
    const std::size_t linked = is_autolinked(word) ? word.find_last_not_of(",.;") + 1 : 0;
    prose +=
        format_markdown_code(word.substr(0, linked)) + escape_markdown_word(word.substr(linked), first && linked == 0);
  }
  return prose;
}

std::string format_markdown_code(std::string_view text) {
  if (text.empty()) return {};
  const std::string line = escape_unprintable(text);
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char c : line) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const bool padded = longest > 0 || (line.front() == ' ' && line.back() == ' ' && !trim_whitespace(line).empty());
  return fmt::format("{0}{1}{2}{1}{0}", std::string(longest + 1, '`'), padded ? " " : "", line);
}

std::string format_markdown_message(std::string_view text) {
  const std::vector<std::string_view> parts = split_text(text, '`');
  // A name that contains a backtick makes the pairing ambiguous.
  if (parts.size() % 2 == 0) return format_markdown_text(text);
  std::string message;
  const auto append_piece = [&message](const std::string& piece) {
    if (message.ends_with('`') && piece.starts_with('`')) message += ' ';
    message += piece;
  };
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool is_prose = i % 2 == 0;
    if (is_prose && parts[i].starts_with(' ') && !message.empty()) message += ' ';
    append_piece(is_prose ? format_markdown_text(parts[i]) : format_markdown_code(parts[i]));
    if (is_prose && parts[i].ends_with(' ') && !trim_whitespace(parts[i]).empty()) message += ' ';
  }
  return message;
}

std::string render_markdown(const Document& document) {
  // GitHub refuses a comment of more than 65,536 characters. The blocks share this much, and the rest is for reminders.
  constexpr std::size_t max_comment_bytes = 60'000;
  const std::size_t share = max_comment_bytes / std::max<std::size_t>(document.blocks.size(), 1);
  const MarkdownBlockRenderer renderer{document, document.unabridged_command.empty() ? SIZE_MAX : share};
  std::string text;
  if (!document.title.empty())
    text = fmt::format("{:#>{}} {}\n", "", document.heading_level, format_markdown_text(document.title));
  for (const Block& block : document.blocks) text += (text.empty() ? "" : "\n") + std::visit(renderer, block);
  return text;
}

}  // namespace fleetc
