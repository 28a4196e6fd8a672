#include "cli/report.h"

#include <fmt/format.h>

#include <map>

#include "platform/clock.h"
#include "report/diagnostics/renderers.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string format_summary_line(const Diagnostics& diagnostics, const ReportOptions& options, std::string_view summary,
                                const Painter& paint) {
  // Counts what is printed: the text format prints a diagnostic and its repeats as one.
  std::map<Severity, Count> counts;
  for (const auto& [diagnostic, repeats] : fold_repeats(diagnostics))
    counts[diagnostic->severity] += options.format == "text" ? 1 : 1 + std::ssize(repeats);
  std::string line =
      get_exit_code(diagnostics, options) == ExitCode::Ok ? paint(Style::Green, "ok") : paint(Style::Red, "failed");
  std::string_view separator = ": ";
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (counts[severity] == 0) continue;
    line.append(std::exchange(separator, ", ")).append(format_count(counts[severity], to_string(severity)));
  }
  if (counts[Severity::Note] > 0 && !options.verbose) line += " (see --verbose)";
  if (!summary.empty()) line.append(diagnostics.empty() ? ": " : "; ").append(summary);
  return line + '\n';
}

}  // namespace

Argument ReportOptions::make_today_argument() {
  return {"--today", &today, "The date against which `until`, reservations and GitHub's retirements are checked",
          "YYYY-MM-DD"};
}

void ReportOptions::add_arguments(std::vector<Argument>& arguments) {
  arguments.push_back({"--format",
                       &format,
                       "`text` goes to standard error, the others to standard output",
                       "",
                       {"text", "json", "github", "sarif"}});
  arguments.push_back({"--strict", &strict, "Fail on warnings too"});
  arguments.push_back({"--verbose", &verbose, "Show notes, which are otherwise only counted"});
  arguments.push_back(make_today_argument());
}

Date ReportOptions::get_date() const {
  if (today.empty()) return get_utc_date();
  if (const std::optional<Date> parsed_date = Date::parse_iso(today)) return *parsed_date;
  throw UsageError(fmt::format("--today takes a date such as 2025-11-24, not {}", quote_code(today)));
}

ExitCode get_exit_code(const Diagnostics& diagnostics, const ReportOptions& options) {
  return diagnostics.has_errors() || (options.strict && diagnostics.count_severity(Severity::Warning) > 0)
             ? ExitCode::Diagnostics
             : ExitCode::Ok;
}

ExitCode report_diagnostics(Context& context, const ReportOptions& options, const Path& repository,
                            std::string_view summary, const AuditedWorkflows* workflows) {
  context.diagnostics.sort_by_position();
  const Painter paint{should_use_color(stderr)};
  if (options.format == "text")
    write_error(render_text(context, std::filesystem::current_path(), paint, options.verbose));
  if (options.format == "json") write_output(render_json(context, std::filesystem::current_path(), workflows));
  if (options.format == "github") write_output(render_github(context, repository, options.verbose));
  if (options.format == "sarif") write_output(render_sarif(context, repository));
  if (options.format == "text" || options.format == "github")
    write_error(format_summary_line(context.diagnostics, options, summary, paint));
  return get_exit_code(context.diagnostics, options);
}

ExitCode report_diagnostics(Compilation& compilation, const ReportOptions& options, std::string_view summary) {
  return report_diagnostics(compilation, options, compilation.project.get_root(), summary,
                            compilation.workflows ? &*compilation.workflows : nullptr);
}

void write_document(const Document& document, std::string_view format) {
  write_output(format == "markdown" ? render_markdown(document) : render_text(document, {should_use_color(stdout)}));
}

}  // namespace fleetc
