#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compiler/frontend/resolver.h"
#include "compiler/output/orphaned_outputs.h"
#include "emitters/arc/emit_plan.h"
#include "emitters/formats.h"
#include "importers/arc/chart.h"
#include "support/text.h"

namespace fleetc::arc {
namespace {

class ValuesEmitter final : public Emitter {
 public:
  struct File {
    PoolId pool;
    Path path;  // Empty if the pool's name is invalid, which is reported during planning.
    ScaleSetValues values = {};
  };

  bool writes_directory() const override { return true; }

  void plan_output(const Emit& emit, const Fleet& fleet, CompileContext& context) override {
    std::map<std::string, const Pool*> objects;
    for (File& file : files) {
      const Pool& pool = fleet.pools[file.pool];
      file.values = plan_values(fleet, pool, emit, fields, context);
      std::string object = pool.name;
      std::ranges::replace(object, '_', '-');
      const auto [first, is_new] = objects.emplace(object, &pool);
      if (is_new) continue;
      context.diagnostics
          .add_diagnostic(Code::PoolUnwritable, pool.location, pool.name,
                          fmt::format("pools {} and {} would both be the Kubernetes object {}",
                                      quote_code(first->second->name), quote_code(pool.name), quote_code(object)))
          .add_note("the other is here", first->second->location.span)
          .set_help("rename one of them");
    }
  }

  std::vector<Output> render_files(const Emit& /*emit*/, const Fleet& /*fleet*/, std::string_view header,
                                   CompileContext& context) const override {
    std::vector<Output> outputs;
    for (const File& file : files) {
      context.budget.consume_work(cost::file + (fields.base ? fields.base->get_containers().compute_copy_cost() : 0));
      if (!file.path.empty()) outputs.push_back({file.path, write_values(file.values, header)});
    }
    return outputs;
  }

  std::optional<OutputContent> read_content(const Output& /*output*/, FileId file, Context& context) const override {
    return read_values_content(file, context);
  }

  EmitSummary get_summary(const Fleet& /*fleet*/) const override {
    EmitSummary summary;
    if (fields.image) summary.settings.push_back("image " + fields.image->value);
    if (!fields.command.empty()) summary.settings.push_back(fmt::format("command {}", fmt::join(fields.command, " ")));
    if (fields.base) {
      summary.settings.push_back("base " + fields.base->display_path);
      summarize_base(*fields.base, summary);
    }
    return summary;
  }

  EmitFields fields;
  std::vector<File> files;
};

// Returns why `pool` gets no values file, or null if it gets one.
const char* find_skip_reason(const Record& pool) {
  return pool.is_imported ? "a `read` gave it" : pool.find_field("nodes") != nullptr ? "it has named nodes" : nullptr;
}

// A pattern may match any pool, but a pool that is named explicitly is expected to get values.
void report_skipped_pools(const Record& record, Resolver& resolver) {
  FrontEnd& front_end = resolver.get_front_end();
  for (const auto& [pool, location] :
       resolver.get_declarations().match_records(Kind::Pool, record.get_items("pools"))) {
    if (find_skip_reason(*pool) == nullptr || has_wildcard(front_end.context.sources.get_text(location.span))) continue;
    front_end
        .report_diagnostic(
            Code::PoolUnwritable, location, pool->name.text,
            fmt::format("pool {} gets no values, as {}", quote_code(pool->name.text), find_skip_reason(*pool)))
        .set_help("take it out of the emit's `pools`")
        .severity = Severity::Warning;
  }
}

void check_image_and_command(const Record& record, FrontEnd& front_end) {
  for (const std::string_view field : {"image", "command"}) {
    for (const Item& item : record.get_items(field)) {
      const bool is_invalid_image = field == "image" && (item.text.empty() || item.text.contains(' '));
      if (!is_invalid_image && escape_unprintable(item.text) == item.text) continue;
      front_end
          .report_diagnostic(Code::BadValue, item.location, item.text,
                             fmt::format("a container cannot have this `{}`", field))
          .set_help(is_invalid_image ? "write it as `REGISTRY/NAME:TAG`" : "remove the control characters");
    }
  }
}

void resolve_values_emit(const Record& record, Resolver& resolver) {
  const auto emitter = std::make_shared<ValuesEmitter>();
  emitter->fields = {record.get_optional_text("image"), record.get_texts("command"), nullptr};
  if (const Item* base = record.find_item("base")) {
    FrontEnd& front_end = resolver.get_front_end();
    emitter->fields.base =
        load_base_values({std::string(base->text), front_end.get_directory(record.file), base->location},
                         record.get_texts("public-env"), front_end.context.project, front_end.context);
  }
  check_image_and_command(record, resolver.get_front_end());
  report_skipped_pools(record, resolver);
  const Emit* emit = resolver.add_emit(record, emitter);
  if (emit == nullptr) return;
  for (const PoolId id : emit->pools) {
    if (find_skip_reason(*resolver.get_declarations().get_records(Kind::Pool)[id.index]) != nullptr) continue;
    Pool& pool = resolver.get_fleet().pools[id];
    run_at_span(pool.location.span,
                [&] { reduce_to_requests(resolver.get_fleet(), pool, emitter->fields.base.get()); });
    const std::optional<Path> path =
        find_set_name_error(pool.name)
            ? std::nullopt
            : resolver.claim_output({pool.name + ".yaml", emit->path.value, emit->path.location});
    emitter->files.push_back({id, path.value_or(Path())});
  }
}

FormatDeclaration make_emit_declaration() {
  return {"Writes the Helm values of a scale set for each autoscaled pool, into a directory",
          {{"image", Type::Text, "The image of the runner container (default: that of `base`, or the chart's own)"},
           make_list({"command", Type::Text,
                      "The command of that container (default: that of `base`, or `/home/runner/run.sh`)"}),
           {"base", Type::FilePath, "A values file that Helm is given first; its containers are merged into each file"},
           make_list(
               {"public-env", Type::Text, "Variables of `base` whose values look like credentials but may be copied"})},
          resolve_values_emit};
}

// Reports the values files of removed pools, because a script that installs all of `directory` would keep them.
void find_orphaned_values(const Path& directory, std::span<const std::string> names, OrphanedOutputs& orphans) {
  const auto writes_to_directory = [&directory](const Emit& emit) {
    return dynamic_cast<const ValuesEmitter*>(emit.emitter.get()) != nullptr && emit.path.value == directory;
  };
  if (std::ranges::none_of(orphans.get_emits(), writes_to_directory)) return;
  for (const std::string& name : names) {
    if (!name.ends_with(".yaml") || orphans.is_in_use(directory / name) || !orphans.is_generated(directory / name))
      continue;
    orphans.report_orphan(directory / name, "its scale set may still be installed",
                          "uninstall the Helm release, and delete the file");
  }
}

}  // namespace
}  // namespace fleetc::arc

fleetc::Format fleetc::add_arc_emitter(Format format) {
  format.emit = arc::make_emit_declaration();
  format.find_orphaned_outputs = arc::find_orphaned_values;
  return format;
}
