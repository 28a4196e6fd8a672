// The embedded source of the standard library. A lookup is a binary search over its lines, without parsing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace fleetc {

enum class LibrarySection : std::uint8_t { Accelerators, Machines };

// One declaration. All views have static lifetime.
struct LibraryEntry {
  std::string_view file;  // Such as `aws.fleet`.
  std::string_view file_text;
  std::string_view line;  // Within `file_text`.
};

std::optional<LibraryEntry> find_in_library(LibrarySection section, std::string_view name);
// Returns the names in byte order.
std::vector<std::string_view> list_library_names(LibrarySection section);

}  // namespace fleetc
