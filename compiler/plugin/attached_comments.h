// The comments of an imported file, attached to the entries that they describe.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "support/yaml.h"

namespace fleetc {

struct AttachedComments {
  std::vector<std::string_view> leading;   // Whole comments, with their `#`.
  std::vector<std::string_view> trailing;  // Comment text, without the `#`.
};

// A key or an item that comments can belong to.
struct CommentOwner {
  std::uint32_t offset = 0;
  AttachedComments* comments = nullptr;
};

// Attaches each comment to the first owner on its line, or else to the next one, unless it appears to end the preceding
// list. `owners` must not be empty. The generated-file header is dropped.
void attach_comments(std::span<const YamlComment> comments, std::vector<CommentOwner> owners, std::string_view source);

}  // namespace fleetc
