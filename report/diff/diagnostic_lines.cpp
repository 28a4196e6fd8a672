
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/diff/formatter.h"
#include "support/display_path.h"
#include "support/text.h"

namespace fleetc {
namespace {

using DiagnosticList = std::vector<const Diagnostic*>;

std::vector<DiagnosticList> group_by_message(const DiagnosticList& diagnostics, const DiffFormatter& formatter) {
  std::vector<DiagnosticList> lists;
  std::map<std::pair<Severity, std::string_view>, std::size_t> list_indices;
  for (const Diagnostic* diagnostic : diagnostics) {
    if (diagnostic->severity == Severity::Note && !formatter.report.verbose) continue;
    const auto [entry, is_new] =
        list_indices.emplace(std::pair(diagnostic->severity, std::string_view(diagnostic->message)), lists.size());
    if (is_new) lists.emplace_back();
    lists[entry->second].push_back(diagnostic);
  }
  std::ranges::stable_sort(lists, {}, [](const DiagnosticList& list) { return list.front()->severity; });
  return lists;
}

// Returns the message without the names in backticks, and without the separators between them.
std::tuple<Code, Severity, std::string> get_message_template(const DiagnosticList& diagnostics) {
  const std::vector<std::string_view> parts = split_text(diagnostics.front()->message, '`');
  std::string message_template;
  for (std::size_t index = 0; index < parts.size(); index += 2) {
    if (parts[index] != ", " && parts[index] != " and ") message_template += parts[index];
  }
  return {diagnostics.front()->code, diagnostics.front()->severity, std::move(message_template)};
}

// The line for the first message, and under it the subjects of the others.
DiffLine make_headline(DiffLine::Sign sign, const std::vector<const DiagnosticList*>& group,
                       const DiffFormatter& formatter) {
  const Diagnostic& first = *group.front()->front();
  const std::string code = fmt::format("{}[{}]", to_string(first.severity), info(first.code).name);
  DiffLine line{sign, compose_text("{}: {}", make_name(code), make_message(first.message))};
  std::vector<std::string> subjects;
  std::set<std::string_view> seen;
  for (const DiagnosticList* other : std::span(group).subspan(1)) {
    if (seen.insert(other->front()->subject).second) subjects.push_back(other->front()->subject);
  }
  if (!subjects.empty())
    line.details.push_back(
        compose_text("and {} more alike, for {}", std::to_string(group.size() - 1), formatter.format_names(subjects)));
  return line;
}

RichText format_first_location(const DiagnosticList& diagnostics, const DiffFormatter& formatter) {
  const Span span = diagnostics.front()->span;
  const SourceFile& source = formatter.report.after.sources[span.file];
  // A line of a shared workflow is the same for all its callers, so the caller is named too.
  const Diagnostic& first = *diagnostics.front();
  const std::string checkout = first.repository + (first.ref.empty() ? "" : "@" + first.ref);
  const bool includes_caller = !checkout.empty() && !source.get_path().starts_with(checkout + ":");
  return compose_text(
      "{}:{}{}{}", RichText(format_relative_path(source.get_path(), formatter.report.base)),
      std::to_string(source.position(span.begin).line), includes_caller ? ", in " + make_name(checkout) : "",
      diagnostics.size() > 1 ? compose_text(" and {}", format_count(std::ssize(diagnostics) - 1, "more location"))
                             : "");
}

// Lists one location per repository and ref, because each has its own maintainers.
void add_locations(const DiagnosticList& diagnostics, const DiffFormatter& formatter, DiffLine& line) {
  std::map<std::pair<std::string_view, std::string_view>, DiagnosticList> by_checkout;
  for (const Diagnostic* diagnostic : diagnostics) {
    if (diagnostic->span.is_known()) by_checkout[{diagnostic->repository, diagnostic->ref}].push_back(diagnostic);
  }
  std::vector<RichText> locations;
  locations.reserve(by_checkout.size());
  for (const auto& [checkout, in_checkout] : by_checkout)
    locations.push_back(format_first_location(in_checkout, formatter));
  if (locations.empty()) return;
  line.text = line.text + " (" + locations.front() + ")";
  const std::size_t shown_count = std::min(locations.size(), formatter.get_max_list_items());
  std::vector<RichText> others;
  for (std::size_t i = 1; i < shown_count; ++i) others.push_back("also at " + locations[i]);
  if (shown_count < locations.size())
    others.push_back(
        compose_text("also in {} more repositories or refs", std::to_string(locations.size() - shown_count)));
  line.details.insert(line.details.begin(), others.begin(), others.end());
}

}  // namespace

std::vector<DiffLine> make_introduced_lines(const DiffFormatter& formatter) {
  const std::vector<DiagnosticList> messages = group_by_message(formatter.report.diff.introduced, formatter);
  std::vector<DiffLine> lines;
  for (const auto& group : formatter.group_by_key(messages, get_message_template)) {
    lines.push_back(make_headline(DiffLine::Sign::Introduced, group, formatter));
    add_locations(*group.front(), formatter, lines.back());
  }
  return lines;
}

// These lines have no location, because it would refer to the old source text.
std::vector<DiffLine> make_fixed_lines(const DiffFormatter& formatter) {
  const std::vector<DiagnosticList> messages = group_by_message(formatter.report.diff.fixed, formatter);
  std::vector<DiffLine> lines;
  for (const auto& group : formatter.group_by_key(messages, get_message_template)) {
    lines.push_back(make_headline(DiffLine::Sign::Fixed, group, formatter));
    if (group.front()->size() > 1)
      lines.back().text = compose_text("{} ({} locations)", lines.back().text, std::to_string(group.front()->size()));
  }
  return lines;
}

}  // namespace fleetc
