// Renders a `Document` for a terminal or a CI log.
#include <fmt/color.h>

#include <algorithm>

#include "report/document.h"
#include "support/text.h"

namespace fleetc {
namespace {

fmt::text_style get_text_style(Style style) {
  switch (style) {
    case Style::Dim: return fmt::emphasis::faint;
    case Style::Red: return fmt::emphasis::bold | fg(fmt::terminal_color::red);
    case Style::Yellow: return fmt::emphasis::bold | fg(fmt::terminal_color::yellow);
    case Style::Green: return fmt::emphasis::bold | fg(fmt::terminal_color::green);
    case Style::Blue: return fmt::emphasis::bold | fg(fmt::terminal_color::bright_blue);
    case Style::Cyan: return fmt::emphasis::bold | fg(fmt::terminal_color::cyan);
    case Style::Bold: break;
  }
  return fmt::emphasis::bold;
}

std::string render_line(const RichText& line, const Painter& paint = {}) {
  std::string text;
  for (const TextRun& run : line.runs) {
    std::string escaped = escape_unprintable(run.text);
    if (run.role == TextRole::Name && paint.use_color) escaped = paint(Style::Bold, escaped);
    if (line.runs.size() == 1) return escaped;
    text += escaped;
  }
  return text;
}

// A CI runner would execute a line that starts with `::`.
bool is_log_command(std::string_view line) { return trim_whitespace(line).starts_with("::"); }

std::string render_block(const Paragraph& paragraph, const Painter& /*paint*/) {
  std::string text;
  for (const std::string& line : paragraph.sentences)
    text += (is_log_command(line) ? "\\ " : "") + escape_unprintable(line) + '\n';
  return text;
}

std::string render_block(const TableBlock& table, const Painter& paint) {
  // A longer cell overflows its column instead of widening it in every row.
  constexpr std::size_t widest_aligned = 64;
  const std::vector<std::size_t> columns = table.get_visible_columns();
  std::vector<Cell> headings;
  headings.reserve(table.columns.size());
  for (const TableColumn& column : table.columns) headings.push_back({std::string(column.heading), Style::Dim});
  std::vector<std::size_t> widths(table.columns.size());
  struct RenderedCell {
    std::string text;
    std::size_t width;
  };
  std::vector<RenderedCell> cells;  // The visible cells, row by row.
  cells.reserve((table.rows.size() + 1) * columns.size());
  const auto measure_row = [&](const std::vector<Cell>& row) {
    for (const std::size_t i : columns) {
      std::string cell = render_line(row[i].text);
      const std::size_t width = get_display_width(cell);
      if (width <= widest_aligned) widths[i] = std::max(widths[i], width);
      cells.push_back({std::move(cell), width});
    }
  };
  measure_row(headings);
  std::ranges::for_each(table.rows, measure_row);

  std::string text = table.title.empty() ? "" : paint(Style::Bold, escape_unprintable(table.title)) + '\n';
  auto cell = cells.begin();
  const auto append_row = [&](const std::vector<Cell>& row) {
    const auto row_end = cell + std::ssize(columns);
    const auto first =
        std::ranges::find_if(cell, row_end, [](const auto& c) { return !trim_whitespace(c.text).empty(); });
    text += first != row_end && is_log_command(first->text) ? "\\ " : table.title.empty() ? "" : "  ";
    for (const std::size_t i : columns) {
      const std::size_t padding = widths[i] - std::min(widths[i], cell->width);
      const bool to_right = table.columns[i].align == Align::Right;
      text.append(to_right ? padding : 0, ' ') += row[i].style ? paint(*row[i].style, cell->text) : cell->text;
      text.append((to_right ? 0 : padding) + 2, ' ');
      ++cell;
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  };
  append_row(headings);
  std::ranges::for_each(table.rows, append_row);
  return text;
}

std::string paint_sign(DiffLine::Sign sign, const Painter& paint) {
  switch (sign) {
    case DiffLine::Sign::Gain: return paint(Style::Green, "+");
    case DiffLine::Sign::Loss: return paint(Style::Red, "-");
    case DiffLine::Sign::Introduced: return paint(Style::Red, "!");
    case DiffLine::Sign::Fixed: return paint(Style::Green, "-");
    case DiffLine::Sign::Other: break;
  }
  return paint(Style::Yellow, "~");
}

std::string render_block(const ChangeList& list, const Painter& paint) {
  std::string text = paint(Style::Cyan, escape_unprintable(list.title)) + '\n';
  for (const DiffLine& line : list.lines) {
    text += fmt::format("  {} {}\n", paint_sign(line.sign, paint), render_line(line.text, paint));
    for (const RichText& detail : line.details)
      text += fmt::format("    {} {}\n", is_log_command(render_line(detail)) ? '\\' : ' ', render_line(detail, paint));
  }
  if (!list.reminder.empty())
    text += fmt::format("  {} {}\n", paint(Style::Yellow, "note:"), escape_unprintable(list.reminder));
  return text;
}

}  // namespace

std::string Painter::operator()(Style style, std::string_view text) const {
  return use_color && !text.empty() ? fmt::format(get_text_style(style), "{}", text) : std::string(text);
}

std::string render_text(const Document& document, const Painter& paint) {
  if (document.blocks.empty()) return std::string(document.empty_text);
  std::string text;
  for (const Block& block : document.blocks) {
    if (!text.empty()) text += '\n';
    text += std::visit([&paint](const auto& content) { return render_block(content, paint); }, block);
  }
  return text;
}

}  // namespace fleetc
