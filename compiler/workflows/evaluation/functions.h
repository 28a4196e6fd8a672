// The functions of GitHub's expressions that evaluate all their arguments.
#pragma once

#include <optional>

#include "compiler/workflows/evaluation/facts.h"
#include "compiler/workflows/evaluation/value.h"

namespace fleetc::github {

// Returns an unknown if an argument is unknown, or if GitHub would reject `arguments`.
Value apply_function(const Expression& call, std::span<const Value> arguments, ConstraintSolver& solver);

// `fromJSON` and `toJSON`. Strings keep their origins and their unknown pieces through both.
// Returns nullopt if `text` is not JSON, or has an unknown piece outside a string.
std::optional<Value> parse_json_value(const Value& text);
// GitHub's parser also accepts unquoted keys, more escapes, and trailing text. Text that `parse_json_value` rejects is
// certainly invalid only if this returns false.
bool may_be_lax_json(std::string_view text);
Value format_json_value(const Value& value, const Excerpt& excerpt);

}  // namespace fleetc::github
