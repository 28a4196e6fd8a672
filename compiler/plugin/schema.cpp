#include "compiler/plugin/schema.h"

#include <algorithm>
#include <ranges>

#include "compiler/plugin/format.h"
#include "fleetc/field_tables.h"
#include "support/text.h"

namespace fleetc {
namespace {

template <class T>
std::vector<FieldSpec> list_field_specs() {
  return std::apply([](const auto&... fields) { return std::vector{fields.spec...}; }, field_table<T>);
}

// Adds the variant of `kind` of each format that offers one. `shared` are the fields that all the variants start with.
void add_variants(Kind kind, std::string_view keyword, std::optional<FormatDeclaration> Format::* part,
                  const std::vector<FieldSpec>& shared, std::span<const Format* const> formats,
                  std::vector<KindSpec>& kinds) {
  for (const Format* format : formats) {
    const std::optional<FormatDeclaration>& declaration = format->*part;
    if (!declaration) continue;
    kinds.push_back({kind, keyword, format->name, Type::Name, true, declaration->help, shared, format});
    std::ranges::copy(declaration->fields, std::back_inserter(kinds.back().fields));
  }
}

// clang-format off
void add_model_kinds(std::vector<KindSpec>& kinds) {
  kinds.push_back({Kind::Accelerator, "accelerator", "", Type::Name, false, "A model of GPU or other accelerator", list_field_specs<Accelerator>()});
  kinds.push_back({Kind::Machine, "machine", "", Type::Name, false, "A type of machine", list_field_specs<Machine>()});
  kinds.push_back({Kind::Site, "site", "", Type::Name, false, "A region or data centre: a location that can fail as a whole", list_field_specs<Site>()});
  kinds.push_back({Kind::Pool, "pool", "", Type::Name, false, "A set of identical runners", list_field_specs<Pool>()});
  kinds.push_back({Kind::Node, "node", "", Type::Hosts, true, "Notes on nodes that a pool declares, which reach the runner map as comments", list_field_specs<NodeNote>()});
  kinds.push_back({Kind::Label, "label", "", Type::Label, false, "A label, and who carries it besides the pools that list it", list_field_specs<Label>()});
  kinds.push_back({Kind::External, "external", "", Type::Glob, true, "Labels served by runners that this fleet does not describe, as a glob pattern", list_field_specs<External>()});
  kinds.push_back({Kind::Drain, "drain", "", Type::Hosts, true, "Takes nodes, whole pools or a site out of service", list_field_specs<Drain>()});
  kinds.push_back({Kind::Quota, "quota", "", Type::Name, false, "A limit on the machines behind the pools that match all of its scope", list_field_specs<Quota>()});
  kinds.push_back({Kind::Job, "job", "", Type::Name, false, "Work that the fleet must be able to run", list_field_specs<Job>()});
  kinds.push_back({Kind::Peak, "peak", "", Type::Name, false, "Jobs that must all run at once, each `parallel` times", list_field_specs<Peak>()});
}

void add_file_kinds(std::span<const Format* const> formats, std::vector<KindSpec>& kinds) {
  add_variants(Kind::Read, "read", &Format::read, {
      make_list({"paths", Type::FilePath, "The files to read, with `*` and `?`"})}, formats, kinds);
  const auto list_pool_fields = [](auto predicate) { return list_field_specs<Pool>() | std::views::filter(predicate) | std::ranges::to<std::vector>(); };
  kinds.push_back({Kind::Amend, "amend", "", Type::Pattern, true, "Adds facts to the pools that match, such as those that the files of a `read` cannot state", list_pool_fields(is_amendable)});
  kinds.push_back({Kind::Override, "override", "", Type::Pattern, true, "Replaces fields of the pools that match", list_pool_fields(is_overridable)});
  kinds.push_back({Kind::Assert, "assert", "", Type::Name, false, "A rule that each pool must satisfy", list_field_specs<Assertion>()});
  add_variants(Kind::Emit, "emit", &Format::emit, {
      make_required({"path", Type::FilePath, "Where to write, relative to this file"}),
      make_patterns_field("pools", Kind::Pool, "The pools to include (default: all)")}, formats, kinds);
  kinds.push_back({Kind::AuditWorkflows, "audit", "workflows", Type::Name, true, "Makes `check` test each workflow job's `runs-on`", {
      {"path", Type::FilePath, "The directory of workflows (default: `.github/workflows`)"}}});
  kinds.push_back({Kind::Repository, "repository", "", Type::Pattern, true, "Another repository that runs on this fleet, as `OWNER/NAME`, whose workflows `check` audits", list_field_specs<Repository>()});
  kinds.push_back({Kind::Assume, "assume", "", Type::Pattern, true, "States the values of something that workflows know only at run time, such as `vars.GPU`", list_field_specs<Assumption>()});
  add_variants(Kind::Audit, "audit", &Format::audit, {}, formats, kinds);
  kinds.push_back({Kind::Allow, "allow", "", Type::Code, true, "Waives diagnostics with this code", list_field_specs<Allow>()});
}
// clang-format on

std::string_view get_type_name(Type type) {
  switch (type) {
    case Type::Name: return "name";
    case Type::Label: return "label";
    case Type::Pattern:
    case Type::Glob: return "pattern";
    case Type::Hosts: return "hostlist";
    case Type::FilePath: return "path";
    case Type::Code: return "code";
    case Type::AnyCount:
    case Type::PositiveCount: return "count";
    case Type::Fraction:
    case Type::Share: return "fraction";
    case Type::Decimal: return "decimal";
    case Type::Size: return "size";
    case Type::GpuSize: return "size in GB";
    case Type::Date: return "date";
    case Type::Flag: return "flag";
    case Type::Devices: return "counts by name";
    case Type::Tags: return "texts by name";
    case Type::Condition: return "condition";
    case Type::Text:
    case Type::Choice: break;
  }
  return "text";
}

}  // namespace

std::vector<KindSpec> make_schema(std::span<const Format* const> formats) {
  std::vector<KindSpec> kinds;
  add_model_kinds(kinds);
  add_file_kinds(formats, kinds);
  for (KindSpec& kind : kinds) kind.fields.push_back(description_field);
  return kinds;
}

const FieldSpec* KindSpec::find_field(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &FieldSpec::name);
  return found == fields.end() ? nullptr : &*found;
}

const KindSpec* find_kind(std::string_view keyword, std::string_view name, std::span<const KindSpec> schema) {
  for (const KindSpec& kind : schema) {
    if (kind.keyword == keyword && (kind.variant.empty() || kind.variant == name)) return &kind;
  }
  return nullptr;
}

std::string describe_type(const FieldSpec& field) {
  if (field.type == Type::Choice) return format_names(field.choices, "or");
  const std::string name(get_type_name(field.type));
  return field.is_list ? "list of " + name + "s" : name;
}

}  // namespace fleetc
