// The result of an expression. A value may be wholly or partly unknown, and records its source text.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/workflows/syntax/expression.h"
#include "fleetc/routing.h"

namespace fleetc::github {

struct Origin {
  Excerpt excerpt;                       // For an unknown, the expression that causes it.
  std::vector<const Expression*> reads;  // Each `matrix.x` or `inputs.x` that forwarded it, earliest first.
  bool is_pattern = false;               // The fixed text around a `${{ }}` or a `{0}`.
  // An empty or false value that a run-time condition may exclude.
  bool may_be_guarded = false;
  const Expression* unknown_read = nullptr;  // For an unknown, the read (`vars.X`) that an `assume` can resolve.
};

struct Value {
  enum class Kind : std::uint8_t { Null, Boolean, Number, Text, List, Map, Unknown };
  // Represents each unknown piece in `text`.
  static constexpr std::string_view placeholder_text{&unknown_placeholder, 1};

  Kind kind = Kind::Null;
  Origin origin;
  std::string text;  // For an unknown, its name. Unknowns with the same name are equal.
  double number = 0;
  // A list's items, a map's alternating keys and values, or the pieces of a concatenated text.
  std::shared_ptr<const std::vector<Value>> shared_parts;
  bool has_placeholders = false;

  static Value make_null(const Excerpt& excerpt) { return {Kind::Null, {excerpt}}; }
  static Value make_bool(bool flag, const Excerpt& excerpt) { return {Kind::Boolean, {excerpt}, "", flag ? 1.0 : 0.0}; }
  static Value make_index(std::size_t index) { return {Kind::Number, {}, "", static_cast<double>(index)}; }
  static Value make_text(std::string text, const Excerpt& excerpt) { return {Kind::Text, {excerpt}, std::move(text)}; }
  static Value make_unknown(std::string name, const Excerpt& cause) {
    return {Kind::Unknown, {cause}, std::move(name)};
  }
  static Value make_collection(Kind kind, std::vector<Value> parts, const Excerpt& excerpt);

  bool is_collection() const { return kind == Kind::List || kind == Kind::Map; }
  // Not recursive: a list with unknown items is known to be a list.
  bool is_known() const { return kind != Kind::Unknown && !has_placeholders; }
  std::span<const Value> get_parts() const {
    return shared_parts ? std::span(*shared_parts) : std::span<const Value>();
  }
  // Returns a copy of `part` with this value's `origin.reads` appended to its own.
  Value extract_part(const Value& part) const;
  // Excludes the contents of the parts, which are shared.
  std::size_t estimate_bytes() const { return text.size() + get_parts().size() * sizeof(Value); }
};

// Returns a list's items or a map's values.
std::vector<Value> get_elements(const Value& collection);
// `container[key]` for a known `key`. `get_member` returns a null value if there is no such member.
std::optional<Value> find_member(const Value& container, const Value& key);
Value get_member(const Value& container, const Value& key);
Value get_member(const Value& container, std::string_view key);
Value get_unknown_member(Value unknown, const Value& key);

// GitHub's coercion and comparison rules, for known values.
bool is_truthy(const Value& value);
bool is_loosely_equal(const Value& a, const Value& b);
bool is_loosely_less(const Value& a, const Value& b);
double convert_to_number(const Value& value);

// An unknown is returned unchanged.
Value convert_to_text(Value value);
Value concatenate_values(std::span<const Value> values, const Excerpt& excerpt);
// Returns the characters of `text`, with a placeholder for each unknown piece.
std::string_view get_spelling(const Value& text);
// Returns the pieces of a concatenated text, or any other value as the only piece.
std::vector<Value> split_pieces(const Value& text);

// Splits a text into substrings that keep their origins.
class TextSlicer {
 public:
  explicit TextSlicer(const Value& text) : pieces_(split_pieces(text)), excerpt_(text.origin.excerpt) {}

  // `begin` must not be less than the `end` of the previous call.
  Value slice_text(std::size_t begin, std::size_t end);

 private:
  std::vector<Value> pieces_;
  Excerpt excerpt_;
  std::size_t next_ = 0;
  std::size_t next_offset_ = 0;
};

// Returns the unknown result of `operation`. Its origin is that of the first unknown in `operands`, or `excerpt`.
Value derive_unknown(std::string_view operation, std::span<const Value> operands, const Excerpt& excerpt);
// Distinguishable values have different keys.
std::string make_identity_key(const Value& value);

}  // namespace fleetc::github
