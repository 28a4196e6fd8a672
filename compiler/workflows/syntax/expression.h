// GitHub's `${{ }}` expressions, and the YAML values around them, as one tree.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/workflows/syntax/excerpt.h"

namespace fleetc::github {

struct Expression {
  enum class Kind : std::uint8_t {
    Null,
    Boolean,
    Number,
    Text,
    List,
    Map,            // Alternating keys and values.
    Merge,          // The mappings that `${{ insert }}` keys combine into one.
    Interpolation,  // Text with expressions in it.
    Context,        // The context `text`, then one operand for each `.key` or `[key]`.
    Access,         // The same on the first operand.
    Wildcard,       // The key `*`.
    Call,           // Of the function `text`.
    Not,
    And,
    Or,
    Comparison,  // By the operator `text`.
    Opaque,      // Failed to parse, so its value is unknown.
  };

  Kind kind = Kind::Null;
  Excerpt excerpt;
  std::string text;  // Names of contexts and functions are in lower case.
  double number = 0;
  std::vector<Expression> operands;

  bool is_collection() const { return kind == Kind::List || kind == Kind::Map; }
  // True for literals, and for lists and maps of them.
  bool is_constant() const;
};

inline bool has_expression(std::string_view text) { return text.contains("${{"); }
// Returns whether `scalar`, parsed as `parsed`, has text outside its `${{ }}`, including whitespace.
bool has_text_beside_expression(const Expression& parsed, std::string_view scalar);

// Both throw ValidationError. A scalar of one `${{ }}` and surrounding whitespace yields only that expression.
Expression parse_interpolated(const Excerpt& scalar);
// In an `if:`, the `${{ }}` is optional.
Expression parse_condition(const Excerpt& scalar);
// Parses each `${{ }}` in `scalar` as parentheses. Returns nullopt if the result is not an expression.
std::optional<Expression> parse_intended_condition(const Excerpt& scalar);

// `true` or `false` in the letter cases of YAML 1.2.
std::optional<bool> parse_boolean(std::string_view text);
// Decimal, `0x` or `0o`, as in expressions and in YAML 1.2.
std::optional<double> parse_number(std::string_view text);
// The same, or `Infinity` with or without a sign, which is a number only in expressions.
std::optional<double> parse_number_or_infinity(std::string_view text);
// Returns the text that GitHub converts `number` to.
std::string format_js_number(double number);

}  // namespace fleetc::github
