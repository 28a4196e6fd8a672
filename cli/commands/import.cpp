#include "compiler/analysis/import/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "api/formats.h"
#include "cli/command.h"
#include "cli/report.h"
#include "platform/entry.h"
#include "platform/terminal.h"
#include "support/display_path.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct ImportOptions {
  std::vector<std::string> files;
  std::string format;
  // One flag for each field of a `read`, keyed by the flag's name with its dashes.
  std::map<std::string, std::string> settings;
};

ExitCode run_import(const ImportOptions& options) {
  Context context;
  ImportRequest request{.formats = get_builtin_formats()->get_formats()};
  const auto named_format = std::ranges::find(request.formats, options.format, &Format::name);
  std::set<std::string> seen;
  for (const std::string& argument : options.files) {
    NamedText text = read_argument(argument);
    if (!seen.insert(text.name).second) continue;
    context.budget.consume_bytes(text.bytes.size());
    const FileId file = context.sources.add_file(std::move(text.name), std::move(text.bytes));
    const std::string path =
        argument == "-" ? "PATH" : escape_unprintable(format_relative_path(context.sources[file].get_path()));
    request.inputs.push_back({file, path, named_format == request.formats.end() ? nullptr : *named_format});
  }
  for (const auto& [flag, value] : options.settings) {
    if (value.empty()) continue;
    const FileId source = context.sources.add_file(fmt::format("<{}>", flag), value);
    request.settings.emplace(flag.substr(2), Located<std::string>{value, Span::from_offsets(source, 0, value.size())});
  }
  // Paths in an input are resolved in that input's own repository.
  const Path first = context.sources[request.inputs.front().file].get_path();
  const auto disk = std::make_shared<DiskFiles>();
  const Project current_project(disk, std::filesystem::current_path() / default_entry);
  const Project project = !first.is_absolute() || is_within_directory(first, current_project.get_root())
                              ? current_project
                              : Project(disk, first);

  const std::optional<GeneratedFleetSource> fleet = import_fleet(std::move(request), project, context);
  if (fleet) write_output(fleet->supply);
  const ExitCode exit_code =
      report_diagnostics(context, {}, std::filesystem::current_path(), fleet ? "imported " + fleet->summary : "");
  // The text may be appended to a fleet in any directory, so it contains no path.
  if (fleet && !fleet->emits.empty()) write_error("to write the files back, add:\n" + fleet->emits);
  return exit_code;
}

}  // namespace

Command make_import_command() {
  const auto options = std::make_shared<ImportOptions>();
  Command command{
      "import",
      "Print one fleet for other tools' files about runners",
      "  fleetc import configs/runners.yaml >> main.fleet\n"
      "  gh api --paginate orgs/ORG/actions/runners | fleetc import -",
      {{.name = "FILE",
        .target = &options->files,
        .help = "Files in any format that fleetc reads; `-` is standard input",
        .required = true},
       {"--as", &options->format, "The format of the files (default: detected from their content)", "FORMAT"}},
      [options] { return run_import(*options); }};
  for (const Format* format : get_builtin_formats()->get_formats()) {
    if (format->reader != nullptr) command.arguments[1].choices.emplace_back(format->name);
    if (!format->read) continue;
    for (const FieldSpec& field : format->read->fields) {
      const auto [setting, is_new] = options->settings.try_emplace(fmt::format("--{}", field.name));
      if (is_new) command.arguments.push_back({setting->first, &setting->second, field.help, "TEXT"});
    }
  }
  return command;
}

}  // namespace fleetc
