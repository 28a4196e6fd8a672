#include "grammar/formatter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "grammar/parser.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string_view detect_line_ending(std::string_view text) {
  return text.substr(0, text.find('\n')).ends_with('\r') ? "\r\n" : "\n";
}

class FleetPrinter {
 public:
  FleetPrinter(const SyntaxTree& tree, const SourceFile& source)
      : tree_(tree), line_end_(detect_line_ending(source.get_text())), comment_(tree.comments.begin()) {
    if (source.get_bytes().starts_with(byte_order_mark)) text_ = byte_order_mark;
  }

  std::string print_file() && {
    print_lines(tree_.get_root());
    if (line_ != Line::None) write_code(line_end_);
    return std::move(text_);
  }

 private:
  // What the last line of the output ends with.
  enum class Line : std::uint8_t { None, Code, Comment };

  void print_node(Syntax node) {
    switch (node.get_kind()) {
      case SyntaxKind::Import: return print_joined("import ", node, "");
      case SyntaxKind::Let: return print_joined("let ", node, " = ");
      case SyntaxKind::Parameter:
      case SyntaxKind::Field: return print_joined("", node, node.is_append() ? " += " : " = ");
      case SyntaxKind::Use: return print_joined("use ", node, " ");
      case SyntaxKind::Module: return print_parts(node, {"module ", "", " "});
      case SyntaxKind::If: return print_branches(node);
      case SyntaxKind::Names: return print_joined("", node, ", ");
      case SyntaxKind::Declaration: return print_joined("", node, " ");
      case SyntaxKind::Loop: return print_parts(node, {"for ", " in ", " "});
      case SyntaxKind::Body: return print_brackets(node, " ", " ");
      case SyntaxKind::Fields: return print_brackets(node, " ", ", ");
      case SyntaxKind::Parameters:
      case SyntaxKind::List: return print_brackets(node, "", ", ");
      default: return write_code(node.get_source());
    }
  }

  void print_joined(std::string_view before, Syntax parent, std::string_view separator) {
    for (const Syntax child : parent) {
      write_code(std::exchange(before, separator));
      print_node(child);
    }
  }

  void print_parts(Syntax statement, std::initializer_list<std::string_view> prefixes) {
    auto part = statement.begin();
    for (const std::string_view before : prefixes) {
      write_code(before);
      print_node(*part);
      ++part;
    }
  }

  void print_branches(Syntax statement) {
    for (auto part = statement.begin(); part != statement.end(); ++part) {
      if (part != statement.begin()) {
        at_block_start_ = false;
        print_comments((*part).get_span().begin);
        if (line_ == Line::Comment) {
          start_line(false);
        } else {
          write_code(" ");
        }
        write_code("else ");
      }
      if ((*part).get_kind() != SyntaxKind::Body) {
        write_code("if ");
        print_node(*part);
        write_code(" ");
        ++part;
      }
      print_node(*part);
    }
  }

  void print_brackets(Syntax block, std::string_view padding, std::string_view separator) {
    const std::string_view raw = block.get_source();
    const bool empty = block.begin() == block.end();
    write_code(raw.substr(0, 1));
    if (has_comment_before(block.get_span().end) || (!empty && raw.contains('\n'))) {
      ++depth_;
      print_lines(block);
      --depth_;
      start_line(false);
    } else if (!empty) {
      print_joined(padding, block, separator);
      write_code(padding);
    }
    write_code(raw.substr(raw.size() - 1));
  }

  void print_lines(Syntax block) {
    at_block_start_ = true;
    for (const Syntax element : block) {
      print_comments(element.get_span().begin);
      start_line(count_newlines_before(element.get_span().begin) > 1);
      // A value is moved onto the line of its `=`, so a comment between the two goes above the field.
      const bool assigns = element.get_kind() == SyntaxKind::Field || element.get_kind() == SyntaxKind::Let ||
                           (element.get_kind() == SyntaxKind::Parameter && element.get_child(1));
      while (assigns && has_comment_before(element.get_child(1)->get_span().begin)) {
        write_comment();
        start_line(false);
      }
      print_node(element);
    }
    print_comments(block.get_span().end);
  }

  void print_comments(std::uint32_t end) {
    while (has_comment_before(end)) {
      const std::size_t line_ends = count_newlines_before(comment_->begin);
      if (line_ends == 0 && line_ == Line::Code) {
        write_code("  ");
      } else {
        start_line(line_ends > 1);
      }
      write_comment();
    }
  }

  void write_comment() {
    write_code(trim_whitespace(tree_.source.substr(comment_->begin, comment_->end - comment_->begin)));
    line_ = Line::Comment;
    ++comment_;
  }

  void start_line(bool after_blank_line) {
    if (line_ != Line::None) write_code(line_end_);
    if (after_blank_line && !at_block_start_) write_code(line_end_);
    text_.append(2 * depth_, ' ');
    at_block_start_ = false;
  }

  void write_code(std::string_view text) {
    if (text_.size() + text.size() > limits::file_bytes) {
      throw LimitExceeded({}, fmt::format("the formatted file would be larger than {} MiB", limits::file_bytes >> 20U));
    }
    text_ += text;
    line_ = Line::Code;
  }

  bool has_comment_before(std::uint32_t offset) const {
    return comment_ != tree_.comments.end() && comment_->begin < offset;
  }

  // Counts the newlines between `offset` and the preceding token or comment.
  std::size_t count_newlines_before(std::uint32_t offset) const {
    std::string_view whitespace = tree_.source.substr(0, offset);
    whitespace.remove_prefix(whitespace.find_last_not_of(" \t\r\n") + 1);
    return static_cast<std::size_t>(std::ranges::count(whitespace, '\n'));
  }

  const SyntaxTree& tree_;
  std::string_view line_end_;
  std::vector<Span>::const_iterator comment_;
  std::string text_;
  std::size_t depth_ = 0;
  Line line_ = Line::None;
  bool at_block_start_ = true;
};

}  // namespace

std::optional<std::string> format_file(Context& context, FileId file) {
  std::optional<std::string> formatted;
  context.run_within_limits(Span::from_offsets(file, 0, 0), [&] {
    const SyntaxTree tree = parse_file(context.sources, file, context.diagnostics, context.budget);
    if (!tree.has_errors) formatted = FleetPrinter(tree, context.sources[file]).print_file();
  });
  return formatted;
}

std::optional<std::string> format_text(std::string text) {
  Context context;
  return format_file(context, context.sources.add_file("", std::move(text)));
}

}  // namespace fleetc
