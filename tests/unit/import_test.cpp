// Tests `import`, `read` and `amend` through the library, with a format that is defined in this file.
#include "compiler/analysis/import/import.h"

#include "api/formats.h"
#include "compiler/analysis/init/initial_fleet.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

// Each key of a file is a pool, as in `gpu: { max: 4, cpus: 8, token: abc }`. A non-numeric `max` is unknown.
class PodListReader final : public Reader {
 public:
  std::string_view get_display_name() const override { return "a list of pods"; }
  bool recognizes_file(const CandidateFile& sample) const override { return sample.path.extension() == ".pods"; }

  void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const override {
    for (const FileId file : request.files) {
      const auto document = read_yaml(context.sources[file], file, {}, context.diagnostics, context.budget);
      if (!document) continue;
      for (const YamlEntry& entry : document->get_root().get_entries()) imported.pools.push_back(parse_pool(entry));
    }
  }

 private:
  static ImportedPool parse_pool(const YamlEntry& entry) {
    const auto read_count = [&](std::string_view key) -> OptionalField<Count> {
      const YamlNode* value = entry.value.find(key);
      if (value == nullptr || !value->to_integer()) return std::nullopt;
      return Located<Count>{*value->to_integer(), value->get_span()};
    };
    ImportedPool pool{.name = {std::string(entry.key.get_text()), entry.key.get_span()}, .default_labels = false};
    pool.labels = {pool.name};
    pool.kubernetes = true;
    pool.max = read_count("max");
    if (const OptionalField<Count> cpus = read_count("cpus")) pool.cpus = {cpus->value, cpus->location};
    pool.gpus = read_count("gpus");
    pool.omitted_fields = {"max"};
    if (!pool.max && entry.value.find("max") != nullptr)
      pool.unknown.push_back({"max", entry.key.get_span(), "it is text"});
    return pool;
  }
};

const PodListReader pod_list_reader;
const Format pod_list{.name = "pods", .read = FormatDeclaration{"Reads pods", {}}, .reader = &pod_list_reader};

using Files = std::vector<std::pair<std::string, std::string>>;

std::shared_ptr<MemoryFiles> make_memory_files(const Files& files) {
  auto memory = std::make_shared<MemoryFiles>();
  for (const auto& [path, text] : files) memory->set_file(path, text);
  return memory;
}

Compilation compile_with_files(std::string fleet, const Files& files) {
  CompileOptions options{.files = make_memory_files(files)};
  options.more_formats = {&pod_list};
  return compile_text(std::move(fleet), std::move(options));
}

std::optional<GeneratedFleetSource> import_files(const Files& files, Context& context) {
  std::vector<const Format*> formats(std::from_range, get_builtin_formats()->get_formats());
  formats.push_back(&pod_list);
  ImportRequest request{.formats = formats};
  for (const auto& [path, text] : files)
    request.inputs.push_back({context.sources.add_file(path, text), path.substr(1)});
  return import_fleet(request, Project(make_memory_files(files), "/main.fleet"), context);
}

TEST_CASE("files of several formats become one fleet, whatever their order") {
  Files files = {
      {"/lint.yaml", "self-hosted-runner: {labels: [gpu, Linux, rented-*]}"},
      {"/list.json", R"({"runners": [{"name": "a_0", "labels": [{"name": "self-hosted"}, {"name": "Linux"}]}]})"},
      {"/map.yaml", "gpu: [a_0]"}};
  for (int iteration = 0; iteration < 2; ++iteration) {
    Context context;
    const std::optional<GeneratedFleetSource> fleet = import_files(files, context);
    REQUIRE(fleet);
    CHECK(fleet->supply == "pool a { nodes = a_0, labels = [gpu], os = linux, slots = true }\n\nexternal rented-*\n");
    CHECK(list_diagnostics(fleet->supply + fleet->emits).empty());
    std::ranges::reverse(files);
  }
}

TEST_CASE("a file that no reader recognises gives an error and no fleet") {
  Context context;
  CHECK_FALSE(import_files({{"/map.yaml", "gpu: [a_0]"}, {"/values.yaml", "tolerations: [gpu]"}}, context));
  CHECK(list_diagnostics(context) == Lines{"bad-value values.yaml"});
}

TEST_CASE("init needs no disk") {
  const Project project(make_memory_files({{"/configs/runners.yaml", "gpu: [a_0, a_1]"}}), "/main.fleet");
  Context context;
  const std::optional<InitialFleet> fleet =
      generate_initial_fleet(project, {.formats = get_builtin_formats()}, context);
  REQUIRE(fleet);
  CHECK(compile_text(fleet->text).fleet.nodes.size() == 2);
}

TEST_CASE("read gives the pools that import prints") {
  const Files files = {{"/a.pods", "gpu: {max: 4, cpus: 8, gpus: 1}\ngpu-2: {}"}, {"/b.pods", "gpu: {max: 0}"}};
  Context context;
  const Compilation printed = compile_text(import_files(files, context).value().supply);
  const Compilation read = compile_with_files("read pods { paths = *.pods }", files);
  for (const Compilation* compilation : {&printed, &read}) {
    const Table<Pool>& pools = compilation->fleet.pools;
    REQUIRE(collect_names(pools) == std::vector<std::string_view>{"gpu", "gpu-2", "gpu-3"});
    CHECK(describe(compilation->fleet, pools[{0}]) == "8 CPUs, 1 GPU");
    CHECK(pools[{0}].size() == 4);
    CHECK(pools[{2}].size() == 0);
  }
}

TEST_CASE("read pools are ordered at their read, and are used like declared pools") {
  const Compilation compilation = compile_with_files(
      "pool first\nread pods { paths = a.pods }\npool copy { like = gpu, labels = copy }\n"
      "job big { runs-on = gpu, parallel = 5 }",
      {{"/a.pods", "gpu: {max: 4, cpus: 8}"}});
  CHECK(collect_names(compilation.fleet.pools) == std::vector<std::string_view>{"first", "gpu", "copy"});
  CHECK(compilation.fleet.pools[{2}].hardware.cpus == 8);
  CHECK(list_diagnostics(compilation, Severity::Error) == Lines{"job-short big"});
  CHECK(compilation.fleet_files.size() == 1);
}

TEST_CASE("a read that yields no pool is an error, and the only one") {
  const Files files = {{"/a.pods", "gpu: {}"}, {"/empty.pods", ""}};
  const auto collect_errors = [&](const std::string& read) {
    return list_diagnostics(
        compile_with_files(read + "\namend gpu { os = linux }\nquota q { pools = gpu, hosts = 9 }", files),
        Severity::Error);
  };
  CHECK(collect_errors("read pods { paths = a.pods }").empty());
  CHECK(collect_errors("read pods") == Lines{"missing-field paths"});
  CHECK(collect_errors("read pods { paths = b*.pods }") == Lines{"unknown-name b*.pods"});
  CHECK(collect_errors("read pods { paths = empty.pods }") == Lines{"bad-value pods"});
}

TEST_CASE("a pool that two reads give counts once") {
  const Compilation compilation = compile_with_files(
      "read pods { paths = [a.pods, *.pods] }\nread pods { paths = a.pods }", {{"/a.pods", "gpu: {}"}});
  CHECK(compilation.fleet.pools.size() == 1);
  CHECK(list_diagnostics(compilation) == Lines{"duplicate gpu"});
}

TEST_CASE("amend adds fields, and overrides none") {
  const auto check_amends = [](const std::string& amends) {
    return list_diagnostics(compile_with_files("read pods { paths = a.pods }\npool own\n" + amends,
                                               {{"/a.pods", "gpu: {max: 4, gpus: 2}\nopen: {}\nlater: {max: x}"}}),
                            Severity::Error);
  };
  CHECK(
      check_amends("amend g* { machine = aws.p5.48xlarge, max = 4 }\namend gpu { machine = aws.p5.48xlarge }").empty());
  CHECK(check_amends("amend later { max = 2 }").empty());
  CHECK(check_amends("amend gpu { max = 5 }") == Lines{"bad-value gpu"});
  CHECK(check_amends("amend open { max = 5 }") == Lines{"bad-value open"});
  CHECK(check_amends("amend gpu { labels = more }") == Lines{"bad-value gpu"});
  CHECK(check_amends("amend gpu { os = linux }\namend g?? { os = windows }") == Lines{"bad-value gpu"});
  CHECK(check_amends("amend gpu { machine = aws.g5.xlarge }") == Lines{"slice-invalid gpu"});
  CHECK(check_amends("amend renamed-* { os = linux }") == Lines{"unknown-name renamed-*"});
  CHECK(check_amends("amend own { os = linux }").empty());
  CHECK(check_amends("pool gpu") == Lines{"duplicate gpu"});
}

TEST_CASE("an amend still holds once its pool is declared, and like passes it on") {
  const Compilation compilation = compile_text("amend a { cpus = 8 }\npool a { max = 2 }\npool b { like = a }");
  CHECK(compilation.fleet.pools[{1}].hardware.cpus == 8);
  CHECK(list_diagnostics("amend a { max = 3 }\npool a { max = 2 }") == Lines{"bad-value a"});
}

TEST_CASE("a price is an exact decimal on a machine or a pool, stated or amended") {
  const Compilation compilation = compile_text(
      "pool a { machine = aws.t3.micro }\npool b { price = 98.32 }\namend aws.t3.micro { price = 0.0104 }");
  CHECK(get_optional_value(compilation.fleet.machines[{0}].price) == Fraction(104, 10'000));
  CHECK(get_optional_value(compilation.fleet.pools[{1}].price) == Fraction(9832, 100));
  CHECK(list_diagnostics("pool a { price = 1/3 }") == Lines{"bad-value 1/3"});
  CHECK(list_diagnostics("amend aws.t3.micro { cpus = 1 }") == Lines{"unknown-name aws.t3.micro"});
}

TEST_CASE("an unknown field is not checked until an amend states it") {
  const Files files = {{"/a.pods", "later: {max: x}"}};
  CHECK(list_diagnostics(compile_with_files("read pods { paths = a.pods }", files), Severity::Note) ==
        Lines{"not-checked later"});
  CHECK(list_diagnostics(compile_with_files("read pods { paths = a.pods }\namend later { max = 2 }", files),
                         Severity::Note)
            .empty());
}

TEST_CASE("a quota does not substitute for a maximum that is unknown") {
  const std::string rest = "\nquota q { hosts = 8 }\njob j { runs-on = a, parallel = 8 }";
  const auto collect_notes = [](const std::string& fleet) {
    return list_diagnostics(compile_text(fleet), Severity::Note);
  };
  CHECK(collect_notes("pool a" + rest).empty());
  CHECK(collect_notes("pool a { unknown = [max] }" + rest) == Lines{"not-checked j"});
  CHECK(collect_notes("pool a { unknown = [max] }\namend a { max = 8 }" + rest).empty());
}

TEST_CASE("a machine does not substitute for a request that is unknown") {
  const std::string pod =
      "pool a { machine = aws.g5.8xlarge, kubernetes = true, memory = 8GiB, unknown = [cpus, gpus] }";
  const Hardware hardware = compile_text(pod).fleet.pools[{0}].hardware;
  CHECK((hardware.memory && !hardware.cpus && !hardware.gpus));
  CHECK(compile_text(pod + "\namend a { gpus = 1 }").fleet.pools[{0}].hardware.gpus == 1);
}

TEST_CASE("a pod's share of its machine follows from its requests") {
  const Compilation compilation =
      compile_with_files("read pods { paths = a.pods }\namend * { machine = aws.p5.48xlarge }",
                         {{"/a.pods", "two: {gpus: 2, cpus: 4}\nwide: {cpus: 80}\nwhole: {}\nalone: {cpus: 190}"}});
  REQUIRE(list_diagnostics(compilation).empty());
  const Table<Pool>& pools = compilation.fleet.pools;
  CHECK(pools[{0}].slice.value == Fraction(1, 4));
  CHECK(describe(compilation.fleet, pools[{0}].hardware) == "4 CPUs, 2 x h100");
  CHECK(pools[{1}].slice.value == Fraction(1, 2));
  CHECK(describe(compilation.fleet, pools[{1}].hardware) == "80 CPUs");
  CHECK(pools[{2}].hardware.cpus == 192);
  CHECK(pools[{3}].hardware.gpus == 0);
}

TEST_CASE("a pod may request up to the nominal memory, or the stated usable memory") {
  const auto check_pod = [](const std::string& machine, const std::string& memory) {
    return list_diagnostics("machine m { " + machine +
                            " }\npool p { machine = m, kubernetes = true, memory = " + memory + " }");
  };
  CHECK(check_pod("memory = 128GiB", "128GiB").empty());
  CHECK(check_pod("memory = 128GiB", "64GiB").empty());
  CHECK(check_pod("memory = 128GiB", "129GiB") == Lines{"slice-invalid p"});
  CHECK(check_pod("memory = 128GiB, usable-memory = 100GiB", "101GiB") == Lines{"slice-invalid p"});
}

TEST_CASE("credentials are redacted from sources, even in an invalid file") {
  const std::string text = GENERATE("gpu: {max: 4, token: hunter2}", "gpu:\n  token: 'hunter2\n",
                                    "gpu:\n  token: |\nhunter2\n  x: y", "gpu: {token: hunter2, token: hunter2}");
  const Compilation compilation = compile_with_files("read pods { paths = a.pods }", {{"/a.pods", text}});
  REQUIRE(compilation.sources.get_ids().size() == 2);
  CHECK(compilation.sources[{1}].get_text().starts_with("gpu:"));
  CHECK(compilation.sources[{1}].get_text().find("hunter2") == std::string_view::npos);
}

TEST_CASE("a template gives its fields, and no runners") {
  const std::string pools =
      "pool base { template = true, labels = gpu, os = linux }\npool a { like = base, max = 2 }\n";
  CHECK(collect_names(compile_text(pools).fleet.pools) == std::vector<std::string_view>{"a"});
  CHECK(list_diagnostics(pools + "job j { runs-on = [gpu, linux], parallel = 2 }\nquota q { pools = *, hosts = 2 }")
            .empty());
  CHECK(list_diagnostics(pools + "job j { runs-on = gpu, parallel = 3 }") == Lines{"job-short j"});
  CHECK(list_diagnostics(pools + "drain base { pool = true, reason = x }") == Lines{"bad-value base"});
  CHECK(list_diagnostics(pools + "pool b { template = true, max = 1 }") == Lines{"bad-value b"});
  CHECK(list_diagnostics(pools + "pool b { template = true, site = nowhere }") == Lines{"unknown-name nowhere"});
}

TEST_CASE("only an autoscaled pool has a minimum, and none above its maximum") {
  CHECK(list_diagnostics("pool a { min = 2, max = 2 }").empty());
  CHECK(list_diagnostics("pool a { min = 3, max = 2 }") == Lines{"bad-value a"});
  CHECK(list_diagnostics("pool a { min = 1, nodes = a_0 }") == Lines{"bad-value a"});
}

}  // namespace
}  // namespace fleetc
