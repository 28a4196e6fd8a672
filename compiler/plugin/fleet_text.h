// Formats declarations: short ones on one line, and long ones as a block between blank lines.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fleetc {

// A field's name, and its value as source: the items of a list, or one item that needs no brackets.
struct FieldSource {
  std::string_view name;
  std::vector<std::string> items;
  bool always_list = false;
};

class FleetText {
 public:
  // `head` is source, such as `pool a`. `comments` are whole lines; they open a new paragraph.
  void add_declaration(std::string_view head, std::span<const FieldSource> fields,
                       std::span<const std::string_view> comments = {});
  void add_comments(std::span<const std::string_view> lines);
  // Inserts a blank line before any following text.
  void end_paragraph() { paragraph_ended_ = true; }

  const std::string& get_text() const { return text_; }

 private:
  void add_line(std::string_view line);

  std::string text_;
  bool paragraph_ended_ = false;
};

}  // namespace fleetc
