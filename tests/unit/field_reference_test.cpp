// docs/fields.md is written from the schema. FLEETC_UPDATE=1 rewrites it.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "api/formats.h"
#include "compiler/plugin/schema.h"
#include "fleetc/file_system.h"
#include "fleetc/limits.h"
#include "tests/support/catch.h"

namespace fleetc {
namespace {

std::string generate_field_reference() {
  std::string page =
      "# Kinds and fields\n\nA test writes this page from the compiler's schema. Every kind also takes `description`, "
      "which is free text.\n[language.md](language.md#types) explains the types.\n";
  for (const KindSpec& kind : get_builtin_formats()->get_schema()) {
    std::string name(kind.variant);
    for (const char c : name.empty() ? describe_type({"", kind.name_type, ""}) : "")
      name += static_cast<char>(c - 'a' + 'A');
    page += fmt::format("\n## `{} {}`\n\n{}.\n", kind.keyword, name, kind.help);
    if (kind.fields.size() > 1) page += "\n| Field | Type | Meaning |\n| --- | --- | --- |\n";
    for (const FieldSpec& field : kind.fields) {
      if (field.name == "description") continue;
      page += fmt::format("| `{}` | {}{} | {} |\n", field.name, describe_type(field),
                          field.required ? ", required" : "", field.help);
    }
  }
  return page;
}

TEST_CASE("the reference of kinds and fields is that of the schema") {
  const Path page = Path(__FILE__).parent_path() / "../../docs/fields.md";
  if (std::getenv("FLEETC_UPDATE") != nullptr) std::ofstream(page) << generate_field_reference();
  CHECK(DiskFiles().read_file(page, limits::file_bytes) == generate_field_reference());
}

}  // namespace
}  // namespace fleetc
