#include "support/yaml.h"

#include <fmt/format.h>

#include "fleetc/context.h"
#include "tests/support/catch.h"

namespace fleetc {
namespace {

struct YamlSample : Context {
  explicit YamlSample(std::string text, const YamlOptions& options = {})
      : file(sources.add_file("/a.yaml", std::move(text))),
        document(read_yaml(sources[file], file, options, diagnostics, budget)) {}

  const YamlNode& operator[](std::string_view key) const {
    REQUIRE(document);
    REQUIRE(document->get_root().find(key) != nullptr);
    return *document->get_root().find(key);
  }
  std::string get_source_text(const YamlNode& node) const { return std::string(sources.get_text(node.get_use_span())); }
  // "line:column code: message"
  std::string format_error() const {
    REQUIRE(!document);
    REQUIRE(diagnostics.size() == 1);
    const Diagnostic& diagnostic = *diagnostics.begin();
    const Position position = sources[file].position(diagnostic.span.begin);
    return fmt::format("{}:{} {}: {}", position.line, position.column, info(diagnostic.code).name, diagnostic.message);
  }

  FileId file;
  std::optional<YamlDocument> document;
};

TEST_CASE("YAML nodes have exact spans") {
  for (const std::string_view value :
       {"plain", "two\r\n  lines", "'it''s'", R"("a\"b")", "|\r\n  x\r\n  # y", "[a, [b], {c: }, ]", "{a: [], b}",
        "[a: b, # ]\r\n  c]", "~", "null", "[]", "''", ">-"}) {
    for (const std::string_view properties : {"", "&x ", "!t &x "}) {
      const YamlSample sample(fmt::format("\xEF\xBB\xBF# é\r\nk: {}{} \r\n# c\r\nnull: 1", properties, value));
      CHECK(sample.get_source_text(sample["k"]) == value);
      CHECK(sample["null"].get_text() == "1");
    }
  }
  const YamlSample sample("a:\n  b:\n  - x\n  -\n  # c\nc:\nnull: 1\n");
  CHECK(sample.get_source_text(sample["a"]) == "b:\n  - x\n  -");
  CHECK(sample["c"].is_null());
  CHECK(sample["c"].get_span() == Span::from_offsets(sample.file, 26, 26));
}

TEST_CASE("YAML scalars keep their text and quoting") {
  const YamlSample sample("a: 2_063_837\nb: '8'\nc: 010\nd: !!str 8\ne: 8.0\nf: \"\\_\"\ng: 'null'\nh: !!null ''");
  CHECK(sample["h"].is_null());
  CHECK(sample["a"].to_integer() == 2063837);
  CHECK(sample["c"].to_integer() == 8);
  CHECK(sample["c"].get_text() == "010");
  for (const char* key : {"b", "d", "e"}) CHECK(!sample[key].to_integer());
  CHECK(sample["f"].get_text() == "\xC2\xA0");
  CHECK(sample["g"].is_scalar());
}

TEST_CASE("YAML aliases and merge keys") {
  const std::string text = "a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {<<: [*a, *b], x: 5}\nd: *a";
  const YamlSample sample(text);
  std::string merged;
  for (const YamlEntry& entry : sample["c"].get_entries())
    merged.append(entry.key.get_text()).append(entry.value.get_text());
  CHECK(merged == "y2z4x5");
  CHECK(sample["d"].is_alias());
  CHECK(sample.get_source_text(sample["d"]) == "*a");
  CHECK(sample["d"].get_span() == sample["a"].get_span());
  CHECK(YamlSample(text, {.merge_keys = false})["c"].find("<<") != nullptr);
}

TEST_CASE("valid YAML in unusual forms is read") {
  const YamlSample sample("a:\n- &x |\n  b: c\n- !!str |\n  d\ne: [é?, f ? g]\nh: *x\n? i\n: 𝄞 j\n");
  CHECK(sample["h"].get_text() == "b: c\n");
  CHECK(sample["a"].get_items()[1].get_text() == "d\n");
  CHECK(sample["e"].get_items()[0].get_text() == "é?");
  CHECK(sample.get_source_text(sample["e"].get_items()[1]) == "f ? g");
  CHECK(sample.get_source_text(sample["i"]) == "𝄞 j");
}

TEST_CASE("each YAML document has its own root and anchors") {
  const YamlOptions all{.later_documents = LaterDocuments::Read};
  const YamlSample sample("---\na: 1\n---\n# nothing\n---\n- b\n", all);
  REQUIRE(sample.document->get_roots().size() == 3);
  CHECK(sample.document->get_roots()[1].is_null());
  CHECK(sample.get_source_text(sample.document->get_roots()[2]) == "- b");
  CHECK(YamlSample("&a 1\n---\n*a", all).format_error() == "3:1 syntax: no anchor above has this name");
  CHECK(YamlSample("a: 1\n---\n")["a"].get_text() == "1");
}

TEST_CASE("YAML comments are distinguished from text") {
  const YamlSample sample("# one\r\na: 'x # no' # two\r\nb: | # three\r\n  # no\r\nc: d#no\r\n  #four");
  std::string found;
  for (const YamlComment& comment : sample.document->scan_comments()) {
    found += fmt::format("{} ", comment.text);
  }
  CHECK(found == "one two three four ");
}

TEST_CASE("offsets in a YAML scalar map back to the source") {
  for (const std::string_view value :
       {"a\n  gpu b", "'''a'' gpu'", R"("\u00e9\n\"\x20 gpu")", ">- # c\n  a\n\n  gpu"}) {
    const YamlSample sample(fmt::format("k: {}\n", value));
    const std::size_t offset = sample["k"].get_text().find("gpu");
    CHECK(sample.sources.get_text(sample.document->locate_substring(sample["k"], offset, offset + 3)) == "gpu");
  }
}

TEST_CASE("invalid YAML is rejected at the location of the error") {
  const auto get_parse_error = [](std::string text) { return YamlSample(std::move(text)).format_error(); };
  CHECK(get_parse_error(",") == "1:1 syntax: invalid YAML: did not find expected node content");
  CHECK(get_parse_error("[a]\n,") == "2:1 syntax: this text is after the end of the YAML document");
  CHECK(get_parse_error("a: \"x\nb: 1\n") == "1:4 syntax: this quote is never closed");
  CHECK(get_parse_error("a: \"x\nb: \"y\"\nc: 1\n") == "1:4 syntax: this quote is not closed on its line");
  CHECK(get_parse_error("a: \xFF") == "1:4 syntax: byte 0xFF is not UTF-8 text");
  CHECK(get_parse_error("a: 1\x04") == "1:5 syntax: YAML does not allow the control character 0x04");
  CHECK(get_parse_error("a: 1\rb: 2") == "1:5 syntax: this line ends in a lone CR");
  CHECK(get_parse_error("a: !b<c") == "1:6 syntax: invalid YAML: did not find expected whitespace or line break");
  CHECK(get_parse_error("a: 1\nb") == "2:1 syntax: expected `:` after this key");
  CHECK(get_parse_error("a:\n\t- b") == "2:1 syntax: this line is indented with a tab");
  CHECK(get_parse_error("a: 1\n'a': 2") == "2:1 duplicate: the key `a` occurs twice in one mapping");
  CHECK(get_parse_error("&a [*a]") == "1:5 syntax: this alias is inside the value that it refers to");
  CHECK(get_parse_error("a: 1\n---\nb: 2") == "3:1 syntax: a second YAML document starts here");
  CHECK(get_parse_error("a:\n<<<<<<< HEAD\n- b\n") == "2:1 syntax: the file contains git conflict markers");
}

TEST_CASE("YAML options relax the reader") {
  CHECK(YamlSample("a: 1\n---\n[", {.later_documents = LaterDocuments::Ignore})["a"].get_text() == "1");
  const YamlSample repeated("a: 1\na: 2\na: 3", {.code = Code::ConfigInvalid, .last_key_wins = true});
  CHECK(repeated["a"].get_text() == "3");
  CHECK(repeated.diagnostics.count_severity(Severity::Warning) == 2);
}

TEST_CASE("YAML that exceeds a limit is rejected") {
  CHECK(YamlSample(std::string(600, '[') + std::string(600, ']')).format_error() ==
        "1:65 limit: YAML lists and mappings go more than 64 deep");
  CHECK(YamlSample(std::string(4'000'000, '[')).format_error() ==
        "1:65 limit: YAML lists and mappings go more than 64 deep");
  std::string alias_bomb = "a0: &a0 [x]\n";
  for (int level = 1; level < 30; ++level)
    alias_bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
  CHECK(YamlSample(alias_bomb).format_error().find("limit: the input takes more") != std::string::npos);
}

}  // namespace
}  // namespace fleetc
