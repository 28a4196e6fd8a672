// An evaluated but untyped value, with every `${...}` substituted. It points into the sources and into an Arena.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

#include "fleetc/source.h"

namespace fleetc {

struct Value {
  // `Invalid` marks a value whose error is already reported. It causes no further diagnostic. `Unknown` is the result
  // of an operation on `Null` in a deferred condition. Numbers, sizes, `true` and `false` are `Text`.
  enum class Kind : std::uint8_t { Invalid, Text, List, Fields, Null, Unknown };

  Kind kind = Kind::Invalid;
  bool has_bare_group = false;  // The text contains an unquoted `[...]`.
  Span span;                    // For a lone `${name}`, the span of the value in the `let` or the loop.
  std::string_view text;
  std::span<const Value> items;  // For `Fields`, alternating names and values.
  std::size_t node_count = 1;    // The number of values that a traversal visits, capped at the work limit.
  std::uint16_t depth = 0;       // The number of nested lists and records.
  bool is_number = false;        // A literal or computed number or size, which `==` compares numerically.
  bool is_literal = false;       // A list or record that is written in the source.
  bool is_open = false;          // A record in which a missing field is `null` and not an error.
};

// Returns "a list", "a record", "`null`" or the quoted text.
std::string describe_value(const Value& value);
// Returns an abbreviation of `value` for a note or a hover.
std::string summarize_value(const Value& value);

// Throws LimitExceeded if a text of `byte_count` bytes is too long.
void check_text_length(std::size_t byte_count, Span span);

// Calls `visit` with each non-list value in `value`, recursively.
template <class Visit>
void for_each_flattened(const Value& value, Visit&& visit) {
  if (value.kind != Value::Kind::List) return visit(value);
  for (const Value& item : value.items) for_each_flattened(item, visit);
}

// Stores trivially destructible data until the compilation ends.
class Arena {
 public:
  template <class T>
  std::span<const T> copy_items(std::span<const T> items) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (items.empty()) return {};
    T* copy = std::pmr::polymorphic_allocator<T>(&memory_).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

  std::string_view copy_text(std::string_view text) { return {copy_items<char>(text).data(), text.size()}; }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace fleetc
