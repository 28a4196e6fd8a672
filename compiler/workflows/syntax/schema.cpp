#include "compiler/workflows/syntax/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

using SchemaKeys = std::span<const std::string_view>;

// clang-format off
constexpr auto job_keys = std::to_array<std::string_view>({
    "uses", "with", "secrets",
    "name", "needs", "if", "permissions", "concurrency", "strategy",
    "runs-on", "timeout-minutes", "cancel-timeout-minutes", "continue-on-error", "container", "services", "env",
    "environment", "outputs", "defaults", "steps", "snapshot"});
// clang-format on
constexpr SchemaKeys calling_job_keys = SchemaKeys(job_keys).first(9);
constexpr SchemaKeys running_job_keys = SchemaKeys(job_keys).subspan(3);
// These appear directly under a job if their indentation is wrong.
constexpr auto nested_job_keys = std::to_array<std::string_view>(
    {"matrix", "include", "exclude", "max-parallel", "fail-fast", "group", "labels", "image", "options"});
constexpr auto container_keys = std::to_array<std::string_view>(
    {"image", "options", "env", "ports", "volumes", "credentials", "entrypoint", "command"});
constexpr auto input_keys = std::to_array<std::string_view>({"type", "required", "default", "description", "options"});
constexpr auto input_types = std::to_array<std::string_view>({"string", "boolean", "number", "choice", "environment"});

// GitHub adds keys over time, and each of its keys is at least a lower-case word.
bool may_be_future_key(std::string_view key, SchemaKeys keys) {
  const auto is_key_character = [](char c) { return (c >= 'a' && c <= 'z') || c == '-'; };
  return key.size() > 3 && std::ranges::all_of(key, is_key_character) && !std::ranges::contains(job_keys, key) &&
         !std::ranges::contains(nested_job_keys, key) && !find_similar_name(key, keys);
}

class SchemaChecker {
 public:
  explicit SchemaChecker(ValueReader& reader) : reader_(reader) {}

  void check_job(const YamlNode& job, bool is_call) {
    const SchemaKeys keys = is_call ? calling_job_keys : running_job_keys;
    const std::string_view description = is_call ? "a job with `uses`" : "a job with `runs-on`";
    // `uses` beside `runs-on` has its own message.
    if (is_call || job.find("uses") == nullptr) check_keys(job, description, keys);
    for (const auto& [key, value] : job.get_entries()) {
      const std::string_view name = key.get_text();
      if (!std::ranges::contains(keys, name)) continue;
      if (name == "needs" && !value.is_scalar() && !value.is_list()) report_kind(value, key, "a job id or a list");
      if (name == "with" || name == "outputs") check_scalar_map(key, value);
      if (name == "strategy") check_strategy(key, value);
      if (name == "container") check_container(key, value, false);
      if (name == "services" && !has_expression(value.get_text()) && reader_.expect_map(value, "`services`")) {
        for (const YamlEntry& service : value.get_entries()) check_container(service.key, service.value, true);
      }
    }
  }

  void check_input(const YamlEntry& input, bool is_call) {
    const YamlNode& fields = input.value;
    const std::string description = "input " + quote_code(input.key.get_text());
    if ((!is_call && fields.is_null()) || !reader_.expect_map(fields, description)) return;
    if (!check_keys(fields, description, SchemaKeys(input_keys).first(is_call ? 4 : 5))) return;
    const YamlNode* type = fields.find("type");
    const SchemaKeys types = SchemaKeys(input_types).first(is_call ? 3 : 5);
    if (type == nullptr ? is_call : !std::ranges::contains(types, type->get_text())) {
      report_error(type != nullptr ? *type : input.key, description + " has no valid `type`",
                   "set `type` to " + format_names(types, "or"));
      return;
    }
    const std::string_view type_name = type != nullptr ? type->get_text() : "string";
    const YamlNode* options = fields.find("options");
    if (type_name == "choice" ? options == nullptr || options->get_items().empty() : options != nullptr) {
      report_error(input.key, description + " must have both `type: choice` and a list of `options`, or neither",
                   "correct its `type` or its `options`");
    }
    for (const auto& [key, value] : fields.get_entries()) {
      const std::string_view name = key.get_text();
      const bool is_boolean = name == "required" || (name == "default" && type_name == "boolean");
      const bool is_computed = name == "default" && is_call && has_expression(value.get_text());
      if (is_boolean && !is_computed && !(parse_boolean(value.get_text()) && (value.is_bare() || !is_call))) {
        report_kind(value, key, "`true` or `false` without quotes");
      } else if (name == "default") {
        is_call ? check_scalar(key, value) : check_literal(key, value);
      }
      if (name == "options") std::ranges::for_each(value.get_items(), [&](auto& item) { check_literal(key, item); });
    }
  }

 private:
  void report_error(const YamlNode& node, std::string message, std::string help) {
    reader_.report_invalid(node.get_use_span(), std::move(message)).set_help(std::move(help));
  }

  void report_kind(const YamlNode& value, const YamlNode& key, std::string_view expected) {
    report_error(value.is_null() ? key : value,
                 fmt::format("{} takes {}, not {}", quote_code(key.get_text()), expected,
                             value.is_scalar() ? quote_code(value.get_text()) : std::string(value.describe_kind())),
                 "correct the value, or remove the key");
  }

  bool check_keys(const YamlNode& map, std::string_view description, SchemaKeys keys, bool allows_expressions = false) {
    bool is_valid = true;
    for (const YamlEntry& entry : map.get_entries()) {
      const std::string_view key = entry.key.get_text();
      if (std::ranges::contains(keys, key) || (allows_expressions && has_expression(key))) continue;
      reader_.charge_node(entry.key);
      if (may_be_future_key(key, keys)) continue;
      report_error(entry.key, fmt::format("{} has no key {}", description, quote_code(key)),
                   format_suggestion(key, keys, "remove it, or check its indentation"));
      is_valid = false;
    }
    return is_valid;
  }

  void check_scalar(const YamlNode& key, const YamlNode& value) {
    if (value.is_list() || value.is_map()) report_kind(value, key, "text, a number or a boolean");
  }

  void check_literal(const YamlNode& key, const YamlNode& value) {
    check_scalar(key, value);
    if (has_expression(value.get_text())) report_kind(value, key, "a value without `${{ }}`");
  }

  void check_scalar_map(const YamlNode& key, const YamlNode& map) {
    if (!reader_.expect_map(map, quote_code(key.get_text()))) return;
    for (const YamlEntry& entry : map.get_entries()) check_scalar(entry.key, entry.value);
  }

  void check_strategy(const YamlNode& strategy_key, const YamlNode& strategy) {
    if (strategy.is_null()) report_kind(strategy, strategy_key, "a mapping");
    for (const auto& [key, value] : strategy.get_entries()) {
      const std::string_view text = value.get_text();
      // The evaluation reports any other `max-parallel` that is not a number.
      if (key.get_text() == "max-parallel" &&
          (text.empty() ? value.is_scalar() : !value.is_bare() && parse_number(text)))
        report_kind(value, key, "a number without quotes");
      if (key.get_text() == "fail-fast" && has_expression(text)) {
        reader_.read_value(value, ScalarMode::Typed, vocabulary::strategy);
      } else if (key.get_text() == "fail-fast" && !(value.is_bare() && parse_boolean(text))) {
        report_kind(value, key, "`true` or `false` without quotes");
      }
    }
  }

  void check_container(const YamlNode& key, const YamlNode& container, bool is_service) {
    if (container.is_list() || (is_service && container.is_null()))
      report_kind(container, key, "an image or a mapping");
    const std::string description = quote_code(key.get_text());
    if (!container.is_map() || !reader_.expect_map(container, description)) return;
    if (!check_keys(container, description, SchemaKeys(container_keys).first(is_service ? 8 : 6), true)) return;
    if (container.find("image") == nullptr && !has_expression_key(container))
      report_error(key, description + " has no `image`", "add `image`, or check its indentation");
    for (const YamlEntry& entry : container.get_entries()) {
      if (entry.key.get_text() == "image" || entry.key.get_text() == "options") check_scalar(entry.key, entry.value);
    }
  }

  ValueReader& reader_;
};

}  // namespace

void check_job_id(const YamlNode& id, ValueReader& reader) {
  constexpr std::size_t max_id_length = 99;
  const std::string_view text = id.get_text();
  const auto is_id_character = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  if (!text.empty() && (is_letter(text.front()) || text.front() == '_') && !text.starts_with("__") &&
      text.size() <= max_id_length && std::ranges::all_of(text, is_id_character))
    return;
  reader.report_invalid(id.get_span(), fmt::format("{} is not a valid job id", quote_code(text)))
      .set_help(fmt::format("use at most {} letters, digits, `-` and `_`, and start with a letter or a single `_`",
                            max_id_length));
}

void check_job_schema(const YamlNode& job, bool is_call, ValueReader& reader) {
  SchemaChecker(reader).check_job(job, is_call);
}

void check_input_schema(const YamlEntry& input, bool is_call, ValueReader& reader) {
  SchemaChecker(reader).check_input(input, is_call);
}

}  // namespace fleetc::github
