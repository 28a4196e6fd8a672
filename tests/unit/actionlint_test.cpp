#include "tests/support/actionlint.h"

#include <regex>

#include "tests/support/catch.h"

namespace fleetc {
namespace {

std::string replace_pattern(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

// Expands `S` to the section's key and `M` to the header.
std::string expand_config(const std::string& text) {
  const std::string header = "# " + std::string(test_header);
  return replace_pattern(replace_pattern(text, "\\bS\\b", "self-hosted-runner"), "\\bM\\b", header.c_str());
}

void check_splice(const std::string& before, const std::string& after, const LabelList& labels = {{{"a", "one"}}}) {
  const std::string old_text = expand_config(before);
  const std::string new_text = expand_config(after);
  CAPTURE(old_text);
  CHECK(render_config_with_labels(old_text, labels).value_or("refused") == new_text);
  CHECK(render_config_with_labels(new_text, labels) == new_text);
  const std::string windows = "\xEF\xBB\xBF" + replace_pattern(new_text, "\n", "\r\n");
  CHECK(render_config_with_labels(windows, labels) == windows);
  if (old_text.find('\n') == std::string::npos) return;
  CHECK(render_config_with_labels("\xEF\xBB\xBF" + replace_pattern(old_text, "\n", "\r\n"), labels) == windows);
}

TEST_CASE("actionlint labels replace a block list") {
  check_splice("# top\nS:\n  # above\n  labels: # beside\n  # in\n  - x # x\n  - y # y\n  # after\nz: 1",
               "# top\nS:\n  # above\n  labels: # beside\n  M\n  - a # one\n  # after\nz: 1");
  check_splice("S:\n    labels:\n        - x", "S:\n    labels:\n        M\n        - a # one\n");
  check_splice("S:\n  labels: &l\n    - &x x\n    -\n", "S:\n  labels: &l\n    M\n    - a # one\n");
}

TEST_CASE("actionlint labels keep the order, quotes and spacing of the list") {
  const LabelList labels{{{"a", "one"}, {"b", "two"}, {"c", ""}}};
  check_splice("S:\n  labels:\n    - 'c'\n\n    - 'a'   # old\n",
               "S:\n  labels:\n    M\n    - 'c'\n\n    - 'a'   # one\n    - 'b'   # two\n", labels);
  check_splice("S:\n  labels: [\"c\", \"x\", \"a\"]\n", "S:\n  M\n  labels: [\"c\", \"a\", \"b\"]\n",
               {{{"a", ""}, {"b", ""}, {"c", ""}}});
  check_splice("S:\n  labels: [\n    x, # x\n  ]\n", "S:\n  M\n  labels: [\n    a, # one\n  ]\n");
}

TEST_CASE("actionlint labels replace an empty value or an alias") {
  for (const std::string value : {"", " ~", " null", " []", " *l"}) {
    check_splice("l: &l [x]\nS:\n  labels:" + value + " # c\n  k: 1\n",
                 "l: &l [x]\nS:\n  labels: # c\n    M\n    - a # one\n  k: 1\n");
  }
  check_splice("S:\n  labels: [\n  ] # c\n", "S:\n  labels:\n    M\n    - a # one\n  # c\n");
}

TEST_CASE("actionlint labels get the keys that are missing") {
  const std::string section = "S:\n  labels:\n    M\n    - a # one\n";
  check_splice("", section);
  check_splice("# only", "# only\n" + section);
  check_splice("---\n", "---\n" + section);
  check_splice("---\nk: [1]\n# last", "---\nk: [1]\n# last\n" + section);
  check_splice("k: 1\n...\n---\nS: 2\n", "k: 1\n" + section + "...\n---\nS: 2\n");
  check_splice("S:\nk: 1\n", section + "k: 1\n");
  check_splice("S: null\n", section);
  check_splice("S:\n  # c\n  k: 1\n", section + "  # c\n  k: 1\n");
}

TEST_CASE("actionlint labels stay in flow style inside braces") {
  const LabelList labels{{{"a", ""}}};
  check_splice(R"({"S": {"labels": ["x"]}, "k": 1})",
               "M\n"
               R"({"S": {"labels": ["a"]}, "k": 1})",
               labels);
  check_splice("{}", "M\n{S: {labels: [a]}}", labels);
  check_splice("{S: ~}", "M\n{S: {labels: [a]}}", labels);
  check_splice("{S: {k: 1}}", "M\n{S: {labels: [a], k: 1}}", labels);
  check_splice("{S: {labels}}", "M\n{S: {labels: [a]}}", labels);
  check_splice("S: {labels: [x]} # c\n", "M\nS: {labels: [\n  a # one\n]} # c\n");
}

TEST_CASE("actionlint labels do not modify values shared through an anchor") {
  const std::string base = "b: &b\n  labels: [x]\n";
  const std::string labels = "  labels:\n    M\n    - a # one\n";
  check_splice(base + "S:\n  <<: *b\n", base + "S:\n" + labels + "  <<: *b\n");
  check_splice(base + "S: *b\n", base + "S:\n  <<: *b\n" + labels);
  check_splice("S:\n  labels: &l [a]\nk: *l\n", "S:\n  M\n  labels: &l [a]\nk: *l\n", {{{"a", ""}}});
  CHECK(!render_config_with_labels(expand_config("S:\n  labels: &l [a, b]\nk: *l\n"),
                                   {{{"a", ""}, {"b", ""}, {"c", ""}}}));
  CHECK(!render_config_with_labels(expand_config("S:\n  labels: &l [x]\nconfig-variables: *l\n"), {{{"a", ""}}}));
  CHECK(!render_config_with_labels(expand_config("S:\n  labels: [&x x]\nconfig-variables: [*x]\n"), {{{"a", ""}}}));
}

TEST_CASE("the actionlint label list may be empty") {
  check_splice("S:\n  labels:\n  - x\n", "S:\n  M\n  labels: []\n", {});
  check_splice("k: 1\n", "k: 1\n", {});
}

TEST_CASE("actionlint labels and comments stay text") {
  CHECK(render_config_with_labels("", {{{"on", "x\n- y"}, {"\\*", ""}}}) ==
        expand_config("S:\n  labels:\n    M\n    - \"on\" # x\\x0a- y\n    - \"\\\\*\"\n"));
}

TEST_CASE("actionlint lines that only look generated are kept") {
  const std::string text = "k: |\n  M\n  - x\n  - y\n  - z\n";
  check_splice(text, text + "S:\n  labels:\n    M\n    - a # one\n");
}

TEST_CASE("actionlint merge conflicts are resolved only within the labels") {
  const std::string start = expand_config("S:\n  labels:\n    M\n");
  const LabelList labels{{{"a", ""}, {"b", ""}}};
  CHECK(render_config_with_labels(start + "<<<<<<< x\n    - a\n=======\n    - b\n>>>>>>> y\n", labels) ==
        start + "    - a\n    - b\n");
  CHECK(!render_config_with_labels(start + "    - a\n<<<<<<< x\nk: 1\n=======\nk: 2\n>>>>>>> y\n", labels));
}

}  // namespace
}  // namespace fleetc
