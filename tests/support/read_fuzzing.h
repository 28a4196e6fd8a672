// Invariants of `read` for arbitrary input files.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "fleetc/compile.h"

namespace fleetc {

// Form feeds split `input` into the files `a.yaml`, `Chart.yaml`, `values.yaml` and `kustomization.yaml`. Reading them
// must yield pools or an error, and every diagnostic must have a valid span.
inline void fuzz_read(std::string_view format, std::string_view input) {
  const auto files = std::make_shared<MemoryFiles>();
  for (const char* name : {"a.yaml", "Chart.yaml", "values.yaml", "kustomization.yaml"}) {
    const std::size_t end = std::min(input.find('\f'), input.size());
    files->set_file(Path("/project") / name, std::string(input.substr(0, end)));
    input.remove_prefix(std::min(end + 1, input.size()));
  }
  const Compilation compilation =
      compile_text("read " + std::string(format) + " { paths = *.yaml }", {.files = files}, "/project/main.fleet");
  if (compilation.ok() && compilation.fleet.pools.empty()) std::abort();
  const auto is_valid_span = [&](Span span) {
    return span.is_known() && span.begin <= span.end && span.end <= compilation.sources[span.file].get_text().size();
  };
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (!is_valid_span(diagnostic.span)) std::abort();
    for (const Note& note : diagnostic.notes) {
      if (note.span.is_known() && !is_valid_span(note.span)) std::abort();
    }
  }
}

}  // namespace fleetc
