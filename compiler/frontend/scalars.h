// Parses text as the type of its field.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "compiler/frontend/front_end.h"
#include "compiler/plugin/schema.h"
#include "fleetc/quantities.h"

namespace fleetc {

// A choice is stored as its index among the field's choices. Textual types use `std::monostate`.
using TypedValue = std::variant<std::monostate, Count, Fraction, Memory, GpuMemory, Date, bool, std::string_view>;

// `value` must be text. Reports `bad-value` and returns nullopt if it is invalid for the type of `field`.
std::optional<TypedValue> read_scalar(const Value& value, const FieldSpec& field, const SourceLocation& location,
                                      FrontEnd& front);

}  // namespace fleetc
