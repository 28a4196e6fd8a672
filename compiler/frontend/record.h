// A declaration whose fields have been validated against the schema and parsed as their types.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/frontend/evaluator.h"
#include "compiler/frontend/scalars.h"
#include "fleetc/fleet.h"

namespace fleetc {

struct Item {
  std::string_view text;  // For `devices` and `tags`, the key.
  TypedValue value;
  SourceLocation location;
};

struct BoundField {
  const FieldSpec* spec;
  Span key;
  SourceLocation location;      // The location of the whole value.
  std::span<const Item> items;  // Items with an error are omitted.
  bool inherited = false;
  bool keeps_default = false;  // Only `+=` has set it, so `items` are in addition to the default.
  bool is_imported = false;    // It is stated in the file of a `read`.
};

constexpr bool is_record_type(Type type) { return type == Type::Devices || type == Type::Tags; }

// Compares the values. The order of labels and of a record's entries is ignored.
bool are_fields_equal(const BoundField& a, const BoundField& b);

struct Record {
  const KindSpec* kind = nullptr;
  Item name;
  FileId file;
  std::vector<BoundField> fields;
  std::vector<BoundField> additions;           // The fields that are written with `+=`, which are not in `fields`.
  std::optional<DeferredCondition> condition;  // The `require` of an `assert`.
  bool has_error = false;                      // If true, an absent field may be a result of the error.
  bool from_library = false;
  bool is_imported = false;  // True for a pool that a `read` imported.
  std::uint32_t index = 0;   // The index among the fleet's own declarations of this kind.

  const BoundField* find_field(std::string_view field_name) const;
  std::span<const Item> get_items(std::string_view field_name) const;
  const Item* find_item(std::string_view field_name) const;
  // Returns an empty string if the field is absent.
  std::string get_text(std::string_view field_name) const;
  std::vector<std::string> get_texts(std::string_view field_name) const {
    std::vector<std::string> all;
    for (const Item& each : get_items(field_name)) all.emplace_back(each.text);
    return all;
  }
  OptionalField<std::string> get_optional_text(std::string_view field_name) const;
  bool get_flag(std::string_view field_name, bool fallback) const {
    return get_optional_value(get_value<bool>(field_name)).value_or(fallback);
  }
  Declared get_declared() const { return {std::string(name.text), name.location, get_text("description")}; }

  template <class T>
  OptionalField<T> get_value(std::string_view field_name) const {
    const Item* found = find_item(field_name);
    if (found == nullptr) return std::nullopt;
    if constexpr (std::is_enum_v<T>) {
      return Located<T>{static_cast<T>(std::get<Count>(found->value)), found->location};
    } else {
      return Located<T>{std::get<T>(found->value), found->location};
    }
  }
};

// Validates `declaration` against the schema. Returns nullopt if its kind or name is invalid.
std::optional<Record> bind_declaration(Syntax declaration, Trace iteration, Evaluator& evaluator, FrontEnd& front);

}  // namespace fleetc
