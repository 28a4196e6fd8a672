#include "compiler/frontend/scalars.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/frontend/quantity.h"
#include "compiler/routing/external_labels.h"
#include "grammar/syntax_text.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

// In the diagnostic, `problem` follows the source text, as in "`8x` is not a count".
struct ScalarParseError {
  std::string problem;
  std::string help;
  std::optional<std::string> replacement = {};
};
using ScalarParseResult = std::variant<TypedValue, ScalarParseError>;

ScalarParseResult read_count(std::string_view text, Count minimum) {
  const std::optional<Count> count = parse_count(text);
  if (!count && !parse_rational(text).value_or(0).is_integer() && text.contains('/'))
    return ScalarParseError{"is not a count", "round it with `floor` or `ceil`, as in `${floor(16 / 3)}`"};
  if (!count) return ScalarParseError{"is not a count", "write a whole number, such as `8` or `2_048`"};
  if (*count < minimum) return ScalarParseError{"is too small", fmt::format("write at least {}", minimum)};
  return *count;
}

ScalarParseResult read_fraction(std::string_view text, bool is_share) {
  const std::size_t slash = text.find('/');
  const std::optional<Count> numerator = parse_count(text.substr(0, slash));
  const std::optional<Count> denominator = slash == std::string_view::npos ? 1 : parse_count(text.substr(slash + 1));
  if (!numerator || denominator.value_or(0) == 0) {
    const std::optional<Fraction> decimal = parse_decimal(text);
    if (decimal) return ScalarParseError{"is a decimal, not a fraction", "", to_string(*decimal)};
    return ScalarParseError{"is not a fraction", "write a count or a fraction, such as `1` or `1/8`"};
  }
  const Fraction fraction(*numerator, *denominator);
  if (is_share && (fraction == 0 || fraction > 1)) {
    return ScalarParseError{"is not a share of one machine", "write a fraction above 0 and at most 1, such as `1/8`"};
  }
  return fraction;
}

ScalarParseResult read_decimal(std::string_view text) {
  if (const std::optional<Fraction> number = parse_decimal(text)) return *number;
  return ScalarParseError{"is not a decimal", "write a number without a sign or a currency, such as `12` or `0.0416`"};
}

struct SizeText {
  std::string_view digits;
  std::optional<Fraction> number;
  std::string unit;  // In lower case.
  bool has_space;
};

SizeText split_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789_./"));
  const std::string_view rest = text.substr(digits.size());
  return {digits, parse_rational(digits), fold_case(trim_whitespace(rest)), trim_whitespace(rest) != rest};
}

ScalarParseResult read_size(std::string_view text) {
  struct Unit {
    std::string_view name;
    Fraction mib;
  };
  const std::array<Unit, 5> units = {
      {{"KiB", {1, 1024}}, {"MiB", 1}, {"GiB", 1 << 10}, {"TiB", 1 << 20}, {"PiB", 1 << 30}}};
  const SizeText size = split_size(text);
  if (size.number && size.unit.empty()) {
    return ScalarParseError{fmt::format("has no unit: write `{0}GiB` or `{0}MiB`", size.digits), ""};
  }
  for (const Unit& unit : units) {
    if (!size.number || size.unit.front() != fold_case(unit.name.front())) continue;
    const std::string suggestion = fmt::format("{}{}", size.digits, unit.name);
    const std::string_view rest = std::string_view(size.unit).substr(1);
    if (rest == "b" || rest.empty())
      return ScalarParseError{"is ambiguous", "sizes are binary, as clouds mean them", suggestion};
    if (rest == "i") return ScalarParseError{"lacks the end of its unit", "", suggestion};
    if (rest != "ib") continue;
    if (size.has_space) return ScalarParseError{"has a blank in it", "", suggestion};
    const Memory memory{(*size.number * unit.mib).floor()};
    if (memory.mib > limits::count) throw LimitExceeded({}, "size exceeds the maximum");
    if (memory.mib == 0) return ScalarParseError{"is too small", "write at least `1MiB`"};
    return memory;
  }
  return ScalarParseError{"is not a size", "write a number and a unit, such as `512GiB` or `3_095_781MiB`"};
}

ScalarParseResult read_gpu_size(std::string_view text) {
  const SizeText size = split_size(text);
  if (size.number && size.unit == "gb" && !size.has_space) return GpuMemory{*size.number};
  ScalarParseError error{"is not a GPU's memory", "GPU memory is in GB as its vendor quotes it, such as `80GB`"};
  if (size.number && (size.unit.empty() || size.unit.front() == 'g'))
    error.replacement = fmt::format("{}GB", size.digits);
  return error;
}

ScalarParseResult read_choice(std::string_view text, const FieldSpec& field) {
  const auto found = std::ranges::find(field.choices, text);
  if (found != field.choices.end()) return Count{found - field.choices.begin()};
  std::optional<std::string> suggestion = suggest_name(text, field.choices);
  if (field.name == "arch" && (text == "amd64" || text == "x86_64" || text == "x86-64")) suggestion = "x64";
  if (field.name == "arch" && text == "aarch64") suggestion = "arm64";
  return ScalarParseError{fmt::format("is not a choice for `{}`", field.name),
                          "the choices are " + format_names(field.choices), suggestion};
}

ScalarParseResult read_flag(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  return ScalarParseError{"is not a flag", "write `true` or `false`"};
}

ScalarParseResult read_date(std::string_view text) {
  if (const std::optional<Date> date = Date::parse_iso(text)) return *date;
  return ScalarParseError{"is not a date", "write a day of the calendar as in `2025-11-24`"};
}

ScalarParseResult read_name(const Value& value, const FieldSpec& field) {
  const bool allows_group = field.type == Type::Hosts || field.type == Type::FilePath || field.type == Type::Text;
  if (value.has_bare_group && !allows_group) {
    return ScalarParseError{"holds a range group, but only hostlists expand those",
                            fmt::format("use a `for` loop for several names, or write {} for these very characters",
                                        quote_code(write_string(value.text)))};
  }
  const bool may_be_empty = field.type == Type::Label || (field.type == Type::Text && !field.required);
  if (!may_be_empty && (field.type == Type::Text ? trim_whitespace(value.text) : value.text).empty()) {
    return ScalarParseError{fmt::format("is empty, but `{}` needs text", field.name), "write some"};
  }
  if (field.type == Type::Glob && !is_valid_glob(value.text)) {
    return ScalarParseError{"is not a pattern that actionlint can read",
                            R"(close each `[`, or write `\\[` for the character itself)"};
  }
  return TypedValue();
}

ScalarParseResult read_typed_value(const Value& value, const FieldSpec& field) {
  // A number from an expression has no notation: `${1/2}` is also a decimal, and `${0.5}` is also a fraction.
  if (const std::optional<Fraction> number = value.is_number ? parse_rational(value.text) : std::nullopt) {
    if (field.type == Type::Decimal) return *number;
    if (field.type == Type::Fraction || field.type == Type::Share)
      return read_fraction(to_string(*number), field.type == Type::Share);
  }
  switch (field.type) {
    case Type::AnyCount:
    case Type::Devices: return read_count(value.text, 0);
    case Type::PositiveCount: return read_count(value.text, 1);
    case Type::Fraction: return read_fraction(value.text, false);
    case Type::Share: return read_fraction(value.text, true);
    case Type::Decimal: return read_decimal(value.text);
    case Type::Size: return read_size(value.text);
    case Type::GpuSize: return read_gpu_size(value.text);
    case Type::Choice: return read_choice(value.text, field);
    case Type::Flag: return read_flag(value.text);
    case Type::Date: return read_date(value.text);
    case Type::Tags: return TypedValue(value.text);
    default: return read_name(value, field);
  }
}

}  // namespace

std::optional<TypedValue> read_scalar(const Value& value, const FieldSpec& field, const SourceLocation& location,
                                      FrontEnd& front) {
  front.context.budget.consume_work(
      (field.is_list ? cost::match : cost::value) + value.text.size() / cost::bytes_per_unit, location.span);
  const ScalarParseResult result = run_at_span(location.span, [&] { return read_typed_value(value, field); });
  if (const auto* scalar = std::get_if<TypedValue>(&result)) return *scalar;
  const auto& error = std::get<ScalarParseError>(result);
  std::string message = fmt::format("{} {}", value.text.empty() ? "`\"\"`" : quote_code(value.text), error.problem);
  if (error.replacement) message += fmt::format(": write `{}`", *error.replacement);
  set_fix(front.report_diagnostic(Code::BadValue, location, value.text, std::move(message)).set_help(error.help),
          front.context.sources, value.text, error.replacement);
  return std::nullopt;
}

}  // namespace fleetc
