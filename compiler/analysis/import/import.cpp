#include "compiler/analysis/import/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/plugin/input_files.h"
#include "compiler/routing/external_labels.h"
#include "support/text.h"

namespace fleetc {
namespace {

void report_unrecognized(FileId file, Formats formats, Context& context) {
  std::vector<std::string> format_names;
  for (const Format* format : formats) {
    if (format->reader != nullptr)
      format_names.push_back(fmt::format("{} (`{}`)", format->reader->get_display_name(), format->name));
  }
  const std::string name = Path(context.sources[file].get_path()).filename();
  context.diagnostics
      .add_diagnostic(Code::BadValue, Span::from_offsets(file, 0, 0), name,
                      fmt::format("{} is in none of the formats that fleetc reads", quote_code(name)))
      .set_help(fmt::format("it reads {}; if this is one of them, name it with `--as`",
                            format_list(format_names, "and", format_names.size())));
}

void read_inputs(ImportRequest& request, InputFiles& files, ImportedFleet& imported, Context& context) {
  for (ImportInput& input : request.inputs) {
    files.register_file(input.file);
    if (input.format != nullptr) continue;
    Diagnostics errors;
    input.format = recognize_format(context.sources[input.file], input.file, request.formats, errors);
    if (input.format != nullptr) continue;
    files.redact_all_values(input.file);
    if (errors.has_errors()) {
      context.diagnostics.merge_from(std::move(errors));
    } else {
      report_unrecognized(input.file, request.formats, context);
    }
  }
  for (const Format* format : request.formats) {
    ReadRequest read_request{.settings = request.settings};
    for (const ImportInput& input : request.inputs) {
      if (input.format == format) read_request.files.push_back(input.file);
    }
    if (read_request.files.empty()) continue;
    read_request.location = Span::from_offsets(read_request.files.front(), 0, 0);
    const SourceLocation location = read_request.location;
    const std::size_t provider_count = imported.providers.size();
    files.run_reader(*format->reader, std::move(read_request), imported);
    if (imported.providers.size() == provider_count) continue;
    context.diagnostics
        .add_diagnostic(Code::BadValue, location, format->name,
                        fmt::format("{} has no pools to import", format->reader->get_display_name()))
        .set_help(fmt::format("its runners are made for each job; add `read {}` to the fleet instead", format->name));
  }
}

std::string summarize_import(const ImportedFleet& imported) {
  std::set<std::string_view> autoscaled_labels;
  for (const ImportedPool& pool : imported.pools) {
    if (!pool.runners.empty()) continue;
    for (const Located<std::string>& label : pool.labels) {
      if (!imported.find_label(label.value)) autoscaled_labels.insert(label.value);
    }
  }
  std::vector<std::string> parts;
  const auto add_count = [&](std::size_t count, std::string_view noun) {
    if (count > 0) parts.push_back(format_count(static_cast<Count>(count), noun));
  };
  add_count(imported.pools.size(), "pool");
  add_count(imported.runners.size(), "runner");
  add_count(imported.labels.size() + autoscaled_labels.size(), "label");
  add_count(imported.externals.size(), "external label");
  return parts.empty() ? "no labels" : format_list(parts);
}

}  // namespace

const Format* recognize_format(const SourceFile& source, FileId file, Formats formats, Diagnostics& errors) {
  Budget budget;
  const auto yaml =
      read_yaml(source, file, {.last_key_wins = true, .later_documents = LaterDocuments::Read}, errors, budget);
  const CandidateFile sample{source.get_path(), source.get_text(),
                             yaml ? yaml->get_roots() : std::span<const YamlNode>()};
  const auto found = std::ranges::find_if(formats, [&](const Format* format) {
    return format->reader != nullptr && format->reader->recognizes_file(sample);
  });
  return found == formats.end() ? nullptr : *found;
}

std::optional<GeneratedFleetSource> import_fleet(ImportRequest request, const Project& project, Context& context) {
  std::optional<GeneratedFleetSource> fleet;
  context.run_within_limits({}, [&] {
    ImportedFleet imported;
    imported.requested_labels = std::move(request.requested_labels);
    imported.read_labels = std::move(request.read_labels);
    InputFiles files(project, context);  // It redacts the sources last, since `write_backs` refer to their text.
    read_inputs(request, files, imported, context);
    if (context.diagnostics.count_fatal_errors() > 0) return;
    const bool lists_custom_label = std::ranges::any_of(imported.externals, [](const ImportedExternal& external) {
      return !find_hosted_status(external.pattern.value) && !is_default_label(external.pattern.value);
    });
    finalize_import(imported, context);
    GeneratedFleetSource source{.summary = summarize_import(imported),
                                .declares_runners = lists_custom_label || !imported.pools.empty()};
    for (const ImportedExternal& entry : imported.own_patterns) source.kept_entries.push_back(entry.pattern.value);
    for (const std::string& label : request.unreachable_labels) {
      if (!source.declares_runners) imported.own_patterns.push_back({{escape_glob(label), {}}, {}});
    }

    FleetText supply;
    declare_supply(imported, supply);
    FleetText emits;
    for (const ImportInput& input : request.inputs) {
      for (const ImportedFleet::WriteBack& write_back : imported.write_backs) {
        if (write_back.file == input.file) write_back.declare(imported, input.path, emits, context);
      }
    }
    for (const RepositoryScan::EmitWriter& declare_emit : request.default_emits) {
      if (request.inputs.empty()) declare_emit(imported, emits, context);
    }
    source.supply = supply.get_text();
    source.emits = emits.get_text();
    fleet = std::move(source);
  });
  return fleet;
}

}  // namespace fleetc
