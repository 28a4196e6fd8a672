// The runner labels of an actionlint config.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "fleetc/context.h"
#include "support/yaml.h"

namespace fleetc {

inline constexpr std::string_view actionlint_section = "self-hosted-runner";
inline constexpr std::string_view actionlint_labels = "labels";
inline constexpr std::array actionlint_labels_path = {actionlint_section, actionlint_labels};

struct ActionlintConfig {
  FileId file;
  YamlDocument document;
  const YamlEntry* section = nullptr;  // Each is null where the key is absent.
  const YamlEntry* labels = nullptr;
  std::vector<const YamlNode*> patterns;  // In actionlint's glob syntax. Items that name no label are left out.
  std::vector<YamlComment> comments;      // Those of the label list, excluding the header.
  std::optional<YamlComment> header;
};

// Returns nothing after it reports the first error.
std::optional<ActionlintConfig> read_actionlint_config(FileId file, Context& context);

}  // namespace fleetc
