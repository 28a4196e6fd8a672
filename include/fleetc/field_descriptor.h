// The row type of the tables in field_tables.h, and generic access to the model member that a row names.
#pragma once

#include <functional>
#include <tuple>
#include <variant>

#include "fleetc/field_spec.h"
#include "fleetc/fleet.h"

namespace fleetc {

// How `emit json` and `diff` write a field.
struct FieldOutput {
  // Default: the field's name with `_` for `-`, and with the unit `_mib` or `_gb` if it is a size.
  std::string_view json_key = {};
  // `{0}` is the value and `{1}` its plural suffix. Default: the field's name and its value.
  std::string_view diff_format = {};
  bool is_minor = false;                 // `diff` prints it only where it distinguishes two kinds of runner.
  bool has_custom_diff = false;          // compiler/analysis/diff decides how to compare it, so the row adds no text.
  std::string_view json_first_key = {};  // For a list that usually has one item: the key of its first item.
};
inline constexpr FieldOutput custom_diff{.has_custom_diff = true};

// The frontend stores the parsed value in `member`, which is null if the frontend resolves the field itself. Outputs
// read `resolved`, which is `member` unless the value is computed; it may be a function of the object.
template <class Member, class Resolved>
struct FieldDescriptor {
  FieldSpec spec;
  Member member;
  FieldOutput output;
  Resolved resolved;
};

template <class Member = std::nullptr_t>
constexpr FieldDescriptor<Member, Member> make_field(FieldSpec spec, Member member = nullptr, FieldOutput output = {}) {
  return {spec, member, output, member};
}
constexpr auto make_field(FieldSpec spec, auto member, FieldOutput output, auto resolved) {
  return FieldDescriptor<decltype(member), decltype(resolved)>{spec, member, output, resolved};
}

// A tuple of FieldDescriptor for the model type `T`.
template <class T>
inline constexpr std::tuple<> field_table;

// Calls `visitor` with each row, in table order.
template <class T>
constexpr void for_each_field(auto&& visitor) {
  std::apply([&](const auto&... fields) { (visitor(fields), ...); }, field_table<T>);
}

// `member` applies to `object` itself, or else to its `requirements` or its `hardware`.
decltype(auto) get_member(auto& object, auto member) {
  if constexpr (std::invocable<decltype(member), decltype(object)>) {
    return std::invoke(member, object);
  } else if constexpr (requires { object.requirements; }) {
    return std::invoke(member, object.requirements);
  } else {
    return std::invoke(member, object.hardware);
  }
}

// An absent or unknown value is `monostate`. Choices, dates and references to declarations are text.
using FieldValue = std::variant<std::monostate, bool, Count, Fraction, Memory, GpuMemory, std::string,
                                std::vector<std::string>, std::vector<Device>, std::vector<Tag>>;

template <class T>
const std::string& get_declared_name(Id<T> id, const Fleet& fleet) {
  const auto tables = std::tie(fleet.accelerators, fleet.machines, fleet.sites, fleet.labels, fleet.jobs);
  return std::get<const Table<T>&>(tables)[id].name;
}

template <class T>
FieldValue make_field_value(const T& value, const Fleet& fleet) {
  if constexpr (std::same_as<T, std::string>) {
    return value.empty() ? FieldValue() : value;
  } else if constexpr (std::constructible_from<FieldValue, T>) {
    return value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? make_field_value(*value, fleet) : FieldValue();
  } else if constexpr (requires { value.location; }) {
    return make_field_value(value.value, fleet);
  } else if constexpr (requires { value.index; }) {
    return get_declared_name(value, fleet);
  } else if constexpr (std::ranges::range<T>) {
    std::vector<std::string> names;
    names.reserve(value.size());
    for (const auto& element : value) {
      FieldValue name = make_field_value(element, fleet);
      names.push_back(name.index() == 0 ? "" : std::get<std::string>(std::move(name)));
    }
    return names;
  } else {
    return std::string(to_string(value));
  }
}

// Returns the resolved value of `field`, which is a row of the table of `object`, or `monostate` if it has none.
FieldValue get_field_value(const auto& field, const auto& object, const Fleet& fleet) {
  if constexpr (std::is_null_pointer_v<decltype(field.resolved)>) {
    return {};
  } else {
    return make_field_value(get_member(object, field.resolved), fleet);
  }
}

}  // namespace fleetc
