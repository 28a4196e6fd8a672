#include "grammar/parser.h"

#include <fmt/format.h>

#include <tao/pegtl/contrib/analyze.hpp>

#include "fleetc/context.h"
#include "grammar/fleet_rules.h"
#include "grammar/syntax_text.h"
#include "tests/support/catch.h"

// Error recovery always consumes at least one character wherever a loop depends on that.
template <class Name, fleetc::RecoveryPoint Where>
struct tao::pegtl::analyze_traits<Name, fleetc::rules::Skip<Where>> : analyze_any_traits<> {};

namespace fleetc {
namespace {

struct ParseResult : Context {
  explicit ParseResult(std::string text)
      : tree(parse_file(sources, sources.add_file("f", std::move(text)), diagnostics, budget)) {}

  // "line:column message" for each error.
  std::vector<std::string> format_errors() const {
    std::vector<std::string> lines;
    for (const Diagnostic& error : diagnostics) {
      const Position position = sources[error.span.file].position(error.span.begin);
      lines.push_back(fmt::format("{}:{} {}", position.line, position.column, error.message));
    }
    return lines;
  }

  SyntaxTree tree;
};

std::string format_tree(Syntax syntax) {
  if (syntax.is_text()) return std::string(syntax.get_source());
  std::string text;
  for (const Syntax child : syntax) text += (text.empty() ? "" : " ") + format_tree(child);
  return fmt::format("({}){}", text, syntax.has_error() && syntax.get_kind() == SyntaxKind::Declaration ? "!" : "");
}

TEST_CASE("every statement form parses to its documented shape") {
  const ParseResult parsed(
      "import a/*.fleet # why\nlet x = [1, [2]\n3,]\nfor a, b in ${x} { pool p-${a} { k = \"v\", d = { e = f } } }\n"
      "node r[1-2]n[01, 04]\nsite a site b");
  CHECK(parsed.format_errors().empty());
  CHECK(format_tree(parsed.tree.get_root()) ==
        "((a/*.fleet) (x (1 (2) 3)) ((a b) ${x} ((pool p-${a} ((k \"v\") (d ((e f))))))) (node r[1-2]n[01, 04]) "
        "(site a) (site b))");
  REQUIRE(parsed.tree.comments.size() == 1);
  CHECK(parsed.sources.get_text(parsed.tree.comments[0]) == "# why");
}

TEST_CASE("a BOM, CRLF and tabs change nothing") {
  const ParseResult irregular("\xEF\xBB\xBFpool a {\r\n\tos = linux # c\r\n\r\n}\r\n");
  CHECK(irregular.format_errors().empty());
  CHECK(format_tree(irregular.tree.get_root()) == format_tree(ParseResult("pool a { os = linux }").tree.get_root()));
}

TEST_CASE("one mistake gives one error and does not affect the next declaration") {
  using Row = std::pair<std::string, std::string>;
  const auto [text, error] = GENERATE(
      Row{"pool a { os linux }", "1:13 expected `=`, found `linux`"},
      Row{"pool a { os: linux }", "1:12 expected `=`, found `:`"},
      Row{"pool a { os = }", "1:15 expected a value, found `}`"},
      Row{"pool a {\n  os =\n  max = 1\n}", "2:7 expected a value after `=`"},
      Row{"pool a {\n  os = linux\n", "1:8 this `{` is never closed"},
      Row{"pool a { labels = [x, y }", "1:19 this `[` is never closed"},
      Row{"pool a {\n  labels = [x, y\n  max = 1\n}", "2:12 this `[` is never closed"},
      Row{"pool a { labels = [x y] }", "1:22 expected `,` or the end of the line, found `y`"},
      Row{"pool a { labels = [x,, y] }", "1:22 expected a value, found `,`"},
      Row{"pool a { description = \"x }", "1:24 the string is not closed"},
      Row{"pool a { description = \"\\n\" }", "1:25 unknown escape in a string"},
      Row{"pool a { description = \"é${{ x }}\" }", "1:26 `${` must be followed by an expression and `}`"},
      Row{"pool a { description = 'x' }", "1:24 single quotes do not make a string"},
      Row{"pool a { os = linux# c\n}", "1:20 `#` directly follows a word"},
      Row{"pool a { nodes = n[a-c] }", "1:19 a range group contains only digits, `-` and `,`, and ends with `]`"},
      Row{"pool a { memory = 512 GiB }", "1:19 a size has no space before its unit: write `512GiB`"},
      Row{"pool a {\u00a0os = linux }", "1:9 character U+00A0 is not allowed outside a string"},
      Row{"pool a\n{ os = linux }", "2:1 `{` must be on the line of the declaration's name"},
      Row{"pool a\n  os = linux\n  max = 1\n}", "2:3 a field is outside any braces"},
      Row{"pool { os = linux }", "1:6 expected a name, found `{`"},
      Row{"pool my pool {\n  os = linux\n}", "1:9 expected the end of the line, found `pool`"},
      Row{"pool a { os = linux }}", "1:22 expected a declaration, found `}`"},
      Row{"for x [1] {\n  pool a\n}", "1:7 expected `in`, found `[`"},
      Row{"for x in [1] { import y }", "1:16 `import` is not allowed inside a block"},
      Row{"// hello there", "1:1 this does not start a comment"},
      Row{"pool a {\n  // os = linux\n}", "2:3 this does not start a comment"},
      Row{"let x 1", "1:7 expected `=`, found `1`"}, Row{"import", "1:7 expected a path after `import`"});
  CAPTURE(text);
  const ParseResult parsed(text + "\nsite z { cloud = aws }\n");
  CHECK(parsed.format_errors() == std::vector{error});
  CHECK(format_tree(parsed.tree.get_root()).ends_with("(site z ((cloud aws))))"));
}

TEST_CASE("unclosed nesting is reported once, and deep nesting is refused") {
  CHECK(ParseResult("let x = " + std::string(60, '[')).format_errors().size() == 1);
  CHECK(ParseResult("let x = " + std::string(64, '[') + std::string(64, ']')).format_errors().empty());
  CHECK_THROWS_AS(ParseResult("let x = " + std::string(100'000, '[')), LimitExceeded);
}

TEST_CASE("text that is not UTF-8 is refused with its cause") {
  CHECK(ParseResult("pool a\n# caf\xE9").format_errors() ==
        std::vector<std::string>{"2:6 byte 0xE9 is not UTF-8 text"});
  CHECK(ParseResult(std::string("\xFF\xFEp\0", 4)).format_errors() ==
        std::vector<std::string>{"1:1 the file is UTF-16, not UTF-8"});
}

TEST_CASE("a merge conflict is one error") {
  CHECK(ParseResult("<<<<<<< HEAD\npool a\n=======\npool a\n>>>>>>> other\n").format_errors() ==
        std::vector<std::string>{"1:1 the file contains git conflict markers"});
}

TEST_CASE("written text round-trips through the parser") {
  const std::string text = GENERATE("a", "", "a b", "a=b", "b[1]", "${x}", "$", "\\$", "\"", "é", "#", "\t", "a\\");
  const ParseResult parsed("let x = " + write_text(text));
  REQUIRE(parsed.format_errors().empty());
  std::string parsed_text;
  for (const TextSegment& piece : split_segments(*parsed.tree.get_root().get_child(0)->get_child(1))) {
    CHECK_FALSE(piece.is_reference);
    parsed_text += piece.text;
  }
  CHECK(parsed_text == text);
}

TEST_CASE("the grammar has no left recursion and no empty loop") { CHECK(tao::pegtl::analyze<rules::File>() == 0); }

}  // namespace
}  // namespace fleetc
