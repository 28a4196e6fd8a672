// The YAML files of one `ReadRequest`, and the files that they reference.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/plugin/reader.h"
#include "importers/common/config_value.h"

namespace fleetc {

struct ConfigFile {
  FileId id;
  Path path;
  std::optional<YamlDocument> yaml;  // Empty if the file is not valid YAML.
  std::vector<ConfigValue> documents;

  // Returns the first non-null document.
  const ConfigValue& get_root() const;
};

// Every value that it returns is valid for the lifetime of this object.
class ConfigFiles {
 public:
  struct Rules {
    // A glob may match unrelated invalid files, so errors are reported only for files that contain one of these.
    std::span<const std::string_view> keywords;
    bool last_key_wins = false;
    bool merge_keys = true;
  };

  ConfigFiles(const ReadRequest& request, Rules rules, Context& context);

  std::span<const ConfigFile> get_input_files() const { return input_files_; }
  // Returns null if the project has no file at `path`. Reports the errors in the file.
  const ConfigFile* load_file(const Path& path, Span reference_span);
  // Parses YAML that is embedded in a string, as in a ConfigMap. Returns an unknown value on failure.
  ConfigValue parse_embedded_yaml(const ConfigValue& text);
  // Call it if no file defines runners, because a suppressed error may be the cause.
  void report_suppressed_errors();

 private:
  const ReadRequest& request_;
  YamlOptions options_;
  Context& context_;
  std::vector<ConfigFile> input_files_;
  std::deque<ConfigFile> referenced_files_;
  std::map<std::string, const ConfigFile*> by_path_;
  std::map<FileId, Diagnostics> suppressed_errors_;
  std::deque<YamlDocument> embedded_;
  Sources embedded_texts_;
};

}  // namespace fleetc
