// The YAML parser: builds a read-only tree with exact spans from libyaml's events. Scalars remain text.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fleetc/diagnostics.h"
#include "fleetc/limits.h"
#include "fleetc/source.h"

namespace fleetc {

struct YamlEntry;

// Parses a YAML 1.1 integer, such as `2_048`, `0x10`, or `010` for 8.
std::optional<std::int64_t> parse_yaml_integer(std::string_view text);

// Valid while its document and the source text exist. An alias behaves as its target node. A traversal that expands all
// aliases terminates within `limits::depth`, and `read_yaml` has already charged its cost to the budget.
class YamlNode {
 public:
  enum class Kind : std::uint8_t { Null, Scalar, List, Map };
  // `Block` is a `|` or `>` scalar, or a collection without brackets.
  enum class Style : std::uint8_t { Plain, SingleQuoted, DoubleQuoted, Block, Flow };

  Kind get_kind() const { return kind_; }
  Style get_style() const { return style_; }
  bool is_null() const { return kind_ == Kind::Null; }
  bool is_scalar() const { return kind_ == Kind::Scalar; }
  bool is_list() const { return kind_ == Kind::List; }
  bool is_map() const { return kind_ == Kind::Map; }
  // Whether it is neither quoted nor tagged `!!str`, so that YAML may read it as a number or a boolean.
  bool is_bare() const { return bare_; }
  bool is_alias() const { return use_span_.begin != span_.begin; }
  bool has_anchor() const { return anchored_; }
  // Returns "a list", "a mapping", "text" or "nothing", for messages.
  std::string_view describe_kind() const;

  // The span of the value, with quotes and brackets, without its anchor or tag. An omitted value has an empty span
  // after its `:` or `-`.
  Span get_span() const { return span_; }
  // The span of the `*alias` if this is one, and otherwise `get_span()`.
  Span get_use_span() const { return use_span_; }

  // Each is empty for a node of another kind, except that a null has its source text, such as `~`.
  std::string_view get_text() const;
  std::span<const YamlNode> get_items() const;
  std::span<const YamlEntry> get_entries() const;
  // Returns the entries of the mapping under `key`, or none if `key` is missing or its value is not a mapping.
  std::span<const YamlEntry> find_entries(std::string_view key) const;
  // Both search linearly, and return null if `key` is missing or this is not a mapping.
  const YamlEntry* find_entry(std::string_view key) const;
  const YamlNode* find(std::string_view key) const;
  // Returns nothing unless `is_bare()`.
  std::optional<std::int64_t> to_integer() const { return bare_ ? parse_yaml_integer(get_text()) : std::nullopt; }

 private:
  friend class YamlBuilder;

  const void* content_ = nullptr;
  std::uint32_t size_ = 0;
  Span span_;
  Span use_span_;
  Kind kind_ = Kind::Null;
  Style style_ = Style::Plain;
  bool bare_ = false;
  bool anchored_ = false;
};

struct YamlEntry {
  YamlNode key;  // A scalar or a null.
  YamlNode value;
};

struct YamlComment {
  Span span;              // From the `#` to the end of the line.
  std::string_view text;  // Without the `#` and the surrounding white space.
};

class YamlDocument {
 public:
  // A null for a file without content.
  const YamlNode& get_root() const { return roots_.front(); }
  // One for each document of the file, with `LaterDocuments::Read`. An empty document is a null.
  std::span<const YamlNode> get_roots() const { return roots_; }
  // In file order. Each call scans the source.
  std::vector<YamlComment> scan_comments() const;
  // Maps the bytes [`begin`, `end`) of `scalar.get_text()` to source, allowing for quotes, escapes and folded lines.
  Span locate_substring(const YamlNode& scalar, std::size_t begin, std::size_t end) const;

 private:
  friend class YamlBuilder;

  std::vector<YamlNode> roots_;
  std::string_view source_;
  std::vector<Span> scalars_with_hash_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_;
};

// What to do with the documents that follow a file's first, after `---`.
enum class LaterDocuments : std::uint8_t { Reject, Ignore, Read };

struct YamlOptions {
  // The code of all errors except limits. With `Syntax`, a repeated key is reported as `duplicate`.
  Code code = Code::Syntax;
  // Whether to apply `<<`. Merged entries replace the `<<` entry and keep their own spans.
  bool merge_keys = true;
  // A repeated key is only a warning, and its last value counts, as in PyYAML.
  bool last_key_wins = false;
  LaterDocuments later_documents = LaterDocuments::Reject;
};

// Reports the first error or exceeded limit, and then returns nothing. `source` must outlive the result. Concurrent
// calls are safe if each has its own `diagnostics` and `budget`.
std::optional<YamlDocument> read_yaml(const SourceFile& source, FileId file, const YamlOptions& options,
                                      Diagnostics& diagnostics, Budget& budget);

}  // namespace fleetc
