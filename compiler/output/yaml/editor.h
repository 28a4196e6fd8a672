// Changes a YAML text as little as possible so that it holds given data.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "compiler/output/yaml/data.h"
#include "compiler/output/yaml/style.h"

namespace fleetc {

// Returns `text`, from which `document` was parsed, with `data` in it. A comment is deleted unless `data` has it or
// `is_kept` accepts it. Anchors can make the result wrong or invalid, so the caller must parse and verify it.
std::string edit_yaml(const YamlDocument& document, std::string_view text, const YamlData& data,
                      const YamlStyle& default_style, const std::function<bool(const YamlComment&)>& is_kept);

}  // namespace fleetc
