// Diagnostics and their collector. Diagnostic text is unescaped: each renderer escapes it.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "fleetc/codes.h"
#include "fleetc/limits.h"
#include "fleetc/source.h"

namespace fleetc {

// One step in the expansion of a value: a loop iteration, the `use` of a module, a `like` or a `${name}`.
struct TraceStep {
  enum class Kind : std::uint8_t { LoopIteration, ModuleUse, Like, Use };

  Kind kind = Kind::Use;
  Span span;
  std::string name;   // The loop variables, the module, the `like` target or the field.
  std::string value;  // The item of a loop iteration, or the arguments of a module.
  std::optional<Id<TraceStep>> outer;
};
using Trace = std::optional<Id<TraceStep>>;

// A span of source, and the expansion steps from it to the use of its value.
struct SourceLocation {
  SourceLocation() = default;
  SourceLocation(Span source_span, Trace origin = std::nullopt) : span(source_span), trace(origin) {}

  Span span;
  Trace trace;
};

template <class T>
struct Located {
  T value;
  SourceLocation location;
};

struct Note {
  std::string message;
  Span span;  // May be unknown.
};

struct Fix {
  Span span;
  std::string replacement;
};

struct Diagnostic {
  Code code = Code::Syntax;
  Severity severity = Severity::Error;
  std::string subject;  // What an `allow` matches.
  std::string message;
  Span span;
  std::vector<std::string> details;  // Lines printed below the excerpt, such as a sum or a diff.
  std::vector<Note> notes;
  std::string help;
  std::optional<Fix> fix;
  // Set for a diagnostic in another repository's workflows: its `OWNER/NAME`, the ref that was read, and the fleet
  // declaration that references it.
  std::string repository;
  std::string ref;
  Span fleet_span;

  // Whether this is an error that no `allow` can waive. After one in the source or an input file, the fleet is
  // incomplete.
  bool is_fatal() const { return severity == Severity::Error && info(code).raised_by == stage::unwaivable; }

  Diagnostic& add_note(std::string text, Span note_span = {});
  Diagnostic& set_help(std::string text);
};

class Diagnostics {
 public:
  // The result is valid until the next `sort_by_position` or `remove_if`. A duplicate (same code, span and message) is
  // dropped, as is a fatal error that another loop iteration already had there. The steps of `location.trace` become
  // notes.
  Diagnostic& add_diagnostic(Code code, const SourceLocation& location, std::string_view subject, std::string message);
  void report_limit(const LimitExceeded& limit);
  // Attributes all later diagnostics to `repository`, or to the fleet's own if it is empty. Diagnostics in different
  // repositories or refs are not duplicates.
  void set_repository(std::string repository, std::string ref, Span fleet_span);
  // Appends diagnostics that were collected separately, such as on another thread.
  void merge_from(Diagnostics other);

  Trace add_trace_step(TraceStep step) { return steps_.add_row(std::move(step)); }

  // Sorts by file in load order, then by offset.
  void sort_by_position();
  void remove_if(const std::function<bool(const Diagnostic&)>& predicate);

  std::size_t count_severity(Severity severity) const;
  std::size_t count_fatal_errors() const;
  bool has_errors() const { return count_severity(Severity::Error) > 0; }
  std::size_t size() const { return diagnostics_.size(); }
  bool empty() const { return diagnostics_.empty(); }
  auto begin() const { return diagnostics_.begin(); }
  auto end() const { return diagnostics_.end(); }
  auto begin() { return diagnostics_.begin(); }
  auto end() { return diagnostics_.end(); }

 private:
  bool is_new(const Diagnostic& diagnostic);
  bool repeats_iteration(const Diagnostic& diagnostic, Trace trace);
  void assign_repository(Diagnostic& diagnostic) const;

  std::deque<Diagnostic> diagnostics_;
  std::unordered_set<std::string> seen_;
  std::unordered_map<std::string, Id<TraceStep>> first_iterations_;
  Table<TraceStep> steps_;
  Diagnostic dropped_;
  std::string repository_;
  std::string ref_;
  Span fleet_span_;
  std::size_t error_count_ = 0;
};

// Returns false and reports the cause if `source` is not valid UTF-8.
bool check_encoding(const SourceFile& source, FileId file, Diagnostics& diagnostics);

// Returns false and reports `code` if `text` has git conflict markers, which would cause follow-up errors.
bool check_conflict_markers(std::string_view text, FileId file, Code code, Diagnostics& diagnostics);

}  // namespace fleetc
