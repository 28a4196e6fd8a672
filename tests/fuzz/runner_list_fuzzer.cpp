// A runner list is parsed or rejected with an error, and the span of each name covers its JSON text.
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "importers/runner_list/reader.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fleetc;
  Context context;
  const FileId file = context.sources.add_file("/runners.json", std::string(data, data + size));
  const std::optional<RunnerList> list = read_runner_list(file, context);
  if (list.has_value() == context.diagnostics.has_errors()) std::abort();
  if (!list) return 0;
  const auto is_span_of_name = [&](Span span, const std::string& name) {
    return nlohmann::json::parse('"' + std::string(context.sources.get_text(span)) + '"') == name;
  };
  std::set<std::string> names;
  for (const RegisteredRunner& runner : list->runners) {
    if (!names.insert(runner.name).second || !is_span_of_name(runner.span, runner.name)) std::abort();
    for (const RegisteredLabel& label : runner.labels) {
      if (!is_span_of_name(label.span, label.name)) std::abort();
    }
  }
  return 0;
}
