#include "compiler/frontend/library.h"

#include <algorithm>

#include "compiler/frontend/resolver.h"
#include "stdlib/library.h"
#include "support/text.h"

namespace fleetc {

Fleet load_library_machines(std::string_view pattern) {
  const std::string folded = fold_case(pattern);
  return load_library_machines({&folded, 1});
}

Fleet load_library_machines(std::span<const std::string> patterns) {
  CompileContext context(Project(std::make_shared<MemoryFiles>(), "/main.fleet"), std::make_shared<FormatRegistry>());
  FrontEnd front{context};
  Evaluator evaluator(front);
  Declarations declarations(evaluator, front);
  Fleet fleet;
  Resolver resolver(declarations, front, fleet);
  for (const std::string_view name : list_library_names(LibrarySection::Accelerators)) {
    resolver.resolve_accelerator(*declarations.resolve_name(Kind::Accelerator, {name, {}, {}}));
  }
  for (const std::string_view name : list_library_names(LibrarySection::Machines)) {
    const std::string folded = fold_case(name);
    if (std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_pattern(pattern, folded); }))
      resolver.resolve_machine(*declarations.resolve_name(Kind::Machine, {name, {}, {}}));
  }
  return fleet;
}

}  // namespace fleetc
