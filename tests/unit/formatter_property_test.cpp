// Random fleets, each laid out at random in all the ways that the grammar allows.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "grammar/formatter.h"
#include "tests/support/catch.h"
#include "tests/support/formatting.h"

namespace fleetc {
namespace {

class RandomLayoutFleet {
 public:
  explicit RandomLayoutFleet(unsigned seed) : random_(seed), line_end_(seed % 4 == 0 ? "\r\n" : "\n") {}

  std::string generate_source() {
    std::vector<std::string> statements = {
        make_declaration("machine m", {make_field("cpus", "64"), make_field("memory", "512GiB"),
                                       make_field("gpus", "8"), make_field("accelerator", "h100"),
                                       make_field("devices", make_block({make_field("vpc.amazonaws.com/efa", "4"),
                                                                         make_field("\"a.b/c\"", "1")}))}),
        "let " + make_field("shared", make_list({"cluster:a", "\"for\"", "let", "in"})),
        make_declaration("emit json", {make_field("path", "fleet.json")}),
        make_declaration("emit actionlint", {make_field("path", "actionlint.yaml")}),
        make_declaration("emit inferencemax", {make_field("path", "\"runners.yaml\"")}),
        make_declaration("emit torchx", {make_field("path", "resources.py")}),
        "external" + make_space() + "vendor-*",
        make_module(),
        make_declaration("use" + make_space() + "sized", {make_field("count", "${ (1+2) * length('} #,') }")}),
    };
    for (std::size_t pools = 1 + pick_index(4); pools > 0; --pools) {
      statements.push_back(make_pools(fmt::format("p{}", pools), 0));
    }
    std::ranges::shuffle(statements, random_);
    return (pick_index(8) == 0 ? "\xEF\xBB\xBF" : "") + make_separator() + join_statements(statements) +
           make_separator();
  }

 private:
  std::size_t pick_index(std::size_t choices) { return random_() % choices; }
  std::string make_optional_space() { return std::string(pick_index(3), pick_index(4) == 0 ? '\t' : ' '); }
  std::string make_space() { return " " + make_optional_space(); }

  std::string make_line_break() {
    std::string text = make_optional_space();
    if (pick_index(3) == 0)
      text += fmt::format(" #{}note {}, é = \"]}}{}", make_optional_space(), ++comments_, make_optional_space());
    return text + line_end_ + (pick_index(3) == 0 ? make_line_break() : make_optional_space());
  }
  std::string make_separator() { return pick_index(6) == 0 ? make_line_break() : make_optional_space(); }

  std::string join_statements(const std::vector<std::string>& statements) {
    std::string text;
    for (const std::string& statement : statements)
      text += statement + (pick_index(4) == 0 ? make_space() : make_line_break());
    return text;
  }

  std::string enclose_elements(char opener, const std::vector<std::string>& elements, char closer) {
    std::string text = opener + make_separator();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      text += elements[i];
      if (i + 1 == elements.size() && pick_index(2) == 0) break;
      text += pick_index(6) == 0 ? make_line_break() : make_separator() + "," + make_separator();
    }
    return text + make_separator() + closer;
  }
  std::string make_list(const std::vector<std::string>& items) { return enclose_elements('[', items, ']'); }
  std::string make_block(const std::vector<std::string>& members) { return enclose_elements('{', members, '}'); }
  std::string make_field(const std::string& name, const std::string& value) {
    return name + make_optional_space() + "=" + make_separator() + value;
  }
  std::string make_declaration(const std::string& head, const std::vector<std::string>& members) {
    return head + make_optional_space() + make_block(members);
  }

  std::string make_body(const std::vector<std::string>& statements) {
    return make_separator() + "{" + make_separator() + join_statements(statements) + "}";
  }

  // Returns a module with a default, a scoped let and a chain of conditions.
  std::string make_module() {
    std::string branches = "if" + make_space() + "${count < 0}" + make_body({});
    for (std::size_t count = pick_index(3); count > 0; --count)
      branches += make_separator() + "else" + make_space() + "if ${!true}" + make_body({"use sized"});
    branches += make_separator() + "else" + make_body({make_pools("${name}", 1)});
    return "module" + make_space() + "sized" + make_optional_space() +
           enclose_elements('(', {"count", make_field("names", make_block({make_field("a", "s")}))}, ')') +
           make_body({"let " + make_field("name", "${names.a}${count}"), branches});
  }

  // Returns one pool, or loops that declare several.
  std::string make_pools(const std::string& name, int depth) {
    if (depth == 2 || pick_index(2) == 0) {
      return make_declaration(
          "pool" + make_space() + name,
          {make_field("machine", "m"), make_field("nodes", make_list({name + "_[0-2, 5]", name + "_9"})),
           make_field("labels", make_list({name, "${shared}", make_list({})})),
           make_field("description", R"("a  # \"b\" \\")")});
    }
    const std::string head =
        fmt::format("for{}a{},{}b{}{}in", make_space(), depth, make_optional_space(), depth, make_space());
    const std::string inner = fmt::format("{}-${{a{}}}${{b{}}}", name, depth, depth);
    return head + make_optional_space() + make_list({make_list({"x", "1"}), make_list({"y", "2"})}) + make_separator() +
           "{" + make_separator() +
           join_statements({make_pools(inner + "l", depth + 1), make_pools(inner + "r", depth + 1)}) + "}";
  }

  std::mt19937 random_;
  std::string line_end_;
  int comments_ = 0;
};

TEST_CASE("formatting twice equals formatting once, and keeps every comment, token and output") {
  const unsigned seed = GENERATE(range(0U, 200U));
  const std::string fleet = RandomLayoutFleet(seed).generate_source();
  CAPTURE(seed, fleet);
  REQUIRE(render_fleet_outputs(fleet).size() >= 4);
  CHECK(find_formatting_violation(fleet) == "");  // NOLINT(readability-container-size-empty): prints the error
}

TEST_CASE("a corrupted fleet is either rejected or formatted without loss") {
  std::size_t formatted_count = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::string fleet = RandomLayoutFleet(seed).generate_source();
    std::mt19937 random(seed);
    const std::string_view noise = " \n,#\"[]{}=$x()+'";
    fleet.replace(random() % fleet.size(), random() % 4, 1, noise[random() % noise.size()]);
    CAPTURE(seed, fleet);
    CHECK(find_formatting_violation(fleet) == "");  // NOLINT(readability-container-size-empty): prints the error
    if (format_text(fleet)) ++formatted_count;
  }
  CHECK(formatted_count > 30);
}

}  // namespace
}  // namespace fleetc
