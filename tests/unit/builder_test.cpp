#include "fleetc/builder.h"

#include <fmt/format.h>

#include <map>
#include <random>
#include <set>

#include "api/formats.h"
#include "fleetc/outputs.h"
#include "grammar/formatter.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

std::uint32_t get_builder_line(const Compilation& compilation, Span span) {
  CHECK(compilation.sources[span.file].get_path() == std::source_location::current().file_name());
  return compilation.sources[span.file].position(span.begin).line;
}

// Returns the diagnostics and the bytes of the outputs.
Lines summarize_compilation(Compilation compilation) {
  Lines lines;
  for (Output& output : render_outputs(compilation)) lines.push_back(std::move(output.bytes));
  for (const Diagnostic& diagnostic : compilation.diagnostics) lines.push_back(diagnostic.message);
  return lines;
}

class RandomBuilderProgram {
 public:
  explicit RandomBuilderProgram(unsigned seed) : random_(seed) {
    builder.add_site("lab").set("description", make_text());
    for (std::size_t i = 0, count = 1 + pick_index(4); i < count; ++i) add_pool(i);
    if (pick_index(2) == 0)
      builder.add_override("p*").append("labels", {"extra"}).append("tags", {{"tier", make_text()}});
    if (pick_index(3) == 0) builder.add_amend("p0").set("site", "lab");
    if (pick_index(3) == 0) builder.add_job(make_text() + "j").set("runs-on", "p0").set("parallel", 1 + pick_index(3));
    if (pick_index(3) == 0)
      builder.add_assert("small").set("require", FleetExpression{"pool.gpus < 8"}).set("message", make_text());
    if (pick_index(8) == 0) builder.add_quota("q").set(RuntimeField{make_text()}, make_text());
    builder.add_emit("json").set("path", "fleet.json");
  }

  FleetBuilder builder;
  std::vector<std::string> descriptions;  // By pool index.

 private:
  std::size_t pick_index(std::size_t count) { return random_() % count; }

  std::string make_text() {
    static constexpr std::array fragments = {"a",  "010", "${x}", "${", "$",    "}",    "{",  "[1-3]", "]",
                                             "\"", "\\",  "'",    "#",  ",",    "=",    "+=", "+",     " ",
                                             "\t", "é",   "let",  "if", "true", "null", "*"};
    std::string text;
    for (std::size_t i = pick_index(5); i > 0; --i) text += fragments.at(pick_index(fragments.size()));
    return text;
  }

  void add_pool(std::size_t index) {
    const auto pool = builder.add_pool(fmt::format("p{}", index));
    pool.set("description", descriptions.emplace_back(make_text()));
    if (index > 0 && pick_index(2) == 0) {
      pool.set("like", "p0").append("labels", std::vector<std::string>(pick_index(2), "shared"));
    } else {
      pool.set("machine", "aws.p5.48xlarge").set("slice", Fraction(Count{1} << pick_index(4), 8));
    }
    if (pick_index(2) == 0) {
      pool.set("max", pick_index(9));
    } else {
      pool.set("nodes", fmt::format("n{}-[0-{}]", index, pick_index(4)));
    }
    std::map<std::string, std::string> tags;
    for (std::size_t i = pick_index(3); i > 0; --i) tags[make_text() + "k"] = make_text();
    pool.set("tags", tags).set("price", static_cast<double>(pick_index(100)) / 8).set("kubernetes", false);
  }

  std::mt19937 random_;
};

TEST_CASE("a random builder program and its text compile to the same fleet") {
  constexpr unsigned program_count = 300;
  unsigned resolved_count = 0;
  for (unsigned seed = 0; seed < program_count; ++seed) {
    const RandomBuilderProgram program(seed);
    const std::string text = program.builder.to_text();
    INFO(text);
    Compilation compilation = program.builder.compile();
    resolved_count += compilation.resolved ? 1 : 0;
    Lines descriptions;
    for (const Pool& pool : compilation.fleet.pools) descriptions.push_back(pool.description);
    REQUIRE(descriptions == program.descriptions);
    const auto summary = summarize_compilation(std::move(compilation));
    REQUIRE(summary == summarize_compilation(compile_text(text)));
    REQUIRE(format_text(text) == text);
  }
  CHECK(resolved_count > program_count / 2);
  CHECK(resolved_count < program_count);
}

TEST_CASE("the builder has a function for every kind") {
  FleetBuilder builder;
  builder.add_accelerator("x");
  builder.add_allow("x");
  builder.add_amend("x");
  builder.add_assert("x");
  builder.add_assume("x");
  builder.add_audit("x");
  builder.add_drain("x");
  builder.add_emit("x");
  builder.add_external("x");
  builder.add_job("x");
  builder.add_label("x");
  builder.add_machine("x");
  builder.add_node("x");
  builder.add_override("x");
  builder.add_peak("x");
  builder.add_pool("x");
  builder.add_quota("x");
  builder.add_read("x");
  builder.add_repository("x");
  builder.add_site("x");
  std::string expected;
  std::set<std::string_view> keywords;
  for (const KindSpec& kind : get_builtin_formats()->get_schema()) keywords.insert(kind.keyword);
  for (const std::string_view keyword : keywords) expected += fmt::format("{} x\n", keyword);
  CHECK(builder.to_text() == expected);
}

TEST_CASE("the builder converts C++ values") {
  FleetBuilder builder;
  builder.add_pool("a").set("labels", {"x", "y z"}).set("devices", {{"nic", 2}}).set("repositories", {});
  builder.add_pool("b").set("memory", Memory{2048}).set("os", Os::Linux).set("price", 0.00001).set("slots", true);
  CHECK(builder.to_text() ==
        "pool a { labels = [x, \"y z\"], devices = { nic = 2 }, repositories = [] }\n"
        "pool b { memory = 2GiB, os = linux, price = 0.00001, slots = true }\n");
}

TEST_CASE("builder diagnostics point at the C++ call") {
  FleetBuilder builder;
  const std::uint32_t line = std::source_location::current().line();
  builder.add_pool("a")
      .set("description", "The first of two pools that have the same name")
      .set("max", "a value that is not a count, in a chain of calls");
  builder.add_pool("a");
  const Compilation compilation = builder.compile();
  REQUIRE(compilation.diagnostics.size() == 2);
  const auto diagnostic = compilation.diagnostics.begin();
  CHECK(get_builder_line(compilation, diagnostic[0].span) == line + 3);
  CHECK(get_builder_line(compilation, diagnostic[1].span) == line + 4);
  CHECK(get_builder_line(compilation, diagnostic[1].notes.at(0).span) == line + 1);
}

TEST_CASE("a missing output points at the C++ call") {
  FleetBuilder builder;
  builder.add_pool("a");
  const std::uint32_t line = std::source_location::current().line();
  builder.add_emit("json").set("path", "fleet.json");
  Compilation compilation = builder.compile();
  check_outputs(compilation);
  REQUIRE(list_diagnostics(compilation) == Lines{"output-missing fleet.json"});
  CHECK(get_builder_line(compilation, compilation.diagnostics.begin()->span) == line + 1);
}

TEST_CASE("the builder rejects text that no fleet file can contain") {
  const std::string text =
      GENERATE(std::string("a\" }\npool injected {"), std::string("a\r"), std::string("\xFF"), std::string(1, '\0'));
  FleetBuilder builder;
  const std::uint32_t line = std::source_location::current().line();
  builder.add_pool("a").set("description", text);
  const Compilation compilation = builder.compile();
  REQUIRE(compilation.diagnostics.size() == 1);
  CHECK(compilation.diagnostics.begin()->code == Code::Syntax);
  CHECK(get_builder_line(compilation, compilation.diagnostics.begin()->span) == line + 1);
  CHECK(compilation.fleet.pools.size() <= 1);
  CHECK(!compile_text(builder.to_text()).ok());
}

}  // namespace
}  // namespace fleetc
