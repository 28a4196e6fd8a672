// Converts a Record to its model object, as the field table of that type specifies.
#pragma once

#include "compiler/frontend/resolver.h"
#include "fleetc/field_tables.h"

namespace fleetc {

// Stores `item` in `target`, or appends it if `target` is a list. Returns false if `item` is an unresolved reference.
template <class T>
bool store_item(T& target, const Item& item, const BoundField& field, Resolver& resolver) {
  if constexpr (std::same_as<T, std::string>) {
    target = item.text;
  } else if constexpr (std::same_as<T, Device>) {
    target = {std::string(item.text), std::get<Count>(item.value)};
  } else if constexpr (std::same_as<T, Tag>) {
    target = {std::string(item.text), std::string(std::get<std::string_view>(item.value))};
  } else if constexpr (std::is_enum_v<T>) {
    target = static_cast<T>(std::get<Count>(item.value));
  } else if constexpr (requires { target.has_value(); }) {
    if (!store_item(target ? *target : target.emplace(), item, field, resolver)) target.reset();
  } else if constexpr (std::ranges::range<T>) {
    if (!store_item(target.emplace_back(), item, field, resolver)) target.pop_back();
  } else if constexpr (requires { target.location; }) {
    target.location = (requires { target.value.emplace_back(); }) ? field.location : item.location;
    return store_item(target.value, item, field, resolver);
  } else if constexpr (requires { target.index; }) {
    const Record* record = resolver.get_declarations().resolve_name(*field.spec->refers_to, item);
    if (record == nullptr) return false;
    target = {record->index};
    if constexpr (std::same_as<T, MachineId>) target = resolver.resolve_machine(*record);
    if constexpr (std::same_as<T, AcceleratorId>) target = resolver.resolve_accelerator(*record);
  } else {
    target = std::get<T>(item.value);
  }
  return true;
}

// A member whose field is absent keeps its default value, and has the location of the declaration.
template <class T>
T build_object(const Record& record, Resolver& resolver) {
  T object{};
  static_cast<Declared&>(object) = record.get_declared();
  for_each_field<T>([&](const auto& field) {
    if constexpr (!std::is_null_pointer_v<decltype(field.member)>) {
      auto& target = get_member(object, field.member);
      if constexpr (requires { target.location; }) target.location = object.location;
      if (const BoundField* bound = record.find_field(field.spec.name)) {
        for (const Item& item : bound->items) store_item(target, item, *bound, resolver);
      }
    }
  });
  return object;
}

}  // namespace fleetc
