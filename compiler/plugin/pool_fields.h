// The fields of an imported pool in fleet syntax. `import` prints these and `read` compiles them, so the two always
// agree.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/plugin/imported_fleet.h"

namespace fleetc {

struct PoolField {
  enum class Form : std::uint8_t { Single, List, Pairs };

  std::string_view name;
  std::vector<Located<std::string>> items;  // Unquoted text. For `Pairs`, names and values alternate.
  Form form = Form::Single;
};

// Omits `nodes` and the other fields that only a pool of named runners has.
std::vector<PoolField> get_pool_fields(const ImportedPool& pool);

}  // namespace fleetc
