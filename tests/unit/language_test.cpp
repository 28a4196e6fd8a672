#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "api/formats.h"
#include "compiler/frontend/library.h"
#include "compiler/plugin/schema.h"
#include "fleetc/outputs.h"
#include "stdlib/library.h"
#include "support/name_index.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

Fleet compile_valid_fleet(const std::string& text) {
  Compilation compilation = compile_text(text);
  REQUIRE(list_diagnostics(compilation, Severity::Error).empty());
  return std::move(compilation.fleet);
}

Lines get_pool_names(const Fleet& fleet) {
  Lines names;
  for (const Pool& pool : fleet.pools) names.push_back(pool.name);
  return names;
}

Lines get_node_names(const Fleet& fleet) {
  Lines names;
  for (NodeId node; node.index < fleet.nodes.size(); ++node.index) names.push_back(fleet.nodes.get_name(node));
  return names;
}

Compilation compile_files(const std::vector<std::pair<std::string, std::string>>& texts) {
  const auto files = std::make_shared<MemoryFiles>();
  for (const auto& [name, text] : texts) files->set_file("/repo/" + name, text);
  return compile_file("/repo/main.fleet", {.files = files});
}

TEST_CASE("lets and loops expand in order, and a name may be used before it is declared") {
  CHECK(get_pool_names(compile_valid_fleet(R"(
    for n in [${small}, 9] { pool ${prefix}-${n} }
    for a, b in [[x, 1], [y, [2, 3]]] { for c in ${b} { pool "${a} ${c}" } }
    for row in [[u, v], [w]] { for item in ${row} { pool ${item} } }
    for one in solo { pool ${one} }
    for none in [] { pool never }
    let small = [1, [2]]
    let prefix = p)")) == Lines{"p-1", "p-2", "p-9", "x 1", "y 2", "y 3", "u", "v", "w", "solo"});
}

TEST_CASE("text keeps its spelling until a field gives it a type") {
  const Fleet fleet = compile_valid_fleet(R"(pool p { labels = [no, 010, 4090_0, "a\"\\\$", "$5"], max = 010 })");
  CHECK(collect_names(fleet.labels) == std::vector<std::string_view>{"no", "010", "4090_0", "a\"\\$", "$5"});
  CHECK(fleet.pools[{0}].size() == 10);
}

TEST_CASE("hostlists expand as in Slurm") {
  using Row = std::pair<std::string, Lines>;
  const auto [hostlist, names] =
      GENERATE(Row{"a_[06-08,12]", {"a_06", "a_07", "a_08", "a_12"}}, Row{"a[8-11]", {"a8", "a9", "a10", "a11"}},
               Row{"a[98-100]", {"a98", "a99", "a100"}}, Row{"a[099-100]", {"a099", "a100"}},
               Row{"r[1-2]n[01-02]", {"r1n01", "r1n02", "r2n01", "r2n02"}}, Row{"n1[9-10]", {"n19", "n110"}},
               Row{"n[1-2]-gpu0", {"n1-gpu0", "n2-gpu0"}}, Row{"n[ 3 , 1 ].lab", {"n3.lab", "n1.lab"}},
               Row{"plain", {"plain"}}, Row{R"("a[1-2], b c")", {"a1", "a2", "b c"}}, Row{R"("a\\[1\\]")", {"a[1]"}});
  const Fleet fleet = compile_valid_fleet("pool p { nodes = " + hostlist + " }");
  CHECK(get_node_names(fleet) == names);
  for (const std::string& name : names) CHECK(fleet.nodes.get_name(fleet.nodes.find_node(name).value()) == name);

  std::string folded;
  for (const std::string& part : fold_hostlists(fleet.nodes.get_hostlist({&fleet.pools[{0}].nodes->value, 1})))
    folded += part + ",";
  Budget budget;
  Lines expanded_names;
  const auto parsed = parse_hostlist(folded.substr(0, folded.size() - 1), budget);
  for (const NameRun& run : parsed.value())
    for_each_name(run, [&](std::string_view name) { expanded_names.emplace_back(name); });
  CHECK(expanded_names == names);
}

TEST_CASE("sizes, slices and usable memory are exact") {
  const Fleet fleet = compile_valid_fleet(R"(
    machine m { cpus = 10, memory = 1.5tib, gpus = 8, devices = { efa = 3, big = 16 } }
    pool whole { machine = m }
    pool part { machine = m, slice = 2/8 }
    pool less { like = part, cpus = 1, memory = 3_000MiB }
    pool slots { like = part, slots = true })");
  CHECK(fleet.pools[{0}].hardware.memory == Memory{1'509'888});
  const Hardware& part = fleet.pools[{1}].hardware;
  CHECK((part.cpus == 2 && part.memory == Memory{377'472} && part.gpus == 2));
  CHECK(part.devices == std::vector<Device>{{"big", 4}});
  CHECK((fleet.pools[{2}].hardware.cpus == 1 && fleet.pools[{2}].hardware.memory == Memory{3000}));
  CHECK(fleet.pools[{3}].hardware.gpus == 8);
}

TEST_CASE("`like` copies stated fields, but not those that identify a declaration") {
  const Compilation compilation = compile_text(R"(
    machine bigger { like = aws.c5.18xlarge, memory = 1024MiB }
    machine same { like = aws.c5.18xlarge }
    machine aws.m5.large { like = aws.m5.large, cpus = 3 }
    pool b { like = a, machine = aws.m5.large }
    pool a { os = linux, nodes = a_0, hosts = 1, description = first, until = 2030-01-01 })");
  REQUIRE(compilation.diagnostics.empty());
  const Fleet& fleet = compilation.fleet;
  CHECK(fleet.machines[{0}].hardware.memory == Memory{983});
  CHECK(fleet.machines[{1}].hardware.memory == Memory{139'586});
  const Pool& b = fleet.pools[{0}];
  CHECK((b.os == Os::Linux && !b.nodes && !b.hosts && b.description.empty() &&
         compilation.build_config.deadlines.size() == 1));
  CHECK(fleet.labels[b.labels.at(0).value].name == "b");
  CHECK((b.hardware.cpus == 3 && b.hardware.memory == Memory{7864}));
}

TEST_CASE("a fleet's own declaration replaces the library's, also inside library machines") {
  const Fleet fleet = compile_valid_fleet("accelerator h100 { memory = 94GB }\npool p { machine = aws.p5.48xlarge }");
  CHECK(fleet.accelerators[*fleet.pools[{0}].hardware.accelerator].memory == GpuMemory{94});
  CHECK(fleet.machines.size() == 1);
}

TEST_CASE("imports are read once each, in sorted order, at the import statement") {
  const Compilation compilation =
      compile_files({{"main.fleet", "pool first\nimport pools/*.fleet\nimport pools/a.fleet\npool ${last}"},
                     {"pools/b.fleet", "pool b\nimport ../main.fleet\nlet last = z"},
                     {"pools/a.fleet", "pool a\nemit json { path = out.json }"},
                     {"pools/.#a.fleet", "an editor's lock"}});
  CHECK(list_diagnostics(compilation).empty());
  CHECK(get_pool_names(compilation.fleet) == Lines{"first", "a", "b", "z"});
  CHECK(compilation.build_config.emits.at(0).path.value == "/repo/pools/out.json");
}

TEST_CASE("each mistake is reported once, and causes no other") {
  using Row = std::pair<std::string, std::string>;
  const auto [text, diagnostic] = GENERATE(
      Row{"for n in [1, 2, 3] { pool p${n} { lables = [a] } }\njob j { runs-on = a }", "unknown-name lables"},
      Row{"let m = 5GB\npool a { memory = ${m} }\npool b { memory = ${m} }", "bad-value 5GB"},
      Row{"pool a { machine = nope }\npool b { like = a }", "unknown-name nope"},
      Row{"pol a { nodes = n_0 }\npool b { like = a }\ndrain n_0 { reason = r }", "unknown-name pol"},
      Row{"pool a { nodes = n_[3-1] }\ndrain n_1 { reason = r }", "bad-value n_[3-1]"},
      Row{"import missing.fleet\npool b { like = a, max = ${n} }", "unknown-name missing.fleet"},
      Row{"emit json { pth = x }", "unknown-name pth"}, Row{"emit json", "missing-field path"},
      Row{"let a = ${b}\nlet b = [${a}]\npool p { labels = ${a} }", "cycle a"},
      Row{"pool a { like = b }\npool b { like = a }\npool c { like = a }", "cycle a"},
      Row{"let n = 1\nfor n in [2] { pool p }", "duplicate n"}, Row{"for n in [1, 2, 3] { pool p }", "duplicate p"},
      Row{"for a, b in [[1, 2], 3] { pool p${a} }", "bad-value 3"}, Row{"let l = [a]\npool p-${l}", "bad-value l"},
      Row{"for n in [1] { pool p { max = ${m} } }\nlet m = ${n}", "unknown-name n"},
      Row{"pool p { max = 1, max = 2 }", "duplicate max"}, Row{"pool p { max = [1] }", "bad-value max"},
      Row{"pool p { nodes = a, max = 2 }", "bad-value p"}, Row{"pool p { labels = a[1-2] }", "bad-value a[1-2]"},
      Row{"pool p { slice = 3/2 }", "bad-value 3/2"}, Row{"pool p { slice = 1/0 }", "bad-value 1/0"},
      Row{"pool p { until = 2025-02-29 }", "bad-value 2025-02-29"}, Row{"pool p { slots = yes }", "bad-value yes"},
      Row{"job j { runs-on = a, gpu-memory = 80GiB }", "bad-value 80GiB"}, Row{"external \"a[\"", "bad-value a["},
      Row{"pool p { nodes = n[1-010] }", "bad-value n[1-010]"},
      Row{"pool p { nodes = [n_[0-5], n_3] }", "duplicate n_3"},
      Row{"pool p\ndrain p { reason = r }", "unknown-name p"},
      Row{"quota q { pools = x*, hosts = 1 }", "unknown-name x*"},
      Row{"allow syntax { subjects = *, reason = r }", "bad-value syntax"},
      Row{"pool p { nodes = n_[0-3] }\nnode n_[0-1]\nnode n_[1-2]", "duplicate n_1"},
      Row{"machine m { memory = 1GiB, usable-memory = 2GiB }", "bad-value m"});
  CAPTURE(text);
  CHECK(list_diagnostics(text) == Lines{diagnostic});
}

TEST_CASE("a mistake in one pool hides no mistake about the nodes of another") {
  CHECK(list_diagnostics("pool a { mx = 2 }\npool b { nodes = b_[0-1] }\ndrain b_7 { reason = r }") ==
        Lines{"unknown-name mx", "unknown-name b_7"});
  CHECK(list_diagnostics("pool b { runners = b_[0-7] }\ndrain b_7 { reason = r }") == Lines{"unknown-name runners"});
}

TEST_CASE("mistakes that would silently change the hardware are warned of") {
  const std::string family = "machine family { accelerator = h100 }\nmachine m { like = family, gpus = 8 }\n";
  CHECK(list_diagnostics(family + "pool p { machine = m }").empty());
  CHECK(list_diagnostics(family + "pool p { machine = family }") == Lines{"missing-field gpus"});
  CHECK(list_diagnostics("pool a { arch = arm64 }\npool b { like = a, machine = aws.m5.large }") ==
        Lines{"bad-value b"});
  CHECK(list_diagnostics("pool emulated { arch = x64, machine = aws.m7g.large }") ==
        Lines{"label-misleading emulated"});
  CHECK(list_diagnostics("pool p { cpus = 4 }\nemit torchx { path = r.py, pools = p }") ==
        Lines{"torchx-unsupported p"});
  CHECK(list_diagnostics(
            "pool p { cpus = 4 }\npool p2 { machine = aws.c5.large }\nemit torchx { path = r.py, pools = p* }")
            .empty());
  CHECK(list_diagnostics("emit torchx { path = torchx.py }") == Lines{"bad-value torchx.py"});
}

TEST_CASE("the index of names finds what a scan finds") {
  Lines names;
  for (int i = 0; i < 500; ++i) names.push_back(fmt::format("p{}-{}", i, i % 7));
  NameIndex index(std::vector<std::string_view>(names.begin(), names.end()));
  Budget budget;
  for (int i = 0; i < 200; ++i) {
    for (const std::string& pattern :
         {fmt::format("*{}-*", i), fmt::format("p?{}*", i), fmt::format("*{}-?", i), fmt::format("p{}*3", i)}) {
      std::vector<std::uint32_t> expected;
      for (std::uint32_t name_index = 0; name_index < names.size(); ++name_index) {
        if (matches_pattern(pattern, names[name_index])) expected.push_back(name_index);
      }
      REQUIRE(index.find_matches(pattern, budget) == expected);
    }
  }
}

TEST_CASE("a suggestion comes with a fix, and a low similarity gives none") {
  using Row = std::pair<std::string, std::string>;
  const auto [text, replacement] = GENERATE(
      Row{"poool a", "pool"}, Row{"pool a { mahcine = x }", "machine"},
      Row{"pool a { machine = p5.48xlarge }", "aws.p5.48xlarge"},
      Row{"pool a { machine = \"AWS.p5.48xlarge\" }", "\"aws.p5.48xlarge\""}, Row{"pool a { machine = mainframe }", ""},
      Row{"pool a { nodes = n_[00-03] }\ndrain n_1 { reason = r }", "n_01"},
      Row{"pool a { nodes = gpu-east_[0-3] }\ndrain gpu-eats_1 { reason = r }", "gpu-east_1"},
      Row{"pool a { nodes = n_[0-3] }\ndrain n_4 { reason = r }", ""}, Row{"pool a { memory = 64GB }", "64GiB"},
      Row{"machine m { accelerator = a100, gpus = 1 }", "a100-40gb"}, Row{"pool a { slice = 0.125 }", "1/8"},
      Row{"pool a { arch = aarch64 }", "arm64"}, Row{"let size = 1\npool a { max = ${sise} }", "size"});
  CAPTURE(text);
  const Compilation compilation = compile_text(text);
  REQUIRE(compilation.diagnostics.size() == 1);
  CHECK(compilation.diagnostics.begin()->fix.value_or(Fix()).replacement == replacement);
}

TEST_CASE("every library entry can be found and compiles") {
  for (const LibrarySection shelf : {LibrarySection::Accelerators, LibrarySection::Machines}) {
    const std::vector<std::string_view> names = list_library_names(shelf);
    CHECK(std::ranges::adjacent_find(names, std::greater_equal<>()) == names.end());
    CHECK(std::ranges::all_of(names,
                              [shelf](std::string_view name) { return find_in_library(shelf, name).has_value(); }));
  }
  CHECK_FALSE(find_in_library(LibrarySection::Machines, "aws.p5"));
  const Fleet library = load_library_machines();
  CHECK((library.machines.size() == 3531 && library.accelerators.size() == 63));
  CHECK(std::ranges::all_of(library.machines, [](const Machine& machine) {
    const Hardware& hardware = machine.hardware;
    return hardware.arch && hardware.cpus && hardware.memory && hardware.accelerator.has_value() == (hardware.gpus > 0);
  }));
}

TEST_CASE("the schema lists its kinds in the order of their enum") {
  CHECK(std::ranges::is_sorted(get_builtin_formats()->get_schema(), {}, &KindSpec::kind));
}

TEST_CASE("compilations share nothing, and text reads no file") {
  const auto render_map = [](int nodes) {
    Compilation compilation = compile_text(fmt::format(
        "pool p {{ machine = aws.p5.48xlarge, nodes = n_[1-{}] }}\nemit inferencemax {{ path = m }}", nodes));
    return render_outputs(compilation).at(0).bytes;
  };
  std::vector<std::string> maps(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(maps.size());
    for (std::size_t i = 0; i < maps.size(); ++i)
      threads.emplace_back([&, i] { maps[i] = render_map(static_cast<int>(i) + 1); });
  }
  for (std::size_t i = 0; i < maps.size(); ++i) CHECK(maps[i] == render_map(static_cast<int>(i) + 1));
  CHECK(list_diagnostics("import etc/*") == Lines{"unknown-name etc/*"});
  CHECK_THROWS_AS(compile_file("/no/such/main.fleet"), FileError);
}

}  // namespace
}  // namespace fleetc
