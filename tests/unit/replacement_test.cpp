// Tests what replacing an output file would lose, through the public library interface.
#include "fleetc/fleetc.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

std::string render_first_output(const std::string& fleet) {
  Compilation compilation = compile_text(fleet);
  return render_outputs(compilation).at(0).bytes;
}

Replacement compute_replacement(const std::string& old_bytes, const std::string& fleet,
                                std::optional<std::string_view> previous_bytes = std::nullopt) {
  Compilation compilation = compile_text(fleet);
  return judge_replacement(render_outputs(compilation).at(0), old_bytes, compilation, previous_bytes);
}

std::string replace_first(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string make_cluster_fleet(std::string_view format = "inferencemax") {
  return "machine m { cpus = 8, gpus = 8, accelerator = h100, usable-memory = 1000MiB }\n"
         "pool a { nodes = a_[0-2], machine = m, labels = [cluster:a] }\n"
         "emit " +
         std::string(format) + " { path = out.py }\n";
}

TEST_CASE("an equivalent handwritten map loses nothing") {
  const Replacement replacement = compute_replacement(
      "labels: {cluster:a: [a_2, a_1, a_0]}\nhardware: {cluster:a: {available-cpu-dram-mib: 1_000, gpus-per-node: 8}}",
      make_cluster_fleet());
  CHECK(replacement.has_same_content);
  CHECK(!replacement.has_header);
  CHECK(replacement.lost.empty());
}

TEST_CASE("a node is dropped if the fleet gave it, and lost if a person did") {
  const std::string built = render_first_output(make_cluster_fleet());
  const Replacement replacement = compute_replacement(replace_first(built, "- a_2\n", "- a_2\n    - a_3\n"),
                                                      replace_first(make_cluster_fleet(), "0-2", "0-1"), built);
  CHECK(replacement.has_header);
  CHECK(replacement.dropped == Lines{"a_2 from label `cluster:a`"});
  CHECK(replacement.lost == Lines{"a_3 from label `cluster:a`"});
}

TEST_CASE("without the previous output, every entry that the fleet lacks is lost") {
  const Replacement replacement =
      compute_replacement(render_first_output(make_cluster_fleet()), replace_first(make_cluster_fleet(), "0-2", "0-1"));
  CHECK(replacement.dropped.empty());
  CHECK(replacement.lost == Lines{"a_2 from label `cluster:a`"});
}

TEST_CASE("restoring a deleted node loses the deletion") {
  const std::string built = render_first_output(make_cluster_fleet());
  const Replacement replacement = compute_replacement(replace_first(built, "    - a_1\n", ""),
                                                      replace_first(make_cluster_fleet(), "0-2", "0-3"), built);
  CHECK(replacement.lost == Lines{"the deletion of a_1 from label `cluster:a`"});
  CHECK(replacement.added == Lines{"a_3 to label `cluster:a`"});
}

TEST_CASE("changed_outputs ignores layout") {
  Compilation compilation = compile_text(make_cluster_fleet("json"));
  const std::vector<Output> outputs = render_outputs(compilation);
  MemoryFiles files;
  files.set_file(outputs.at(0).path, replace_first(outputs.at(0).bytes, "\"a_0\",", "\n\"a_0\", "));
  CHECK(changed_outputs(outputs, files).empty());
  files.set_file(outputs.at(0).path, replace_first(outputs.at(0).bytes, "\"a_0\",", ""));
  CHECK(changed_outputs(outputs, files).size() == 1);
}

TEST_CASE("a hardware value is dropped if the fleet gave it, and lost if a person did") {
  const std::vector<std::pair<std::string, std::string>> hardware_values = {
      {"inferencemax", "mib: 1000"}, {"torchx", "memMB=1000"}, {"json", "\"usable_memory_mib\":1000"}};
  for (const auto& [format, value_text] : hardware_values) {
    CAPTURE(format);
    const std::string fleet = make_cluster_fleet(format);
    const Replacement changed = compute_replacement(
        render_first_output(fleet), replace_first(fleet, "1000MiB", "2000MiB"), render_first_output(fleet));
    CHECK(changed.lost.empty());
    CHECK(changed.dropped.at(0).find("1000") != std::string::npos);
    const Replacement corrected = compute_replacement(
        replace_first(render_first_output(fleet), value_text, value_text + '7'), fleet, render_first_output(fleet));
    CHECK(corrected.dropped.empty());
    CHECK(corrected.lost.at(0).find("10007") != std::string::npos);
  }
}

TEST_CASE("a cluster that stays keeps its hardware entry, unless the emit excludes it") {
  const std::string built = render_first_output(make_cluster_fleet());
  CHECK(compute_replacement(built, replace_first(make_cluster_fleet(), "machine = m,", ""), built).lost.size() == 1);
  for (const char* emit_fields :
       {"out.py, no-hardware = cluster:a", "out.py, hardware = []", "out.py, layout = flat"}) {
    const Replacement replacement =
        compute_replacement(built, replace_first(make_cluster_fleet(), "out.py", emit_fields), built);
    CHECK(replacement.lost.empty());
    CHECK(std::ranges::contains(replacement.dropped,
                                "available-cpu-dram-mib: 1000 and gpus-per-node: 8 from the hardware of `cluster:a`"));
  }
}

}  // namespace
}  // namespace fleetc
