#include "compiler/analysis/init/initial_fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/analysis/import/import.h"
#include "compiler/analysis/init/steps.h"
#include "compiler/plugin/repository_scan.h"
#include "grammar/syntax_text.h"
#include "support/algorithms.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::string_view starter_supply =
    R"(# A starter: replace its pool and job with your own. `fleetc machines` searches the machine library.
pool linux-large { os = linux, machine = aws.m7i.4xlarge, max = 4 }

# `fleetc check` proves that the fleet can run each job.
job tests { runs-on = [linux-large], cpus = 8, parallel = 2 }
)";

RepositoryScan scan_repository(const Project& project, const Path& directory, const InitRequest& request) {
  RepositoryScan scan(project, directory, request.files);
  if (!scan.find_files(".github/workflows", {"*.yml", "*.yaml"}).empty()) {
    std::vector<FieldSource> fields;
    const std::string path = scan.format_path(".github/workflows");
    if (path != ".github/workflows") fields.push_back({"path", {write_text(path)}});
    scan.audits.add_declaration("audit workflows", fields);
  }
  for (const Format* format : request.formats->get_formats()) {
    if (format->reader != nullptr) format->reader->propose_declarations(scan);
  }
  return scan;
}

RepositoryScan select_scan(const Project& project, const InitRequest& request) {
  const auto is_empty = [](const RepositoryScan& scan) { return scan.files.empty() && scan.audits.get_text().empty(); };
  RepositoryScan entry_scan = scan_repository(project, project.get_entry().parent_path(), request);
  const bool root_has_fleet =
      project.get_files().get_kind(project.get_root() / project.get_entry().filename()) != FileKind::Missing;
  if (!is_empty(entry_scan) || root_has_fleet) return entry_scan;
  RepositoryScan root_scan = scan_repository(project, project.get_root(), request);
  return is_empty(root_scan) ? entry_scan : root_scan;
}

template <class Predicate>
const Format* find_builtin_format(const InitRequest& request, Predicate predicate) {
  return *std::ranges::find_if(request.formats->get_formats(), predicate);
}

std::vector<ImportInput> load_inputs(const RepositoryScan& scan, const InitRequest& request, const Project& project,
                                     Context& context) {
  std::vector<ImportInput> inputs;
  std::set<Path> seen;  // One file may be a link to another.
  for (const RepositoryScan::File& found : scan.files) {
    const std::optional<Path> real_path =
        project.resolve_path({found.path, project.get_entry().parent_path(), {}}, context);
    const std::optional<FileId> file =
        real_path && seen.insert(*real_path).second ? project.load_file(*real_path, {}, context) : std::nullopt;
    if (!file) continue;
    if (found.skip_reason.empty()) {
      inputs.push_back({*file, found.path, find_builtin_format(request, [&](const Format* format) {
                          return format->reader == found.reader;
                        })});
    } else {
      context.diagnostics
          .add_diagnostic(Code::Duplicate, Span::from_offsets(*file, 0, 0), found.path, found.skip_reason)
          .set_help(found.help)
          .severity = Severity::Warning;
    }
  }
  if (request.runner_list) {
    inputs.push_back(
        {*request.runner_list, Path(context.sources[*request.runner_list].get_path()).filename(),
         find_builtin_format(request, [](const Format* format) { return format->audit_runners != nullptr; })});
  }
  return inputs;
}

std::string join_paragraphs(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!text.empty() && !part.empty()) text += '\n';
    text += part;
  }
  return text;
}

}  // namespace

std::optional<InitialFleet> generate_initial_fleet(const Project& project, const InitRequest& request,
                                                   Context& context) {
  const RepositoryScan scan = select_scan(project, request);
  const std::string& audits = scan.audits.get_text();
  const TrialCompiler compiler{project, request.options, request.formats};
  const WorkflowRequests requests = collect_workflow_requests(compiler.compile_source(audits));

  const std::vector<ImportInput> inputs = load_inputs(scan, request, project, context);
  std::vector<std::string> all_labels = requests.labels;
  all_labels.append_range(requests.unreachable_labels);
  const GeneratedReads reads = find_reads(scan, scan.get_repository_files(), all_labels, compiler, context);
  const std::vector<std::string> linter_labels = list_linter_labels(requests, reads, compiler);
  const auto imported = import_fleet({.inputs = inputs,
                                      .formats = request.formats->get_formats(),
                                      .requested_labels = requests.labels,
                                      .read_labels = reads.pool_labels,
                                      .unreachable_labels = linter_labels,
                                      .default_emits = scan.default_emits},
                                     project, context);
  if (!imported) return std::nullopt;
  InitialFleet fleet;
  const std::vector<std::string> paths = transform_to_vector(inputs, &ImportInput::path);
  if (!inputs.empty()) fleet.contents.push_back(fmt::format("{} from {}", imported->summary, format_list(paths)));
  fleet.contents.append_range(reads.contents);

  const std::string& emits = imported->emits;
  fleet.unknowns = reads.unknowns;
  if (fleet.contents.empty() && audits.empty()) {
    fleet.text = join_paragraphs({reads.text, starter_supply, emits});
    return fleet;
  }
  const RunnerInventory list{imported->declares_runners || request.runner_list || reads.has_unknown_labels,
                             imported->kept_entries, reads.pool_labels};
  const RequiredExternals externals =
      find_externals(join_paragraphs({imported->supply, reads.text, emits, audits}), requests, list, compiler);
  if (!externals.summary.empty()) fleet.contents.push_back(externals.summary);
  if (fleet.contents.empty())
    fleet.contents.emplace_back("no runners, as no job was seen to ask for a self-hosted one");
  fleet.text = join_paragraphs({imported->supply, reads.text, externals.text, emits, audits});
  if (requests.unresolved_job_count > 0) {
    fleet.unknowns.push_back(fmt::format("the labels of {} (`fleetc check --verbose` says why)",
                                         format_count(requests.unresolved_job_count, "workflow job")));
  }
  return fleet;
}

}  // namespace fleetc
