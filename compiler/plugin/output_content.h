// The meaning of an output file, independent of its layout. Two texts with equal content are the same output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fleetc {

// One entry or comment in the part of a file that fleetc owns. `kind`, `scope` and `name` together identify it.
struct ContentItem {
  enum class Kind : std::uint8_t { Entry, Comment };

  Kind kind = Kind::Entry;
  std::string scope;          // A noun phrase for the container, such as "label `h100`". Empty at the top level.
  std::string name;           // A key, a list element such as "gpu_1", or the whole text of a comment without its `#`.
  std::string value;          // Canonical text, so `2_048` and `2048` are equal. Empty for list elements and comments.
  std::uint32_t line = 0;     // From 1.
  bool is_sensitive = false;  // If true, messages give only `line`, because the text may be a credential.
  bool is_protected = false;  // If true, removing it needs `--force` even if fleetc wrote it.
};

struct OutputContent {
  std::optional<std::string> header_source;  // The entry file that the header names, relative to the output directory.
  std::vector<ContentItem> items;            // In file order, without the header.
};

}  // namespace fleetc
