#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/frontend/resolver.h"
#include "compiler/output/orphaned_outputs.h"
#include "emitters/formats.h"
#include "emitters/torchx/writer.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::array<std::string_view, 3> scheduler_names = {"kubernetes", "slurm", "docker"};

class TorchxEmitter final : public Emitter {
 public:
  void plan_output(const Emit& emit, const Fleet& fleet, CompileContext& context) override {
    table_ = plan_resource_table(fleet, emit, fields, context);
  }

  std::vector<Output> render_files(const Emit& emit, const Fleet& /*fleet*/, std::string_view header,
                                   CompileContext& context) const override {
    std::vector<Output> outputs;
    outputs.push_back({emit.path.value, write_torchx_module(table_, header, context.budget)});
    if (!fields.dist_info) return outputs;
    const std::string name = emit.path.value.stem().string();
    outputs.push_back({.path = fields.dist_info->metadata, .bytes = write_dist_metadata(name), .companion = true});
    outputs.push_back(
        {.path = fields.dist_info->entry_points, .bytes = write_entry_points(table_, name), .companion = true});
    return outputs;
  }

  std::optional<OutputContent> read_content(const Output& output, FileId file, Context& context) const override {
    const std::string_view text = context.sources[file].get_text();
    check_file_size(output.path, text.size(), limits::file_bytes);
    return output.companion ? read_dist_info_content(text) : read_module_content(text);
  }

  EmitSummary get_summary(const Fleet& /*fleet*/) const override {
    EmitSummary summary;
    if (fields.scheduler)
      summary.settings.push_back(
          fmt::format("for {}", scheduler_names.at(static_cast<std::size_t>(*fields.scheduler))));
    if (!fields.dist_info) summary.settings.emplace_back("no entry points");
    for (const ResourceTable::Resource& resource : table_.resources) {
      std::string line = fmt::format("{}, {}", format_count(resource.cpus, "CPU"), to_string(resource.memory));
      if (resource.gpus > 0) line += ", " + format_gpus(resource.gpus);
      for (const Device& device : resource.devices) line += fmt::format(", {} x {}", device.count, device.name);
      if (!resource.instance_type.empty()) line += ", " + resource.instance_type;
      summary.entries.push_back({resource.name, std::move(line)});
    }
    return summary;
  }

  TorchxFields fields;

 private:
  ResourceTable table_;
};

bool is_python_module(const Path& path) {
  const std::string stem = path.stem().string();
  return path.extension() == ".py" && stem != "torchx" && !is_digit(stem.front()) &&
         std::ranges::all_of(stem, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
}

// A pattern may match pools of unknown size, but a pool that is named explicitly is expected to get a resource.
void report_unsized_pools(const Record& record, Resolver& resolver) {
  FrontEnd& front_end = resolver.get_front_end();
  for (const auto& [pool, location] :
       resolver.get_declarations().match_records(Kind::Pool, record.get_items("pools"))) {
    const Hardware& hardware = resolver.get_fleet().pools[{pool->index}].hardware;
    if ((hardware.cpus && hardware.memory) || has_wildcard(front_end.context.sources.get_text(location.span)) ||
        pool->has_error)
      continue;
    front_end
        .report_diagnostic(
            Code::TorchxUnsupported, location, pool->name.text,
            fmt::format("pool {} gets no resource, as its CPUs or memory are unknown", quote_code(pool->name.text)))
        .set_help("give it a `machine`, or `cpus` and `memory`")
        .severity = Severity::Warning;
  }
}

std::optional<TorchxFields::DistInfo> claim_dist_info(const Located<Path>& module, Resolver& resolver) {
  const auto claim_file = [&](std::string_view file) {
    return resolver.claim_output({fmt::format("{}{}/{}", module.value.stem().string(), dist_info_suffix, file),
                                  module.value.parent_path(), module.location});
  };
  const std::optional<Path> metadata = claim_file("METADATA");
  const std::optional<Path> entry_points = metadata ? claim_file("entry_points.txt") : std::nullopt;
  if (!entry_points) return std::nullopt;
  return {{*metadata, *entry_points}};
}

void resolve_torchx_emit(const Record& record, Resolver& resolver) {
  const auto emitter = std::make_shared<TorchxEmitter>();
  report_unsized_pools(record, resolver);
  for (const auto& [machine, location] :
       resolver.get_declarations().match_records(Kind::Machine, record.get_items("machines"))) {
    emitter->fields.machines.push_back({resolver.resolve_machine(*machine), location});
  }
  emitter->fields.scheduler = get_optional_value(record.get_value<Scheduler>("scheduler"));
  const Emit* emit = resolver.add_emit(record, emitter);
  if (emit == nullptr) return;
  if (const Path& module = emit->path.value; !is_python_module(module)) {
    resolver.get_front_end()
        .report_diagnostic(Code::BadValue, emit->path.location,
                           resolver.get_front_end().context.project.format_path(module),
                           fmt::format("Python cannot import {}", quote_code(module.filename().string())))
        .set_help(
            "name the file with letters, digits and `_`, as in `fleet_resources.py`, and not after TorchX itself");
  } else if (record.get_flag("entry-points", true)) {
    emitter->fields.dist_info = claim_dist_info(emit->path, resolver);
  }
}

// TorchX loads everything that a dist-info directory on its path registers, and every module in its plugin directory. A
// module next to one without entry points may be the one that `TORCHX_CUSTOM_NAMED_RESOURCES` names.
void find_orphaned_modules(const Path& directory, std::span<const std::string> names, OrphanedOutputs& orphans) {
  const auto emits_bare_module = [&directory](const Emit& emit) {
    const auto* emitter = dynamic_cast<const TorchxEmitter*>(emit.emitter.get());
    return emitter != nullptr && !emitter->fields.dist_info && emit.path.value.parent_path() == directory;
  };
  const bool loads_modules =
      directory.filename() == "named_resources" || std::ranges::any_of(orphans.get_emits(), emits_bare_module);
  for (const std::string& name : names) {
    if (loads_modules && name.ends_with(".py")) {
      if (orphans.is_in_use(directory / name) || !orphans.is_generated(directory / name)) continue;
      orphans.report_orphan(directory / name, "TorchX may still load it", "delete the module");
    } else if (name.ends_with(dist_info_suffix) && !orphans.is_in_use(directory / name / "entry_points.txt")) {
      const std::string stem = name.substr(0, name.size() - dist_info_suffix.size());
      const Path module = directory / (stem + ".py");
      const std::string entry_points = orphans.read_file(directory / name / "entry_points.txt").value_or("");
      if (!strip_byte_order_mark(entry_points).starts_with(trim_whitespace(write_entry_points({}, stem)))) continue;
      if (!orphans.is_generated(module) && orphans.read_file(module)) continue;
      orphans.report_orphan(
          directory / name, "TorchX would still load the resources that it registers",
          orphans.is_in_use(module) ? "delete the directory" : fmt::format("delete the directory and `{}.py`", stem));
    }
  }
}

}  // namespace

Format add_torchx_emitter(Format format) {
  format.emit = {{"Writes a Python module of TorchX named resources",
                  {make_patterns_field("machines", Kind::Machine, "Machines to offer besides the pools"),
                   make_choice_field("scheduler", scheduler_names, "The scheduler in use, which AMD GPUs depend on"),
                   {"entry-points", Type::Flag,
                    "Also write the `dist-info` directory that registers the resources (default: true)"}},
                  resolve_torchx_emit}};
  format.find_orphaned_outputs = find_orphaned_modules;
  format.diff_title = "TorchX resources";
  format.diff_key = "torchx_resources";
  return format;
}

}  // namespace fleetc
