#include "grammar/formatter.h"

#include <fmt/format.h>

#include "tests/support/catch.h"

namespace fleetc {
namespace {

void check_formats_as(const std::string& input, const std::string& expected) {
  CAPTURE(input);
  CHECK(format_text(input).value() == expected);
  CHECK(format_text(expected).value() == expected);
}

TEST_CASE("formatting puts one space between tokens and one statement on a line") {
  check_formats_as("", "");
  check_formats_as(" \n\t\n", "");
  check_formats_as("\timport\"a b.fleet\"", "import \"a b.fleet\"\n");
  check_formats_as("let   x=[ 1 ,[2,3,],{a=b} ]", "let x = [1, [2, 3], { a = b }]\n");
  check_formats_as("site a{}site b{ } external c external d", "site a {}\nsite b {}\nexternal c\nexternal d\n");
  check_formats_as("for a ,b in[[1,2]]{site s${a}{cloud=x,}}", "for a, b in [[1, 2]] { site s${a} { cloud = x } }\n");
}

TEST_CASE("formatting lays out conditions, modules and +=, and leaves expressions as they are written") {
  check_formats_as("if  ${a==1}{site a}\nelse if b{}else\n{site c}",
                   "if ${a==1} { site a } else if b {} else { site c }\n");
  check_formats_as("if a {} # one\n# two\nelse {}", "if a {}  # one\n# two\nelse {}\n");
  check_formats_as("module m ( a,b=1, ){use  n{a=1}}", "module m(a, b = 1) { use n { a = 1 } }\n");
  check_formats_as("module m(a, # one\nb) {}", "module m(\n  a  # one\n  b\n) {}\n");
  check_formats_as("amend a {x+=[1],y +=2,z={a+=1}}", "amend a { x += [1], y += 2, z = { a+ = 1 } }\n");
}

TEST_CASE("formatting leaves words and strings as they are written") {
  const std::string fleet = "pool \"p\" { nodes = n[1, 3-4], memory = 1_024mib, description = \"a  # \\\"b\\\" é\" }\n";
  check_formats_as(fleet, fleet);
}

TEST_CASE("a block on one line stays there, however long") {
  const std::string fleet = fmt::format("pool p {{ max = 1, description = \"{}\" }}\n", std::string(500, 'x'));
  check_formats_as(fleet, fleet);
}

TEST_CASE("a block on several lines gets one element per line") {
  check_formats_as("pool p { a = 1, b = 2,\nc = [x, y] }", "pool p {\n  a = 1\n  b = 2\n  c = [x, y]\n}\n");
  check_formats_as("pool p { a = [x,\ny,] }", "pool p {\n  a = [\n    x\n    y\n  ]\n}\n");
  check_formats_as("for x in [1]\n{\nsite a site b}", "for x in [1] {\n  site a\n  site b\n}\n");
  check_formats_as("let x =\n\n  [a]", "let x = [a]\n");
  check_formats_as("site s {\n\n}\nlet x = [\n]", "site s {}\nlet x = []\n");
}

TEST_CASE("one blank line is kept between elements, and none at the edge of a block") {
  check_formats_as("\n\nsite a\n\n\n \nsite b {\n\n  x = 1\n\n\n  y = 2\n\n}\n\n",
                   "site a\n\nsite b {\n  x = 1\n\n  y = 2\n}\n");
}

TEST_CASE("a comment stays with its element") {
  check_formats_as("  #head \t\n\n\n# about a\nsite a # a\n\n#end", "#head\n\n# about a\nsite a  # a\n\n#end\n");
  check_formats_as("pool p {# open\n\na = 1, b = 2, # b\n# last\n} # close",
                   "pool p {  # open\n  a = 1\n  b = 2  # b\n  # last\n}  # close\n");
  check_formats_as("let x = [a # one\n, # two\nb]", "let x = [\n  a  # one\n  # two\n  b\n]\n");
  check_formats_as("site s {\n# empty\n}", "site s {\n  # empty\n}\n");
  check_formats_as("site s\n\nlet x = # why\n# so\n1 # one", "site s\n\n# why\n# so\nlet x = 1  # one\n");
  check_formats_as("for x in [1] # why\n{ site s }", "for x in [1] {  # why\n  site s\n}\n");
}

TEST_CASE("formatting keeps a byte order mark and the line end of the first line") {
  check_formats_as("\xEF\xBB\xBF site a{ # c\r\nx=1\n}", "\xEF\xBB\xBFsite a {  # c\r\n  x = 1\r\n}\r\n");
  check_formats_as("site a\nsite b\r\n", "site a\nsite b\n");
}

TEST_CASE("text with a syntax error is not formatted") {
  const std::string broken = GENERATE("pool p {", "pool p { a = }", "let x = \"", "site \xFF", "let x = 512 GiB", "}");
  Context context;
  CHECK_FALSE(format_file(context, context.sources.add_file("f", broken)));
  CHECK(context.diagnostics.has_errors());
}

TEST_CASE("indentation cannot grow a file past the size that can be read back") {
  std::string fleet = "let x = " + std::string(limits::depth, '[');
  for (std::size_t size = 0; size < limits::file_bytes; size += 2 * limits::depth) fleet += "a\n";
  Context context;
  CHECK_FALSE(format_file(context, context.sources.add_file("f", fleet + std::string(limits::depth, ']'))));
  CHECK(context.diagnostics.begin()->message == "the formatted file would be larger than 64 MiB");
}

}  // namespace
}  // namespace fleetc
