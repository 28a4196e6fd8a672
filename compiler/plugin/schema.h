// The one table of kinds and fields. Binding, suggestions, completion, hover and the reference all read it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/field_spec.h"

namespace fleetc {

struct Format;

inline constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::Allow) + 1;

struct KindSpec {
  Kind kind;
  std::string_view keyword;
  std::string_view variant;  // The fixed name in `emit torchx`; otherwise empty.
  Type name_type;
  bool may_repeat;
  std::string_view help;
  std::vector<FieldSpec> fields;
  const Format* format = nullptr;  // The format that defines this kind, if any.

  const FieldSpec* find_field(std::string_view name) const;
};

// Returns the language's own kinds and those that `formats` define, in the order of `Kind`.
std::vector<KindSpec> make_schema(std::span<const Format* const> formats);
// `name` matters only for keywords that have variants.
const KindSpec* find_kind(std::string_view keyword, std::string_view name, std::span<const KindSpec> schema);
// "count", "list of hostlists", "`x64`, `arm64`, `arm` or `x86`".
std::string describe_type(const FieldSpec& field);

}  // namespace fleetc
