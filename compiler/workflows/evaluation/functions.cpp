#include "compiler/workflows/evaluation/functions.h"

#include <fmt/format.h>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// Charges for `value` recursively, because a function may serialize all of it.
void charge_value(const Value& value, PathExplorer& paths) {
  const PathExplorer::RecursionGuard guard(paths);
  paths.spend_work(cost::value + value.text.size() / cost::bytes_per_unit);
  for (const Value& part : value.get_parts()) charge_value(part, paths);
}

std::optional<Value> format_text(std::span<const Value> arguments, const Excerpt& excerpt, PathExplorer& paths) {
  const Value pattern = convert_to_text(arguments.front());
  if (!pattern.is_known()) return std::nullopt;
  const std::string_view text = pattern.text;
  TextSlicer slicer(pattern);
  std::vector<Value> parts;
  const auto append_literal = [&](std::size_t begin, std::size_t end) {
    paths.spend_work(cost::name_run);
    if (begin < end) parts.emplace_back(slicer.slice_text(begin, end)).origin.is_pattern = true;
  };
  const auto reject_pattern = [&](std::string_view problem) {
    paths.add_error({excerpt, fmt::format("the pattern {} {}", quote_code(text), problem),
                     "write `{0}` for the first value, `{1}` for the next, and `{{` or `}}` for a brace"});
    return std::nullopt;
  };
  std::size_t offset = 0;
  for (std::size_t brace = text.find_first_of("{}"); brace < text.size(); brace = text.find_first_of("{}", offset)) {
    if (brace + 1 < text.size() && text[brace + 1] == text[brace]) {
      append_literal(offset, brace + 1);
      offset = brace + 2;
      continue;
    }
    std::string_view rest = text.substr(brace + 1);
    const std::optional<std::size_t> index = take_number<std::size_t>(rest);
    if (text[brace] == '}' || !index || !rest.starts_with('}')) return reject_pattern("has a stray brace");
    if (*index >= arguments.size() - 1) return reject_pattern("names more values than `format` is given");
    append_literal(offset, brace);
    charge_value(parts.emplace_back(arguments[*index + 1]), paths);
    offset = text.size() - rest.size() + 1;
  }
  append_literal(offset, text.size());
  return concatenate_values(parts, excerpt);
}

Value join_items(std::span<const Value> arguments, const Excerpt& excerpt, PathExplorer& paths) {
  if (arguments.front().kind == Value::Kind::Map) return Value::make_text("", excerpt);
  if (arguments.front().kind != Value::Kind::List) return convert_to_text(arguments.front());
  Value separator =
      arguments.size() > 1 && !arguments[1].is_collection() ? arguments[1] : Value::make_text(",", excerpt);
  separator.origin.is_pattern = true;
  std::vector<Value> parts;
  for (Value& item : get_elements(arguments.front())) {
    if (!parts.empty()) charge_value(parts.emplace_back(separator), paths);
    parts.push_back(std::move(item));
  }
  return concatenate_values(parts, excerpt);
}

std::optional<Value> read_json(const Value& text, PathExplorer& paths) {
  std::optional<Value> value = parse_json_value(text);
  if (!value && text.is_known() && !may_be_lax_json(text.text)) {
    const bool is_empty = trim_whitespace(text.text).empty();
    paths.add_error(
        {text.origin.excerpt,
         fmt::format("`fromJSON` is given {}, which is not JSON", is_empty ? "an empty text" : quote_code(text.text)),
         R"(in JSON, text takes quotes, as in `"gpu"` or `["self-hosted", "gpu"]`)", is_empty});
  }
  return value;
}

std::optional<Relation> parse_relation(std::string_view name) {
  if (name == "contains") return Relation::Contains;
  if (name == "startswith") return Relation::StartsWith;
  if (name == "endswith") return Relation::EndsWith;
  return std::nullopt;
}

}  // namespace

Value apply_function(const Expression& call, std::span<const Value> arguments, ConstraintSolver& solver) {
  const std::string_view name = call.text;
  PathExplorer& paths = solver.get_paths();
  for (const Value& argument : arguments) charge_value(argument, paths);
  std::optional<Value> result;
  if (const std::optional<Relation> relation = parse_relation(name)) {
    if (!depends_on_unicode_case(arguments[0], *relation, arguments[1])) {
      result = Value::make_bool(solver.decide_relation(arguments[0], *relation, arguments[1]), call.excerpt);
    }
  } else if (arguments.front().kind != Value::Kind::Unknown) {
    if (name == "format") result = format_text(arguments, call.excerpt, paths);
    if (name == "join") result = join_items(arguments, call.excerpt, paths);
    if (name == "tojson") result = format_json_value(arguments.front(), call.excerpt);
    if (name == "fromjson") {
      // An assumed label set also represents its JSON text.
      const Value& json = arguments.front();
      result = json.kind == Value::Kind::List && json.origin.excerpt.assumed != nullptr
                   ? json
                   : read_json(convert_to_text(json), paths);
    }
  }
  return result ? std::move(*result) : derive_unknown(name, arguments, call.excerpt);
}

}  // namespace fleetc::github
