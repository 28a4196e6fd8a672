// A value in a runner configuration file. Unlike plain YAML it can be unknown, as with a template placeholder, and it
// can be merged with another, as Helm merges values files. Each child keeps its source span.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/diagnostics.h"
#include "support/yaml.h"

namespace fleetc {

// Parse an unquoted scalar by the rules of YAML 1.1, which Helm and Kubernetes use.
std::optional<double> parse_yaml_number(std::string_view source_text);
std::optional<bool> parse_yaml_bool(std::string_view source_text);

// Returns whether `text` contains a template placeholder, such as `${NAME}`, `{{ .name }}` or `<name>`.
bool is_templated(std::string_view text);

// Its string views are valid for the lifetime of the YAML document that it was converted from.
struct ConfigValue {
  enum class Kind : std::uint8_t { Absent, Null, Unknown, Scalar, List, Map };
  // Maps a span in YAML that is embedded in a string to the span in the enclosing file.
  using Relocation = std::function<Span(Span)>;

  static ConfigValue convert_yaml(const YamlNode& node, Budget& budget, const Relocation& relocate = {});
  // `cause` completes the message "... is not known, because ", and must outlive the value.
  static ConfigValue make_unknown(Span value_span, std::string_view cause);
  static const ConfigValue& get_absent();

  bool is_absent() const { return kind == Kind::Absent; }
  bool is_unknown() const { return kind == Kind::Unknown; }
  bool is_scalar() const { return kind == Kind::Scalar; }
  bool is_list() const { return kind == Kind::List; }
  bool is_map() const { return kind == Kind::Map; }
  // Whether the value is unknown because its own text contains a template placeholder.
  bool is_template() const { return is_unknown() && reason.empty(); }
  // Whether `text` is set, with or without template placeholders.
  bool has_text() const { return is_scalar() || is_template(); }
  // Absent, null or an empty string, all of which the supported tools treat as "not set".
  bool is_unset() const { return kind == Kind::Absent || kind == Kind::Null || (is_scalar() && text.empty()); }
  std::optional<double> get_number() const {
    return is_scalar() && is_unquoted ? parse_yaml_number(text) : std::nullopt;
  }
  std::optional<bool> get_bool() const { return is_scalar() && is_unquoted ? parse_yaml_bool(text) : std::nullopt; }
  Located<std::string> get_located_text() const { return {std::string(text), span}; }

  // Returns the value of the key `name`. Every child of an unknown value is unknown, and that of a scalar is absent.
  const ConfigValue& operator[](std::string_view name) const;
  // Like `operator[]`, for a `path` of dot-separated keys.
  const ConfigValue& get_at_path(std::string_view path) const;
  // Returns the list item whose `name` key equals `name`, which identifies containers and environment variables.
  const ConfigValue& find_named_item(std::string_view name) const;
  // Returns this value, or `other` if this one is unset.
  const ConfigValue& value_or(const ConfigValue& other) const { return is_unset() ? other : *this; }

  // The children of a list or a map. Each returns an empty span for a value of another kind.
  std::span<const ConfigValue> get_items() const { return is_list() ? children : std::span<const ConfigValue>(); }
  std::span<const ConfigValue> get_entries() const { return is_map() ? children : std::span<const ConfigValue>(); }
  // Returns the work units needed to copy this value.
  std::size_t compute_copy_cost() const;

  // Merges maps key by key. Any other value, including a list, is replaced by `overrides`.
  void merge_overrides(ConfigValue overrides);
  // Returns the value at `path` in Helm's `--set` syntax, such as `a.b[0].c\.d`, and creates missing parents.
  ConfigValue& get_or_create_path(std::string_view path, Span value_span, Budget& budget);

  Kind kind = Kind::Absent;
  bool is_unquoted = false;
  bool has_anchor = false;  // Other values may be aliases of it.
  std::string_view text;    // Of a scalar or a template.
  std::string_view reason;
  Span span;
  std::string key;  // Its key in the parent map.
  Span key_span;
  std::vector<ConfigValue> children;
  // Set if the map may have more keys than `children`: the unknown value that a lookup of such a key returns.
  std::shared_ptr<const ConfigValue> unknown_entry;
};

}  // namespace fleetc
