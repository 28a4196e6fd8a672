#include "fleetc/outputs.h"

#include <fmt/format.h>

#include "compiler/output/emit.h"
#include "compiler/plugin/format.h"
#include "compiler/plugin/generated_header.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Returns one printable line that identifies a file as generated from `entry`.
std::string format_header(const Emit& emit, const Path& entry) {
  const Path directory = get_output_directory(emit);
  return fmt::format("{}{}{}", header_prefix, escape_unprintable(entry.lexically_relative(directory).generic_string()),
                     header_suffix);
}

}  // namespace

Path get_output_directory(const Emit& emit) {
  return emit.emitter->writes_directory() ? emit.path.value : emit.path.value.parent_path();
}

std::map<LabelId, std::vector<ClassId>> get_included_carriers(const Fleet& fleet, const Emit& emit, Budget& budget) {
  std::map<LabelId, std::vector<ClassId>> carriers;
  for (const PoolId id : emit.pools) {
    const Pool& pool = fleet.pools[id];
    for (const ClassId runners : pool.classes) {
      budget.consume_work((1 + pool.labels.size() + fleet.classes[runners].labels.size()) * cost::match);
      for (const Located<LabelId>& label : pool.labels) carriers[label.value].push_back(runners);
      for (const LabelId label : fleet.classes[runners].labels) carriers[label].push_back(runners);
    }
  }
  return carriers;
}

Table<bool, Pool> get_included_pools(const Fleet& fleet, const Emit& emit, Budget& budget) {
  budget.consume_work(fleet.pools.size() * cost::match);
  Table<bool, Pool> included(fleet.pools.size());
  for (const PoolId pool : emit.pools) included[pool] = true;
  return included;
}

Diagnostic& report_on_output(Code code, const Output& output, std::string_view predicate, Compilation& compilation) {
  const std::string display_path = compilation.project.format_path(output.path);
  return compilation.diagnostics.add_diagnostic(code, compilation.build_config.emits[output.emit].path.location,
                                                display_path,
                                                fmt::format("{} {}", quote_code(display_path), predicate));
}

std::vector<Output> render_outputs(Compilation& compilation) {
  std::vector<Output> outputs;
  for (std::size_t i = 0; compilation.resolved && i < compilation.build_config.emits.size(); ++i) {
    const Emit& emit = compilation.build_config.emits[i];
    const bool is_rendered = compilation.run_within_limits(emit.location.span, [&] {
      for (Output& output : emit.emitter->render_files(
               emit, compilation.fleet, format_header(emit, compilation.project.get_entry()), compilation)) {
        output.emit = i;
        output.emitter = emit.emitter;
        outputs.push_back(std::move(output));
      }
    });
    if (!is_rendered) return {};
  }
  return outputs;
}

}  // namespace fleetc
