#include "importers/scale_config/runner_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "compiler/frontend/library.h"
#include "importers/common/config_fields.h"
#include "stdlib/library.h"
#include "support/algorithms.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view autoscaler = "the autoscaler";
constexpr auto type_keys =
    std::to_array<std::string_view>({"ami", "ami_experiment", "disk_size", "instance_type", "is_ephemeral", "labels",
                                     "max_available", "min_available", "os", "variants"});

// Each key of a variant replaces that of its base; values are not merged.
struct RunnerType {
  Located<std::string> name;
  const ConfigValue* base = nullptr;
  const ConfigValue* variant = &ConfigValue::get_absent();

  const ConfigValue& operator[](std::string_view key) const {
    return is_from_base(key) ? (*base)[key] : (*variant)[key];
  }
  // The autoscaler applies defaults and trims whitespace only in the values of a base type.
  bool is_from_base(std::string_view key) const { return (*variant)[key].is_absent(); }
};

// Parses `value` by YAML 1.2, which has no `1_000` or `0b1`, and in which `010` is 10 and `0o10` is 8.
std::optional<double> parse_core_number(const ConfigValue& value) {
  if (!value.is_scalar() || !value.is_unquoted) return std::nullopt;
  std::string_view text = value.text;
  if (text.starts_with("0x") || text.starts_with("0o")) {
    const auto integer = parse_number<std::uint64_t>(text.substr(2), text[1] == 'x' ? 16 : 8);
    return integer.transform([](std::uint64_t number) { return static_cast<double>(number); });
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  return text.find_first_not_of("0123456789.eE+-") == std::string_view::npos ? parse_number<double>(text)
                                                                             : std::nullopt;
}

// Parses `value` by YAML 1.2, in which `yes` and `no` are strings.
std::optional<bool> parse_core_bool(const ConfigValue& value) {
  const bool is_bool = equals_ignoring_case(value.text, "true") || equals_ignoring_case(value.text, "false");
  return is_bool ? value.get_bool() : std::nullopt;
}

bool may_be_string(const ConfigValue& value) {
  return value.is_unknown() || (value.is_scalar() && !parse_core_number(value) && !parse_core_bool(value));
}

// Returns a copy of `value` whose text is the same number in YAML 1.1, which the shared field readers parse.
ConfigValue normalize_number(ConfigValue value, std::string& text_storage) {
  if (const std::optional<double> number = parse_core_number(value))
    value.text = text_storage = fmt::to_string(*number);
  return value;
}

void report_type_warning(const SourceLocation& location, std::string_view subject, std::string message,
                         std::string help, Context& context) {
  context.diagnostics.add_diagnostic(Code::SettingIgnored, location, subject, std::move(message))
      .set_help(std::move(help))
      .severity = Severity::Warning;
}

// Reports the values of a base type on which the autoscaler throws an exception, and returns false if there is one.
bool check_base_values(const ConfigValue& base, Context& context) {
  bool is_valid = true;
  const auto require_value = [&](bool condition, const ConfigValue& value, std::string_view expected) {
    if (condition) return;
    report_invalid_value(value, expected, context).set_help("correct it; until then no runner of any type starts");
    is_valid = false;
  };
  const ConfigValue& labels = base["labels"];
  require_value(!base.is_unset(), base, "a mapping with keys such as `instance_type`");
  require_value(labels.is_unset() || labels.is_list() || labels.is_unknown(), labels, "a list, as in `[gpu]`");
  for (const ConfigValue& label : labels.get_items()) require_value(may_be_string(label), label, "a string, in quotes");
  require_value(base["ami"].is_unset() || may_be_string(base["ami"]), base["ami"], "a string");
  return is_valid;
}

// Inserts `variant` after the deployment prefix of `base`.
std::string make_variant_name(std::string_view base, std::string_view variant) {
  constexpr std::array<std::string_view, 4> prefixes = {"lf.c.", "lf.", "c.", ""};
  const std::string_view prefix = *std::ranges::find_if(prefixes, [&](auto start) { return base.starts_with(start); });
  return fmt::format("{}{}.{}", prefix, variant, base.substr(prefix.size()));
}

bool check_type_entry(const ConfigValue& entry, Context& context) {
  report_misspelled_keys(entry, type_keys, autoscaler, context);
  if (is_templated(entry.key)) {
    context.diagnostics
        .add_diagnostic(Code::BadValue, entry.key_span, entry.key, "a template has yet to fill in this name")
        .set_help("read the file that is made from this one");
    return false;
  }
  if (const ConfigValue& merge = entry["<<"]; merge.is_map() || merge.is_list()) {
    report_type_warning(merge.key_span, entry.key, "the autoscaler parses YAML 1.2, in which `<<` inherits nothing",
                        "write out the keys, or use `variants`", context);
  }
  if (entry.is_map() || entry.is_unset() || entry.is_unknown()) return true;
  report_invalid_value(entry, "a mapping", context).set_help("write keys such as `instance_type` under it");
  return false;
}

bool check_is_mapping(const ConfigValue& value, Context& context) {
  if (value.is_map() || value.is_unset()) return true;
  report_invalid_value(value, "a mapping of names", context).set_help("write `NAME:` for each, with its keys under it");
  return false;
}

// Returns each type followed by its variants. A variant replaces a type of the same name.
std::vector<RunnerType> expand_variants(const ConfigValue& type_entries, Context& context) {
  std::vector<RunnerType> types;
  std::unordered_map<std::string, std::size_t> index_by_name;
  const auto add_type = [&](RunnerType type) {
    context.budget.consume_work(cost::declaration + type.name.value.size() + type.base->compute_copy_cost(),
                                type.name.location.span);
    const auto [position, is_new] = index_by_name.try_emplace(type.name.value, types.size());
    if (is_new) return types.push_back(std::move(type));
    RunnerType& replaced = types[position->second];
    if (!type.variant->is_absent()) std::swap(replaced, type);
    context.diagnostics
        .add_diagnostic(Code::SettingIgnored, type.name.location, type.name.value,
                        fmt::format("a variant of the same name replaces {}", quote_code(type.name.value)))
        .add_note("the variant is here", replaced.name.location.span)
        .set_help("rename or remove one of them")
        .severity = Severity::Warning;
  };
  for (const ConfigValue& base : type_entries.get_entries()) {
    if (!check_type_entry(base, context) || !check_base_values(base, context)) continue;
    add_type({{base.key, base.key_span}, &base});
    if (base.is_unknown() || !check_is_mapping(base["variants"], context)) continue;
    for (const ConfigValue& variant : base["variants"].get_entries()) {
      if (!check_type_entry(variant, context)) continue;
      const std::string name = make_variant_name(base.key, variant.key);
      if (variant.kind == ConfigValue::Kind::Null) {
        report_type_warning(variant.key_span, name,
                            fmt::format("the autoscaler skips the variant {}, because it is null", quote_code(name)),
                            "write `{}` for a variant that changes no key", context);
        continue;
      }
      add_type({{name, variant.key_span}, &base, &variant});
    }
  }
  return types;
}

bool has_only_allowed_characters(std::string_view name) {
  const auto is_allowed = [](char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '-'; };
  return !name.empty() && std::ranges::all_of(name, is_allowed);
}

// The result completes the message "the autoscaler drops this type, because ".
OptionalField<std::string> find_rejection_reason(const RunnerType& type) {
  const auto make_reason = [&](const ConfigValue& value, std::string reason) {
    return Located<std::string>{std::move(reason), value.is_absent() ? type.name.location : value.span};
  };
  const auto is_invalid_name = [&type](const ConfigValue& name, std::string_view key) {
    const std::string_view text = type.is_from_base(key) ? trim_whitespace(name.text) : name.text;
    return !name.is_unknown() && !(name.is_scalar() && has_only_allowed_characters(text));
  };
  constexpr std::string_view rule = "may hold only letters, digits, `.` and `-`";
  if (!has_only_allowed_characters(type.name.value)) return {{fmt::format("a name {}", rule), type.name.location}};
  const ConfigValue& instance = type["instance_type"];
  if (instance.is_unset()) return make_reason(instance, "it has no `instance_type`");
  if (is_invalid_name(instance, "instance_type"))
    return make_reason(instance, fmt::format("an instance type {}", rule));
  const ConfigValue& os = type["os"];
  if (!os.is_unknown() && os.text != "linux" && os.text != "windows") {
    return make_reason(os, "its `os` must be `linux` or `windows`");
  }
  for (const ConfigValue& label : type["labels"].get_items()) {
    if (!may_be_string(label)) return make_reason(label, "a label is not a string");
    if (is_invalid_name(label, "labels")) return make_reason(label, fmt::format("a label {}", rule));
  }
  for (const std::string_view key : {"disk_size", "max_available", "min_available"}) {
    const ConfigValue& count = type[key];
    if (count.is_absent() || count.is_unknown() || parse_core_number(count)) continue;
    if (key == "min_available" && type.is_from_base(key) && (count.is_unset() || parse_core_bool(count) == false))
      continue;
    return make_reason(count, fmt::format("its `{}` is not a number", key));
  }
  const ConfigValue& experiment = type["ami_experiment"];
  const ConfigValue& percentage = experiment["percentage"];
  if (!experiment.is_unset() &&
      !(may_be_string(experiment["ami"]) && (percentage.is_unknown() || parse_core_number(percentage))))
    return make_reason(experiment, "its `ami_experiment` needs a string `ami` and a numeric `percentage`");
  return std::nullopt;
}

void set_max_available(const RunnerType& type, ImportedPool& pool, Context& context) {
  const ConfigValue& ephemeral = type["is_ephemeral"];
  const bool is_ephemeral = parse_core_bool(ephemeral).value_or(false);
  if (!parse_core_bool(ephemeral) && !ephemeral.is_unset() && !ephemeral.is_unknown()) {
    report_invalid_value(ephemeral, "`true` or `false`", context).set_help("write it without quotes");
  }
  std::string max_available_text;
  const ConfigValue max_available = normalize_number(type["max_available"], max_available_text);
  pool.omitted_fields.emplace_back("max");
  if (!max_available.is_unknown() && max_available.get_number().value_or(0) <= 0) return;
  if (is_ephemeral) {
    report_ignored_entry(max_available,
                         "the autoscaler ignores `max_available` for an ephemeral type, which has no limit", context)
        .set_help("remove it, or set `is_ephemeral: false`")
        .severity = Severity::Warning;
  } else if (!record_if_unknown(ephemeral, "max", pool) && !record_if_unknown(max_available, "max", pool)) {
    pool.max = read_count_value(max_available, context);
  }
}

ImportedPool convert_runner_type(const RunnerType& type, Context& context) {
  ImportedPool pool{.name = type.name, .labels = {type.name}, .start_label = type.name};
  if (!record_if_unknown(type["os"], "os", pool)) pool.os = {*parse_os(type["os"].text), type["os"].span};
  add_machine(type["instance_type"], "aws", pool, context);
  std::string disk_size_text;
  set_disk(normalize_number(type["disk_size"], disk_size_text), pool);
  set_max_available(type, pool, context);
  const ConfigValue& labels = type["labels"];
  if (!record_if_unknown(labels, "labels", pool) && !labels.is_unset() && !labels.is_list()) {
    report_invalid_value(labels, "a list", context).set_help("write it in brackets, as in `[gpu]`");
  }
  for (const ConfigValue& label : labels.get_items()) {
    if (!record_if_unknown(label, "labels", pool))
      add_pool_label({std::string(trim_whitespace(label.text)), label.span}, pool);
  }
  remove_duplicate_labels(pool);
  return pool;
}

using ArchByMachine = std::unordered_map<std::string, std::optional<Arch>>;

std::string get_machine_name(const RunnerType& type) { return fmt::format("aws.{}", type["instance_type"].text); }

ArchByMachine load_architectures(std::span<const RunnerType> types, Context& context) {
  std::vector<std::string> names = transform_to_vector(types, get_machine_name);
  sort_unique(names);
  std::erase_if(names, [](const std::string& name) { return !find_in_library(LibrarySection::Machines, name); });
  context.budget.consume_work(names.size() * cost::file);
  ArchByMachine architectures;
  const Fleet library = load_library_machines(names);
  for (const Machine& machine : library.machines) architectures.emplace(machine.name, machine.hardware.arch);
  return architectures;
}

// The name of a Linux type selects its image. Returns false after it reports that the image cannot boot.
bool check_image_arch(const RunnerType& type, const ArchByMachine& architectures, Context& context) {
  const auto machine = architectures.find(get_machine_name(type));
  if (type["os"].text != "linux" || !type["ami"].is_unset() || machine == architectures.end()) return true;
  const Arch image_arch = type.name.value.contains(".arm64") ? Arch::Arm64 : Arch::X64;
  if (machine->second.value_or(image_arch) == image_arch) return true;
  report_type_warning(
      type.name.location, type.name.value,
      fmt::format("{} cannot launch: its name selects the {} image, but {} is {}", quote_code(type.name.value),
                  to_string(image_arch), quote_code(type["instance_type"].text), to_string(*machine->second)),
      "put `.arm64` in the name of each arm64 type and of no other, or state an `ami`", context);
  return false;
}

// An idle runner can still take such a job, so the pool remains.
void check_webhook_labels(const ImportedPool& pool, Context& context) {
  for (const auto& [label, location] : pool.labels) {
    for (const std::string_view hosted_prefix : {"ubuntu-", "windows-", "macos-"}) {
      if (!label.contains(hosted_prefix)) continue;
      report_type_warning(location, label,
                          fmt::format("the autoscaler's webhook discards a job that asks for {}, as that contains `{}`",
                                      quote_code(label), hosted_prefix),
                          "replace that `-` with `.`; until then such a job starts no runner", context);
    }
  }
}

}  // namespace

void read_runner_types(const ConfigValue& document, ImportedFleet& imported, Context& context) {
  constexpr std::array<std::string_view, 1> keys = {"runner_types"};
  const ConfigValue& types = document[keys.front()];
  if (types.is_absent()) report_misspelled_keys(document, keys, autoscaler, context);
  if (!check_is_mapping(types, context)) return;
  const std::vector<RunnerType> expanded_types = expand_variants(types, context);
  const ArchByMachine architectures = load_architectures(expanded_types, context);
  for (const RunnerType& type : expanded_types) {
    if (const OptionalField<std::string> reason = find_rejection_reason(type)) {
      report_type_warning(
          reason->location, type.name.value,
          fmt::format("the autoscaler drops {}, because {}", quote_code(type.name.value), reason->value),
          "correct it; until then no runner of this type starts", context);
    } else if (check_image_arch(type, architectures, context)) {
      check_webhook_labels(imported.pools.emplace_back(convert_runner_type(type, context)), context);
    }
  }
}

}  // namespace fleetc
