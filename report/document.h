// The content of a report, independent of the output format. All text is raw; the renderers escape it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace fleetc {

enum class Style : std::uint8_t { Bold, Dim, Red, Yellow, Green, Blue, Cyan };

// Wraps text in a terminal's color codes if `use_color` is true.
struct Painter {
  bool use_color = false;

  std::string operator()(Style style, std::string_view text) const;
};

enum class TextRole : std::uint8_t {
  Literal,  // A string literal of this program, without markup characters.
  Prose,
  Name,
  Message,  // Prose in which each pair of backticks marks a name.
  Arrow,    // Separates an old value from a new one.
};

struct TextRun {
  std::string text;
  TextRole role = TextRole::Prose;

  auto operator<=>(const TextRun&) const = default;
};

// One line. No run is empty.
struct RichText {
  RichText() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  RichText(const char* literal) : RichText(literal, TextRole::Literal) {}
  RichText(std::string text, TextRole role = TextRole::Prose) {
    if (!text.empty()) runs.push_back({std::move(text), role});
  }
  // NOLINTEND(google-explicit-constructor)

  bool empty() const { return runs.empty(); }
  auto operator<=>(const RichText&) const = default;
  friend RichText operator+(RichText left, const RichText& right) {
    left.runs.append_range(right.runs);
    return left;
  }

  std::vector<TextRun> runs;
};

inline RichText make_name(std::string text) { return {std::move(text), TextRole::Name}; }
inline RichText make_message(std::string text) { return {std::move(text), TextRole::Message}; }

// Replaces each `{}` in the literal `pattern` with the next of `arguments`.
RichText substitute_text(std::string_view pattern, std::span<const RichText> arguments);
template <class... Arguments>
RichText compose_text(const char* pattern, const Arguments&... arguments) {
  return substitute_text(pattern, std::array{RichText(arguments)...});
}
RichText join_text(std::span<const RichText> items, const char* separator);
// "4 -> 2".
RichText format_transition(const RichText& before, const RichText& after);

struct Paragraph {
  std::vector<std::string> sentences;  // Each is a `TextRole::Message` on its own line.
};

enum class Align : std::uint8_t { Left, Right };

struct TableColumn {
  std::string_view heading;
  Align align = Align::Left;
  bool is_required = false;  // Other columns are omitted if all their cells are empty.
};

struct Cell {
  RichText text;
  std::optional<Style> style = {};
  bool is_alert = false;  // Emphasized even where there is no color.
};

struct TableBlock {
  std::string title;
  std::vector<TableColumn> columns;
  std::vector<std::vector<Cell>> rows = {};

  std::vector<std::size_t> get_visible_columns() const;
};

struct DiffLine {
  enum class Sign : std::uint8_t { Gain, Loss, Other, Introduced, Fixed };

  Sign sign = Sign::Other;
  RichText text;
  std::vector<RichText> details = {};
};

struct ChangeList {
  std::string_view title;
  std::vector<DiffLine> lines;
  std::string reminder = {};
  std::optional<TableBlock> table = {};  // The same changes, for formats that can wrap long cells.
};

using Block = std::variant<Paragraph, TableBlock, ChangeList>;

struct Document {
  std::string_view title = {};  // A terminal omits it.
  std::size_t heading_level = 1;
  std::string_view empty_text = {};  // What a terminal shows if there is no block.
  // If set, Markdown is truncated to fit a GitHub comment, and refers to this command for the rest.
  std::string_view unabridged_command = {};
  std::vector<Block> blocks = {};

  // Ignores a block without sentences, rows or lines.
  void add_block(Block block);
};

std::string render_text(const Document& document, const Painter& paint);
std::string render_markdown(const Document& document);

}  // namespace fleetc
