#include "compiler/plugin/fleet_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fleetc {
namespace {

constexpr std::size_t max_fleet_line_width = 120;

std::string format_inline(const FieldSource& field) {
  if (field.items.size() == 1 && !field.always_list) return fmt::format("{} = {}", field.name, field.items.front());
  return fmt::format("{} = [{}]", field.name, fmt::join(field.items, ", "));
}

}  // namespace

void FleetText::add_line(std::string_view line) {
  if (paragraph_ended_ && !text_.empty()) text_ += '\n';
  paragraph_ended_ = false;
  text_.append(line).append("\n");
}

void FleetText::add_comments(std::span<const std::string_view> lines) {
  if (!lines.empty()) end_paragraph();
  for (const std::string_view line : lines) add_line(line);
}

void FleetText::add_declaration(std::string_view head, std::span<const FieldSource> fields,
                                std::span<const std::string_view> comments) {
  add_comments(comments);
  std::vector<std::string> parts;
  for (const FieldSource& field : fields) parts.push_back(format_inline(field));
  const std::string line =
      fields.empty() ? std::string(head) : fmt::format("{} {{ {} }}", head, fmt::join(parts, ", "));
  // Wrapping a declaration with a single value would hardly shorten the line.
  const bool is_single_value = fields.empty() || (fields.size() == 1 && fields.front().items.size() == 1);
  if (line.size() <= max_fleet_line_width || is_single_value) return add_line(line);

  if (comments.empty()) end_paragraph();
  add_line(fmt::format("{} {{", head));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (parts[i].size() + 2 <= max_fleet_line_width || fields[i].items.size() < 2) {
      add_line("  " + parts[i]);
    } else {
      add_line(fmt::format("  {} = [\n    {}\n  ]", fields[i].name, fmt::join(fields[i].items, "\n    ")));
    }
  }
  add_line("}");
  end_paragraph();
}

}  // namespace fleetc
