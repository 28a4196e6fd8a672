// The flags that all checking commands share, and the printing of their diagnostics.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "fleetc/compile.h"
#include "platform/terminal.h"
#include "report/document.h"

namespace fleetc {

struct ReportOptions {
  std::string format = "text";
  std::string today;
  bool strict = false;
  bool verbose = false;

  // `--format`, `--today`, `--strict` and `--verbose`.
  void add_arguments(std::vector<Argument>& arguments);
  Argument make_today_argument();
  // The `--today` date, or else today in UTC. Throws UsageError.
  Date get_date() const;
};

// Returns `ExitCode::Diagnostics` if there are errors, or warnings with `--strict`.
ExitCode get_exit_code(const Diagnostics& diagnostics, const ReportOptions& options);

// Prints the diagnostics in `options.format` and returns the exit code. Text ends with their counts and `summary`. The
// `sarif` and `github` formats make paths relative to the directory `repository`. JSON has the coverage of `workflows`.
ExitCode report_diagnostics(Context& context, const ReportOptions& options, const Path& repository,
                            std::string_view summary = {}, const AuditedWorkflows* workflows = nullptr);
ExitCode report_diagnostics(Compilation& compilation, const ReportOptions& options, std::string_view summary = {});

// Writes to standard output. `format` is `text` or `markdown`.
void write_document(const Document& document, std::string_view format = "text");

// `format` may also be `json`.
template <class Report>
void write_report(const Report& result, std::string_view format) {
  if (format == "json") return write_output(render_json(result));
  write_document(build_document(result), format);
}

}  // namespace fleetc
