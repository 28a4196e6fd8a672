#include "fleetc/compile.h"

#include "api/formats.h"
#include "compiler/driver/compile.h"

namespace fleetc {

Compilation compile_file(const Path& entry, CompileOptions options) {
  auto formats = make_registry(options);
  return compile_entry(entry, std::nullopt, std::move(options), std::move(formats));
}

Compilation compile_text(std::string text, CompileOptions options, const Path& entry) {
  auto formats = make_registry(options);
  return compile_entry(entry, std::move(text), std::move(options), std::move(formats));
}

}  // namespace fleetc
