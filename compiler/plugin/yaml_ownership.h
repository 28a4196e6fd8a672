// The part of a YAML file whose comments fleetc owns, and the header that marks it.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "support/yaml.h"

namespace fleetc {

// The keys from the root to the value that fleetc owns completely. It is empty if fleetc owns the whole file.
using OwnedPath = std::span<const std::string_view>;

// Whether `entry` is written in `mapping` itself, and not merged into it by `<<`.
bool is_own_entry(const YamlNode& mapping, const YamlEntry& entry, std::string_view text);

struct PathEnd {
  const YamlEntry* entry = nullptr;  // The deepest entry of the path that no alias or `<<` supplies.
  bool is_complete = false;          // It is the last one, and its value is no alias.
};

PathEnd follow_path(const YamlNode& root, std::string_view text, OwnedPath path);

// The range whose comments belong to the value at `path`. It is empty if that value is not written there.
Span find_owned_span(const YamlDocument& document, std::string_view text, OwnedPath path);

// The first comment that is a header.
std::optional<YamlComment> find_header(std::span<const YamlComment> comments);

// Whether `comment` has no words, like `# ----`. Such a comment is layout.
bool is_separator_comment(std::string_view comment);

}  // namespace fleetc
