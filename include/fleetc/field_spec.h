// The name, type and rules of one field of the language.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "fleetc/references.h"

namespace fleetc {

// Omitting one of these pool fields implies a default, such as "no limit". Listing it in `unknown` disables that
// default.
inline constexpr auto unknowable_pool_fields =
    std::to_array<std::string_view>({"max", "labels", "group", "repositories", "cpus", "memory", "gpus"});

enum class Type : std::uint8_t {
  Text,
  Name,
  Label,
  Pattern,
  Glob,
  Hosts,
  FilePath,
  Code,
  Choice,
  AnyCount,
  PositiveCount,
  Fraction,
  Share,
  Decimal,
  Size,
  GpuSize,
  Date,
  Flag,
  Devices,
  Tags,
  Condition,  // An expression that is evaluated for each pool.
};

// What an `amend` does with a field that the pool already states.
enum class AmendPolicy : std::uint8_t {
  RequireEqual,
  Append,
  KeepExisting,
  Ignore,  // The field applies to the `amend` itself, so it is never copied to the pool.
  Forbid,  // `amend` does not have the field.
};

struct FieldSpec {
  std::string_view name;
  Type type = Type::Text;
  std::string_view help;
  bool is_list = false;
  bool required = false;
  bool inherited = true;  // Whether `like` copies it.
  std::optional<Kind> refers_to = {};
  std::span<const std::string_view> choices = {};  // In the order of the model's enum.
  AmendPolicy amend_policy = AmendPolicy::RequireEqual;
};

// These make the fields that need more than a name, a type and a help text.
constexpr FieldSpec make_choice_field(std::string_view name, std::span<const std::string_view> choices,
                                      std::string_view help) {
  return {.name = name, .type = Type::Choice, .help = help, .choices = choices};
}
constexpr FieldSpec make_name_field(std::string_view name, Kind kind, std::string_view help) {
  return {.name = name, .type = kind == Kind::Label ? Type::Label : Type::Name, .help = help, .refers_to = kind};
}
constexpr FieldSpec make_patterns_field(std::string_view name, Kind kind, std::string_view help) {
  return {.name = name, .type = Type::Pattern, .help = help, .is_list = true, .refers_to = kind};
}
constexpr FieldSpec make_list(FieldSpec field) {
  field.is_list = true;
  return field;
}
constexpr FieldSpec make_required(FieldSpec field) {
  field.required = true;
  return field;
}
constexpr FieldSpec make_uninherited(FieldSpec field) {
  field.inherited = false;
  return field;
}
constexpr FieldSpec set_amend_policy(AmendPolicy policy, FieldSpec field) {
  field.amend_policy = policy;
  return field;
}

// Whether `amend` and `override` have the pool's `field`.
constexpr bool is_amendable(const FieldSpec& field) { return field.amend_policy != AmendPolicy::Forbid; }
constexpr bool is_overridable(const FieldSpec& field) {
  return field.name != "like" && field.name != "template" && field.name != "unknown";
}

// Every kind has this field.
inline constexpr FieldSpec description_field =
    set_amend_policy(AmendPolicy::KeepExisting, make_uninherited({"description", Type::Text, "Free text"}));

}  // namespace fleetc
