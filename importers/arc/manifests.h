// The documents of one `read arc`. They refer to each other by name, often across files.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "importers/common/config_files.h"

namespace fleetc::arc {

struct ManifestDocument {
  const ConfigValue* root = nullptr;
  const ConfigFile* file = nullptr;

  const ConfigValue& get_at_path(std::string_view path) const { return root->get_at_path(path); }
  // Whether it is a Kubernetes object of this `kind`. Its `apiVersion`, if present, must start with `group`.
  bool has_kind(std::string_view kind, std::string_view group = "") const;
  Path get_directory() const { return file->path.parent_path(); }
};

// Indexes objects by the name that other objects use to reference them.
class DocumentIndex {
 public:
  void add_document(std::string_view name, ManifestDocument document) { documents_.emplace(name, document); }
  // A repository may use one name in several clusters. Returns the document in the namespace of `referrer` whose path
  // shares the longest prefix with that of `referrer`, or all that are tied. A non-empty `expected_namespace` replaces
  // that of `referrer`.
  std::vector<ManifestDocument> find_nearest_documents(std::string_view name, const ManifestDocument& referrer,
                                                       Budget& budget, std::string_view expected_namespace = {}) const;

 private:
  std::multimap<std::string_view, ManifestDocument> documents_;
};

class Manifests {
 public:
  Manifests(const ReadRequest& read_request, Context& shared_context);

  // In the order of the files. The items of a `List` count as documents.
  const std::vector<ManifestDocument>& get_documents() const { return documents_; }
  // Parses the YAML under `key` in the ConfigMap `name`, which Kustomize may generate from a file.
  std::optional<ConfigValue> read_config_map_entry(const ConfigValue& name, std::string_view key,
                                                   const ManifestDocument& referrer);
  // Loads a values file that a release references. The file then defines no scale set by itself.
  std::optional<ConfigValue> consume_values_file(const Path& path, Span reference_span);
  bool is_consumed(const ConfigFile& file) const { return consumed_files_.contains(file.id); }
  // Resolves `path` against the root of the repository of `referrer`. Returns nothing if it is not in the project.
  std::optional<Path> resolve_from_root(const Path& path, const ManifestDocument& referrer) const;
  // Returns the `name` setting of the `read`, for a set whose files do not name it. Only one set can claim it.
  OptionalField<std::string> claim_name_setting(const ConfigValue& unnamed);
  // Returns `name_value` if it is a literal name, and otherwise calls `claim_name_setting`.
  OptionalField<std::string> resolve_object_name(const ManifestDocument& object, const ConfigValue& name_value);
  // Warns that a document may define or modify runners, but is not read.
  void report_skipped_value(const ConfigValue& value, std::string message, std::string help);
  void report_skipped_patch(const ConfigValue& value);

  const ReadRequest& request;
  Context& context;
  ConfigFiles files;
  DocumentIndex chart_sources;  // Flux's `OCIRepository` objects.

 private:
  void add_config_maps(const ManifestDocument& document);

  std::vector<ManifestDocument> documents_;
  DocumentIndex config_maps_;
  std::set<FileId> kustomizations_;
  std::set<FileId> consumed_files_;
  std::optional<Span> name_claim_span_;
};

}  // namespace fleetc::arc
