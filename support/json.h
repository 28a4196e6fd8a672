// The JSON type, serializer and document parser. Code that builds or inspects a `Json` also includes
// <nlohmann/json.hpp>, which is slow to compile. Do not call `dump` or `parse` there: each instantiation takes seconds.
#pragma once

#include <expected>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "fleetc/quantities.h"
#include "fleetc/source.h"

namespace fleetc {

using Json = nlohmann::ordered_json;

// Returns an integer if `number` is one, and otherwise a floating-point approximation.
Json make_json(Fraction number);

// Replaces invalid UTF-8 and escapes `##[`, which GitHub's runner reads as a command. With `is_ascii_only`, users' text
// cannot control a terminal either. A negative `indent` gives one line.
std::string serialize_json(const Json& value, int indent = -1, bool is_ascii_only = true);

struct JsonMetrics {
  std::optional<std::size_t> length;  // Empty if the array or object is not closed.
  std::size_t value_count = 0;
  std::size_t member_count = 0;  // A repeated key counts each time.
};

// Scans to the end of the first array or object in `text` without allocating. Throws LimitExceeded past the maximum
// depth; `start` is the location of `text` for that error.
JsonMetrics measure_json(std::string_view text, Span start = {});

// The error is the offset of the first invalid byte, or 0 for a number that is out of range. Members are sorted by key,
// and the last value of a repeated key is kept. Throws as `measure_json` does.
std::expected<Json, std::size_t> parse_json(std::string_view text);
// Returns only the error of `parse_json`.
std::optional<std::size_t> find_json_error(std::string_view text);
// `literal` must be a valid JSON string, with its quotes.
std::string decode_json_string(std::string_view literal);

}  // namespace fleetc
