// The data and comments that a YAML output must hold, independent of its layout.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fleetc/nodes.h"
#include "support/yaml.h"

namespace fleetc {

// A mapping entry, a run of list items, or a comment line between either. The root is a `Map` without a key.
struct YamlData {
  enum class Kind : std::uint8_t { Items, CommentLine, Text, Integer, List, Map };

  Kind kind = Kind::Map;
  NameRun names;        // The key, the items, or for a `CommentLine` the key or item that it replaces.
  std::string value;    // Of a `Text`, or the decimal digits of an `Integer`.
  std::string comment;  // One printable line without `#`. It follows the key or each item.
  std::vector<YamlData> children;
  bool is_partial = false;        // Of a `Map`: keys that `children` does not name belong to the user.
  bool is_lenient = false;        // Of a `List`: the consumer reads each scalar as text and ignores duplicates.
  std::size_t ordered_count = 0;  // Of a `Map`: this many children come first, whatever the order of the file.

  std::string_view get_key() const { return names.prefix; }
  bool is_collection() const { return kind == Kind::List || kind == Kind::Map; }
  // Whether a child is an item or an entry with a value.
  bool has_elements() const;
};

// `comment` is raw user text in both functions.
YamlData make_yaml_data(YamlData::Kind kind, std::string_view name, std::string_view comment = "");
YamlData make_yaml_items(NameRun names, std::string_view comment);
YamlData make_partial_mapping(std::string_view key);
YamlData make_yaml_scalar(std::string_view key, std::string_view text);
YamlData make_yaml_scalar(std::string_view key, std::int64_t number);

struct YamlElement {
  std::string_view name;
  const YamlData* data = nullptr;
};

// Returns the children of `collection`, with one element per name of a run. The names point into `name_buffer`.
std::vector<YamlElement> expand_children(const YamlData& collection, std::string& name_buffer);

// Whether YAML 1.1 reads `node` as a string, and not as a number, a date or a boolean.
bool is_yaml_string(const YamlNode& node);

// The data that edited nodes now hold, by the offset of the node. A null pointer marks a deleted node.
using EditedNodes = std::unordered_map<std::uint32_t, const YamlData*>;

// Whether `node` holds `data`. Order and comments are ignored.
bool matches_data(const YamlNode& node, const YamlData& data, const EditedNodes& edited_nodes = {});

// Whether `left` and `right` are equal outside the part that `data` owns.
bool has_same_user_data(const YamlNode& left, const YamlNode& right, const YamlData& data);

}  // namespace fleetc
