// Reads the YAML values of one workflow as expressions, and reports those that GitHub rejects.
#pragma once

#include <initializer_list>
#include <set>
#include <span>
#include <string>

#include "compiler/workflows/syntax/vocabulary.h"

namespace fleetc::github {

// Every scalar has its YAML 1.2 type. `AsText` converts it back to text, so an unquoted `12.10` becomes `12.1`.
enum class ScalarMode : std::uint8_t { AsText, Typed };

// Returns the items of a list, or a scalar as the only item.
std::span<const YamlNode> get_items_or_scalar(const YamlNode* node);
bool has_expression_key(const YamlNode& map);

class ValueReader {
 public:
  ValueReader(const YamlDocument& yaml, std::size_t file_bytes, Diagnostics& diagnostics);

  Excerpt make_excerpt(const YamlNode& node) const { return Excerpt::make_whole(yaml_, node); }
  Diagnostic& report_invalid(Span span, std::string message);
  // Reports a node that is not a mapping, uses a merge key or repeats a key. `description` names it in the message.
  bool expect_map(const YamlNode& node, std::string_view description);
  bool expect_keys(const YamlNode& map, std::string_view description, std::initializer_list<std::string_view> keys);
  // Charges `node` to a budget proportional to the file size, which bounds alias expansion. Throws LimitExceeded.
  void charge_node(const YamlNode& node);

  // Each part with an error becomes `Opaque`.
  Expression read_value(const YamlNode& node, ScalarMode mode, const Vocabulary& vocabulary);
  Expression parse_scalar(const YamlNode& scalar, Expression (&parser)(const Excerpt&), const Vocabulary& vocabulary);
  // Returns whether an expression that was parsed so far reads the input `name`, which is in lower case.
  bool is_input_read(std::string_view name) const { return read_inputs_.contains(name); }

 private:
  Expression read_map(const YamlNode& map, ScalarMode mode, const Vocabulary& vocabulary);

  const YamlDocument& yaml_;
  Diagnostics& diagnostics_;
  std::size_t remaining_budget_;
  std::set<std::string, std::less<>> read_inputs_;
};

}  // namespace fleetc::github
