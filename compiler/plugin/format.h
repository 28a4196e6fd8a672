// The compiler's interface to an external format. Implementations are in `emitters` and `importers`.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/plugin/output_content.h"
#include "compiler/plugin/schema.h"
#include "fleetc/compile_context.h"
#include "fleetc/workflows.h"

namespace fleetc {

class DemandChecker;
class OrphanedOutputs;
class Reader;
class Resolver;
struct Record;

// One of `emit NAME`, `audit NAME` and `read NAME`.
struct FormatDeclaration {
  std::string_view help;
  std::vector<FieldSpec> fields;  // The schema adds `description`, and to an emit also `path` and `pools`.
  // Adds one such declaration to the fleet, whose pools and labels are complete by then. May be null.
  void (*resolve)(const Record&, Resolver&) = nullptr;
};

// A format sets only the members that it supports.
struct Format {
  std::string_view name;
  std::optional<FormatDeclaration> emit = {};
  std::optional<FormatDeclaration> audit = {};
  std::optional<FormatDeclaration> read = {};
  // Reads the format's files into an `GeneratedFleetSource`, for `import`, `init` and `read`.
  const Reader* reader = nullptr;
  // Compares the fleet with the file that `check --runners` names.
  void (*audit_runners)(FileId, DemandChecker&, CompileContext&) = nullptr;
  // Reports the format's orphaned outputs among `names`, the entries of one project directory.
  void (*find_orphaned_outputs)(const Path& directory, std::span<const std::string> names, OrphanedOutputs&) = nullptr;
  // Where `diff` shows `EmitSummary::entries`: the title of a section, and its key in JSON.
  std::string_view diff_title = {};
  std::string_view diff_key = {};
};

// The formats of a run, and the schema of the language with their declarations added.
class FormatRegistry {
 public:
  explicit FormatRegistry(std::vector<const Format*> formats = {})
      : formats_(std::move(formats)), schema_(make_schema(formats_)) {}

  std::span<const Format* const> get_formats() const { return formats_; }
  std::span<const KindSpec> get_schema() const { return schema_; }
  // The first variant of `kind`, which must be in the schema.
  const KindSpec& get_kind(Kind kind) const { return *std::ranges::find(schema_, kind, &KindSpec::kind); }

 private:
  std::vector<const Format*> formats_;
  std::vector<KindSpec> schema_;
};

// What `diff` compares of one emit, besides its path and its pools.
struct EmitSummary {
  struct Line {
    std::string name;
    std::string text;
  };

  std::vector<std::string> settings;     // Phrases that follow the format's name, such as "flat".
  std::vector<LabelId> excluded_labels;  // Labels that the emit excludes by name.
  std::vector<Line> declarations;        // Listed among the fleet's own declarations.
  std::vector<Line> entries;             // Listed in the format's own section.
};

// Holds the fields of one `emit` and its planned output.
class Emitter {
 public:
  virtual ~Emitter() = default;

  // Whether the emit's `path` is a directory. The format then registers each of its files with the resolver.
  virtual bool writes_directory() const { return false; }
  // Computes the output's content, and reports what the format cannot express. Runs once, before the audits.
  virtual void plan_output(const Emit& /*emit*/, const Fleet& /*fleet*/, CompileContext& /*context*/) {}
  // Runs after the audits, if workflows were audited. `demands` has then seen all that jobs ask for.
  virtual void check_demands(const Emit& /*emit*/, const AuditedWorkflows& /*workflows*/, DemandChecker& /*demands*/,
                             CompileContext& /*context*/) const {}
  // Returns the emit's files. Each contains `header`, unless it is a companion. The caller sets `Output::emit`.
  virtual std::vector<Output> render_files(const Emit& emit, const Fleet& fleet, std::string_view header,
                                           CompileContext& context) const = 0;
  // Parses `file`, a version of `output`, into the entries and comments that this emit owns. Returns nothing after it
  // reports a syntax error to `context`.
  virtual std::optional<OutputContent> read_content(const Output& output, FileId file, Context& context) const = 0;
  virtual EmitSummary get_summary(const Fleet& /*fleet*/) const { return {}; }
};

// Holds the fields of one `audit`.
class Auditor {
 public:
  virtual ~Auditor() = default;

  // Every emit has been planned by then. Returns the demand of each config that was read.
  virtual std::vector<Demand> run_audit(const Audit& audit, DemandChecker& demands, CompileContext& context) const = 0;
};

}  // namespace fleetc
