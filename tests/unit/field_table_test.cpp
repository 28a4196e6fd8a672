// Changes every field of the schema, and expects `diff` and `emit json` to show the change.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "api/formats.h"
#include "compiler/analysis/diff/diff.h"
#include "compiler/plugin/schema.h"
#include "fleetc/outputs.h"
#include "support/patterns.h"
#include "tests/support/catch.h"
#include "tests/support/fleets.h"

namespace fleetc {
namespace {

// The names are `KIND.FIELD`; `*` is any kind or any field. The values are the reasons.
using FieldExceptions = std::map<std::string, std::string_view>;

const FieldExceptions diff_exceptions = {
    {"*.description", "it has no effect on runners or jobs"},
    {"machine.price", "no job can observe a price"},
    {"pool.price", "no job can observe a price"},
    {"pool.until", "it is a reminder, and `diff` lists its diagnostic when it is overdue"},
    {"node.until", "as pool.until"},
    {"label.until", "as pool.until"},
    {"quota.until", "as pool.until"},
    {"assume.until", "as pool.until"},
    {"allow.until", "as pool.until"},
};
const FieldExceptions json_exceptions = {
    {"assume.*", "it configures the checks, and does not describe the fleet"},
    {"allow.*", "as assume"},
    {"pool.until", "it is a reminder for the authors of the fleet"},
    {"label.until", "as pool.until"},
    {"quota.until", "as pool.until"},
};

// The declarations that the field under test can refer to.
constexpr std::string_view field_test_fleet = R"(
for n in [1, 2] {
  accelerator accelerator${n} { memory = ${n}GB }
  machine machine${n} { cpus = ${n}0, memory = ${n}0GiB, gpus = 8, accelerator = accelerator${n} }
  site site${n} { cloud = ${n} }
  pool pool${n} { nodes = "node${n}", machine = machine${n}, site = site${n}, labels = label${n}, os = linux }
  job job${n} { runs-on = label${n} }
}
pool other { max = 4, machine = machine1, site = site1 }
emit json { path = fleet.json }
)";

struct TestDeclaration {
  std::string name;
  std::map<std::string, std::string> fields = {};  // The field under test replaces the one with its name.
  std::string usage = {};                          // Makes the declaration affect a runner.
};

const std::map<std::string_view, TestDeclaration> test_declarations = {
    {"accelerator", {"x", {}, "machine m { gpus = 1, accelerator = x }\npool p { max = 1, machine = m }"}},
    {"machine", {"x", {{"gpus", "1"}, {"accelerator", "accelerator1"}}, "pool p { max = 1, machine = x }"}},
    {"site", {"x", {}, "pool p { max = 1, site = x }"}},
    {"pool", {"x", {{"max", "8"}, {"machine", "machine1"}}}},
    {"node", {"node1"}},
    {"label", {"x"}},
    {"external", {"x"}},
    {"drain", {"node1", {{"reason", "repair"}}}},
    {"quota", {"x", {{"cpus", "1000"}}}},
    {"job", {"x", {{"runs-on", "label1"}}}},
    {"peak", {"x", {{"jobs", "job1"}}}},
    {"repository", {"acme/web"}},
    {"assume", {"vars.X", {{"values", "a"}}}},
    {"allow", {"label-unknown", {{"subjects", "a"}, {"reason", "b"}}}},
};

// Declarations for the fields that cannot vary in the one above.
const std::map<std::string, TestDeclaration> field_declarations = {
    {"machine.like", {"x", {}, "pool p { max = 1, machine = x }"}},
    {"pool.like", {"x", {{"max", "8"}}}},
    {"pool.nodes", {"y"}},
    {"pool.template", {"x"}},
    {"pool.unknown", {"x"}},
    {"drain.pool", {"z", {{"reason", "repair"}}, "pool z { nodes = z1 }\npool w { nodes = z }"}},
    {"drain.site", {"z", {{"reason", "repair"}}, "site z\npool v { nodes = z1, site = z }\npool w { nodes = z }"}},
    {"job.like", {"x"}},
    {"job.workflow", {"x"}},
};

// Returns valid values that differ for the variants 1 and 2.
std::string make_test_value(const KindSpec& kind, const FieldSpec& field, int variant) {
  if (field.refers_to) {
    const auto schema = get_builtin_formats()->get_schema();
    return fmt::format("{}{}", std::ranges::find(schema, *field.refers_to, &KindSpec::kind)->keyword, variant);
  }
  if (field.name == "workflow") return fmt::format("ci.yml/test{}", variant);
  if (field.name == "repository" || field.name == "repositories") return fmt::format("acme/name{}", variant);
  switch (field.type) {
    case Type::Choice: return std::string(field.choices[static_cast<std::size_t>(variant - 1)]);
    case Type::Hosts: return fmt::format("{}{}", kind.kind == Kind::Pool ? "new" : "node", variant);
    case Type::Flag: return variant == 1 ? "false" : "true";
    case Type::Share: return fmt::format("1/{}", variant);
    case Type::Size: return fmt::format("{}GiB", variant);
    case Type::GpuSize: return fmt::format("{}GB", variant);
    case Type::Date: return fmt::format("2030-01-0{}", variant);
    case Type::Tags: return fmt::format("{{ team = t{} }}", variant);
    case Type::Devices: return fmt::format("{{ example.com/nic = {} }}", variant);
    default: return fmt::to_string(variant);
  }
}

Compilation compile_with_field(const KindSpec& kind, const FieldSpec& field, int variant) {
  const auto specific = field_declarations.find(fmt::format("{}.{}", kind.keyword, field.name));
  TestDeclaration declaration =
      specific != field_declarations.end() ? specific->second : test_declarations.at(kind.keyword);
  declaration.fields[std::string(field.name)] = make_test_value(kind, field, variant);
  std::string text =
      fmt::format("{}{}\n{} {} {{\n", field_test_fleet, declaration.usage, kind.keyword, declaration.name);
  for (const auto& [name, value] : declaration.fields) text += fmt::format("{} = {}\n", name, value);
  Compilation compilation = compile_text(text + "}");
  INFO(text << fmt::to_string(fmt::join(list_diagnostics(compilation, Severity::Error), "; ")));
  REQUIRE(compilation.resolved);
  return compilation;
}

bool is_excepted(const FieldExceptions& exceptions, const std::string& name) {
  return std::ranges::any_of(exceptions, [&](const auto& entry) { return matches_pattern(entry.first, name); });
}

// Diagnostics do not count, because a change must be visible even if it causes none.
bool has_model_changes(const Compilation& before, const Compilation& after) {
  const FleetDiff diff = diff_fleets(before, after);
  return diff.labels.size() + diff.nodes.size() + diff.hardware.size() + diff.quotas.size() + diff.declarations.size() >
         0;
}

std::string render_fleet_json(Compilation& compilation) { return render_outputs(compilation).at(0).bytes; }

TEST_CASE("a change of any field shows in the diff and in the JSON") {
  // These kinds configure input and output files. `amend` has the fields of `pool`.
  const std::set<Kind> file_kinds = {Kind::Read, Kind::Amend, Kind::Override,      Kind::Assert,
                                     Kind::Emit, Kind::Audit, Kind::AuditWorkflows};
  for (const KindSpec& kind : get_builtin_formats()->get_schema()) {
    if (file_kinds.contains(kind.kind)) continue;
    for (const FieldSpec& field : kind.fields) {
      const std::string name = fmt::format("{}.{}", kind.keyword, field.name);
      INFO(name);
      Compilation before = compile_with_field(kind, field, 1);
      Compilation after = compile_with_field(kind, field, 2);
      // An exception that is no longer needed fails too.
      CHECK(has_model_changes(before, after) != is_excepted(diff_exceptions, name));
      CHECK((render_fleet_json(before) != render_fleet_json(after)) != is_excepted(json_exceptions, name));
    }
  }
}

TEST_CASE("the diff shows the `parallel` of a job that is linked to a workflow") {
  const FleetDiff diff = diff_fleets(compile_text("job x { workflow = ci.yml/test }"),
                                     compile_text("job x { workflow = ci.yml/test, parallel = 1 }"));
  REQUIRE(diff.declarations.size() == 1);
  CHECK(diff.declarations[0].before == "workflow job ci.yml/test");
  CHECK(diff.declarations[0].after == "workflow job ci.yml/test, 1 at once");
}

TEST_CASE("the JSON lists unknown fields, and has no `parallel` that a workflow decides") {
  Compilation compilation = compile_text(R"(
    pool a { unknown = [gpus, memory, cpus, repositories, group, labels, max] }
    pool b { unknown = [max, cpus, labels], nodes = n1, cpus = 2 }
    job linked { workflow = ci.yml/test }
    job stated { workflow = ci.yml/test, parallel = 1 }
    job plain { runs-on = a, repository = acme/web }
    emit json { path = fleet.json })");
  const auto json = nlohmann::json::parse(render_fleet_json(compilation));
  CHECK(json["pools"][0]["unknown"].dump() == R"(["max","labels","group","repositories","cpus","memory","gpus"])");
  CHECK(json["pools"][1]["unknown"].dump() == R"(["labels"])");
  CHECK(json["jobs"][0].at("parallel").is_null());
  CHECK(json["jobs"][1]["parallel"] == 1);
  CHECK(json["jobs"][2]["parallel"] == 1);
  CHECK(json["jobs"][2]["repository"] == "acme/web");
}

}  // namespace
}  // namespace fleetc
