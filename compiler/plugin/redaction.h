// Masks a YAML file in the sources, so that no excerpt can show a credential. It is an allowlist: a value stays
// visible only if its key is one that fleetc reads.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string_view>

#include "fleetc/source.h"
#include "support/yaml.h"

namespace fleetc {

// The keys whose values may be shown. `PARENT.*` matches every key of the mapping under `PARENT`.
using VisibleKeys = std::span<const std::string_view>;

// Masks comments, and all values but those under `visible_keys`. Falls back to `redact_lines` for invalid YAML.
void redact_yaml(Sources& sources, FileId file, VisibleKeys visible_keys);
// Masks all but the indentation and the first key of each line.
void redact_lines(Sources& sources, FileId file);

// Returns whether a key, variable or flag with this `name` usually holds a credential.
bool is_credential_name(std::string_view name);

// Returns the offsets of the scalars that an alias or a merge key repeats from a position where a credential may be,
// such as `githubConfigSecret` or the `value` of a variable, in a position of another kind.
std::set<std::uint32_t> find_aliased_credentials(const YamlNode& root);

}  // namespace fleetc
