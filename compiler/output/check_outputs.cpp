// Reports the outputs that are missing or stale, for `check`.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/output/emit.h"
#include "compiler/output/output_comparison.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::size_t max_stale_line_count = 5;  // For each of the removals and the additions.
constexpr std::size_t max_stale_line_bytes = 160;

void append_stale_lines(char sign, const std::vector<std::string>& lines, std::vector<std::string>& details) {
  for (const std::string& line : lines | std::views::take(max_stale_line_count))
    details.push_back(fmt::format("{} {}", sign, truncate_text(line, max_stale_line_bytes)));
  if (lines.size() > max_stale_line_count)
    details.push_back(fmt::format("{} {} more", sign, lines.size() - max_stale_line_count));
}

void report_change(const OutputComparison& comparison, Compilation& compilation) {
  const Output& output = comparison.get_output();
  if (!comparison.get_old_bytes()) {
    report_on_output(Code::OutputMissing, output, "does not exist", compilation).set_help("run `fleetc build`");
    return;
  }
  Replacement replacement = comparison.judge_replacement(compilation, std::nullopt);
  if (replacement.has_same_content) {
    report_on_output(Code::OutputUnmarked, output, "agrees with the fleet, but is still the text that a person wrote",
                     compilation)
        .set_help("run `fleetc build` to take it over");
    return;
  }
  Diagnostic& diagnostic = report_on_output(Code::OutputStale, output, "is not what the fleet gives", compilation);
  replacement.lost.append_range(replacement.dropped);
  append_stale_lines('-', replacement.lost, diagnostic.details);
  append_stale_lines('+', replacement.added, diagnostic.details);
  diagnostic.set_help(replacement.other_fleet ? "give each fleet its own output `path`"
                                              : "run `fleetc build`; to keep an edit, make it in the fleet first");
}

}  // namespace

void check_outputs(Compilation& compilation) {
  const std::size_t previous_count = compilation.diagnostics.size();
  const std::vector<Output> outputs = render_outputs(compilation);
  if (compilation.diagnostics.size() > previous_count) return;
  // An error such as `torchx-unsupported` leaves an output incomplete. Comparing it would report the same error again.
  const auto invalidates_output = [&compilation](const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Error && info(diagnostic.code).raised_by == stage::unwaivable &&
           std::ranges::binary_search(compilation.fleet_files, diagnostic.span.file);
  };
  if (std::ranges::any_of(compilation.diagnostics, invalidates_output)) return;
  std::optional<std::size_t> reported_emit;
  for (const OutputComparison& comparison : compare_outputs(outputs, compilation.project.get_files())) {
    const Output& output = comparison.get_output();
    // A file and its companions are reported as one output.
    const bool is_same_emit = std::exchange(reported_emit, output.emit) == output.emit;
    if (!output.companion || !is_same_emit) report_change(comparison, compilation);
  }
  if (compilation.resolved) check_orphaned_outputs(outputs, compilation);
}

}  // namespace fleetc
