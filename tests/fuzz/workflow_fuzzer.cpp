// Any text yields a workflow or an error, even if it calls itself. Every diagnostic is inside its file, and a job that
// is unchecked has a `not-checked` diagnostic.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "fleetc/compile.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT(*-identifier-naming)
  using namespace fleetc;
  const auto files = std::make_shared<MemoryFiles>();
  files->set_file("/.github/workflows/a.yml", std::string(data, data + size));
  files->set_file("/.github/workflows/b.yml",
                  "on: {workflow_call: {inputs: {r: {}}, outputs: {r: {value: '${{ inputs.r }}'}}}}\n"
                  "jobs: {b: {runs-on: '${{ inputs.r }}'}}");
  const Compilation compilation = compile_text("pool a {}\naudit workflows\nassume vars.a { values = [a, \"\"] }",
                                               {.files = files, .run_audits = true});
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.span.end > compilation.sources[diagnostic.span.file].get_text().size()) std::abort();
  }
  if (!compilation.workflows) return 0;
  for (const AuditedJob& job : compilation.workflows->jobs) {
    const auto is_unchecked_note = [&](const Diagnostic& diagnostic) {
      return diagnostic.code == Code::NotChecked && diagnostic.span == job.span;
    };
    if (job.coverage == JobCoverage::Unchecked && std::ranges::none_of(compilation.diagnostics, is_unchecked_note))
      std::abort();
  }
  return 0;
}
