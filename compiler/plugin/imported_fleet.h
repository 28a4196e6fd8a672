// A format-independent model of the runners in other tools' files. Readers fill it, `import` and `init` print it as
// declarations, and `read` compiles the same declarations. Each value keeps its source location.
#pragma once

#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/plugin/attached_comments.h"
#include "compiler/plugin/fleet_text.h"
#include "fleetc/context.h"
#include "fleetc/fleet.h"

namespace fleetc {

struct ImportedHardware {
  std::optional<Memory> usable_memory;
  Count gpus = 0;
  std::optional<Arch> arch = {};

  auto operator<=>(const ImportedHardware&) const = default;
};

struct ImportedMachine {
  Located<std::string> name;
  ImportedHardware hardware;
  AttachedComments comments;
};

// The properties that named runners must share to be grouped into one pool.
struct RunnerTraits {
  std::vector<FileId> rosters;  // The rosters that list it, sorted. See `ImportedLabel`.
  std::optional<ImportedHardware> hardware;
  std::optional<Os> os;
  std::optional<Arch> arch;
  bool default_labels = true;
  bool name_label = false;
  bool ephemeral = false;

  auto operator<=>(const RunnerTraits&) const = default;
};

// A runner with a persistent name. Readers add these individually, and `finalize_import` groups them into pools.
struct ImportedRunner {
  std::string_view name;
  Span span;
  RunnerTraits traits;
  std::optional<Id<ImportedMachine>> machine;
  AttachedComments comments;
};

// A label of named runners. A roster is a file that lists all runners of each of its labels, in a significant order
// that a build must reproduce.
struct ImportedLabel {
  std::string_view name;
  Span span;
  std::vector<Id<ImportedRunner>> members;  // In source order, without duplicates.
  bool in_roster = false;
  AttachedComments comments;
  std::vector<Id<ImportedRunner>> subset;  // Set by `finalize_import`: its members in pools that only partly carry it.
};

// A pool field whose value cannot be determined from the files, such as one that a template sets.
struct UnknownField {
  std::string_view field;  // As a fleet file names it: "max", "group", "labels".
  SourceLocation location;
  std::string reason;  // Completes "... is not known, because ": "`maxRunners` is filled in by a template".
};

// Each member is the pool field of the same name; see docs/fields.md. Values that the files omit stay empty.
struct ImportedPool {
  Located<std::string> name;  // As in the file. `finalize_import` adds a suffix to duplicates.
  std::vector<Located<std::string>> labels;
  bool default_labels = true;
  OptionalField<std::string> start_label;
  OptionalField<std::string> group;
  OptionalField<std::string> serves;  // `ORG`, `OWNER/REPO` or `enterprises/NAME`.
  std::string registration;           // Pools with the same non-empty value are one scale set in GitHub.
  OptionalField<Os> os;
  OptionalField<Arch> arch;

  std::vector<Id<ImportedRunner>> runners;  // Set by `finalize_import`. Empty for an autoscaled pool.
  OptionalField<Count> min;
  OptionalField<Count> max;

  std::vector<Located<std::string>> machines;  // Names in the library, such as `aws.p5.48xlarge`.
  OptionalField<Market> market;
  OptionalField<Fraction> slice;  // Not needed for pods, whose slice follows from their requests.
  bool kubernetes = false;
  OptionalField<ContainerSupport> containers;
  // The resources of one runner's job.
  OptionalField<Fraction> cpus;  // A multiple of 0.001.
  OptionalField<Memory> memory;
  OptionalField<Memory> disk;
  OptionalField<Count> gpus;
  OptionalField<std::string> accelerator;  // A name in the library.
  std::vector<Located<Device>> devices;
  OptionalField<std::string> gpu_resource;
  // What a pod requests beyond the resources of its job.
  OptionalField<Fraction> sidecar_cpus;
  OptionalField<Memory> sidecar_memory;
  std::vector<Located<Device>> sidecar_devices;

  // Fields whose omission from the file has a meaning, so that an `amend` of them contradicts it. For example, Helm
  // values without `maxRunners` mean "no limit", so "max" is listed here.
  std::vector<std::string_view> omitted_fields;
  std::vector<UnknownField> unknown;
  std::vector<std::string> comments;  // For `import` to print above it: whole lines, with their `#`.
};

struct ImportedExternal {
  Located<std::string> pattern;  // In actionlint's glob syntax.
  AttachedComments comments;
};

class ImportedFleet {
 public:
  // Both find or add `name`. They report an invalid name, and may throw LimitExceeded.
  Id<ImportedRunner> intern_runner(std::string_view name, Span span, Context& context);
  Id<ImportedLabel> intern_label(std::string_view name, Span span, Context& context);
  std::optional<Id<ImportedRunner>> find_runner(std::string_view name) const;
  std::optional<Id<ImportedLabel>> find_label(std::string_view name) const;
  void reserve_runners(std::size_t count);

  std::vector<ImportedPool> pools;
  Table<ImportedRunner> runners;
  Table<ImportedLabel> labels;
  Table<ImportedMachine> machines;
  std::vector<ImportedExternal> externals;
  // Services that start a runner for each job. They have no declaration, so only `read` uses them.
  std::vector<std::shared_ptr<const Provider>> providers;
  // Set by `finalize_import`: the patterns removed from `externals` because they only allow fleet labels in a linter.
  std::vector<ImportedExternal> own_patterns;
  AttachedComments leading_comments;  // The comments at the start of a file.
  // The labels that the repository's workflows request, if known. They resolve ambiguities in the files.
  std::vector<std::string> requested_labels;
  std::vector<std::string> read_labels;  // The labels of the pools that the fleet will `read` from other files.

  // Declares the `emit` that regenerates `file`. It is called after `finalize_import`, as it may name pools.
  struct WriteBack {
    FileId file;
    std::function<void(const ImportedFleet&, std::string_view path, FleetText&, Context&)> declare;
  };
  std::vector<WriteBack> write_backs;

 private:
  std::pmr::monotonic_buffer_resource names_;
  std::pmr::unordered_map<std::string_view, Id<ImportedRunner>> runner_ids_{&names_};
  std::pmr::unordered_map<std::string_view, Id<ImportedLabel>> label_ids_{&names_};
};

// Reports an error and returns false if `name` is empty or contains a control character.
bool check_imported_name(std::string_view name, Span span, Context& context);

// Call once, after the last reader. Groups the named runners into pools, makes pool names unique, and moves the
// externals that describe no runners outside the fleet to `own_patterns`.
void finalize_import(ImportedFleet& imported, Context& context);

}  // namespace fleetc
