// Which declaration each name resolved to. Hover and go-to-definition read this record and resolve nothing themselves.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleetc/source.h"

namespace fleetc {

// The kinds of declaration. `Read`, `Emit` and `Audit` have one variant for each format that offers them.
enum class Kind : std::uint8_t {
  Accelerator,
  Machine,
  Site,
  Pool,
  Node,
  Label,
  External,
  Drain,
  Quota,
  Job,
  Peak,
  Read,
  Amend,
  Override,
  Assert,
  Emit,
  AuditWorkflows,
  Repository,
  Assume,
  Audit,
  Allow,
};

// A declaration's name is recorded as a reference to itself. A name in a loop or a pattern may have several targets.
struct Reference {
  Span use;
  Span target;
  std::optional<Kind> kind;  // Absent for a variable, a record field, a module, a parameter and an import.
  std::string name;
};

// The distinct values of one `${...}` in evaluation order, each abbreviated and in the syntax of fleet files.
struct ExpressionValues {
  static constexpr std::size_t max_count = 16;

  std::vector<std::string> texts;
  bool is_truncated = false;                  // There are more than `max_count`.
  std::map<std::string, std::string> fields;  // For the records among `texts`: each field's first value, abbreviated.
};

struct References {
  bool is_enabled = false;
  std::vector<Reference> all;
  std::map<Span, ExpressionValues> values;  // Each key includes the `${` and the `}`.

  void add_reference(Span use, Span target, std::optional<Kind> kind, std::string_view name) {
    if (is_enabled) all.push_back({use, target, kind, std::string(name)});
  }
};

}  // namespace fleetc
