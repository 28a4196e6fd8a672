// The interface for reading an external format. Each readable format has one `Reader`, which is all that `import`,
// `init` and `read` use of it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/plugin/imported_fleet.h"
#include "fleetc/project.h"
#include "support/yaml.h"

namespace fleetc {

// A file whose format is not known yet.
struct CandidateFile {
  Path path;
  std::string_view text;
  std::span<const YamlNode> documents;  // The root of each. There are none if the text is not YAML.
};

// The fields of a `read` besides `paths`, such as `name`, or the flags of `import` with the same names.
using ReadSettings = std::map<std::string, Located<std::string>, std::less<>>;

// The files of one format that one `read` or one `import` reads together. Several files may define one pool, and a
// wildcard may have matched unrelated files.
struct ReadRequest {
  std::vector<FileId> files;
  SourceLocation location;  // Of the `read`, or else the start of the first file.
  ReadSettings settings;
  // For inspecting the project. Load further files, such as referenced ones, with `load_file`.
  const Project* project = nullptr;
  // Returns the same id for each call with one file. On failure, reports the cause and returns nothing.
  std::function<std::optional<FileId>(const UnresolvedPath&)> load_file;

  OptionalField<std::string> find_setting(std::string_view name) const {
    const auto found = settings.find(name);
    return found == settings.end() ? OptionalField<std::string>() : found->second;
  }
};

// The repository that `init` scans. The paths that it returns are relative to the new fleet file.
class RepositoryScan;

class Reader {
 public:
  virtual ~Reader() = default;

  // For messages: "an actionlint config".
  virtual std::string_view get_display_name() const = 0;
  // Must return true only on positive evidence. `import` rejects an unrecognized file, and `init` skips it.
  virtual bool recognizes_file(const CandidateFile& file) const = 0;
  // Adds the content of the files to `imported`, and reports their errors. May throw LimitExceeded.
  virtual void read_files(const ReadRequest& request, ImportedFleet& imported, Context& context) const = 0;

  // If true, the files are redacted when the reader returns, and excerpts show only the values of `get_visible_keys`.
  virtual bool may_contain_credentials() const { return true; }
  // The keys whose values the reader uses, as `VisibleKeys` in redaction.h.
  virtual std::span<const std::string_view> get_visible_keys() const { return {}; }
  // The files that a `read` without `paths` reads if they exist, from the root of the repository.
  virtual std::vector<std::string_view> get_default_paths() const { return {}; }
  // Adds the files to import, and the emits and audits to declare, for `init`. A format that has a `read` does not need
  // this, as `init` finds its files with `recognizes_file`.
  virtual void propose_declarations(RepositoryScan& /*survey*/) const {}
  // Whether a job that requests `label` implies that the repository uses the format, even without any of its files.
  virtual bool serves_label(std::string_view /*label*/) const { return false; }
  // `init` writes one `read` of these files for each of the results, with those fields.
  virtual std::vector<ReadSettings> infer_settings(const std::vector<Path>& /*files*/,
                                                   std::span<const std::string> /*asked_labels*/,
                                                   const Project& /*project*/) const {
    return {ReadSettings()};
  }
  // Returns what such a `read` may lack, for `init` to print after "could not tell ".
  virtual std::string_view describe_uncertainty(const ReadSettings& /*settings*/) const { return {}; }
};

}  // namespace fleetc
