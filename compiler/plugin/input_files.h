// The files that readers receive or load in one compilation. Some contain credentials, which a diagnostic's excerpt
// would show, so that text is masked in the sources as soon as the readers finish.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/plugin/reader.h"

namespace fleetc {

class InputFiles {
 public:
  InputFiles(const Project& project, Context& context) : project_(project), context_(context) {}
  InputFiles(const InputFiles&) = delete;
  InputFiles& operator=(const InputFiles&) = delete;
  // Redacts the files, even if an exceeded limit ended the reading.
  ~InputFiles();

  // `real` is a resolved path. Each file is loaded once. On failure, reports the cause and returns nothing.
  std::optional<FileId> load_file(const Path& real, const SourceLocation& referenced_at);
  // Makes `load_file` return `file`, which the caller has already added to the sources.
  void register_file(FileId file);
  // Schedules all values of `file` for masking, because no reader identifies its credentials.
  void redact_all_values(FileId file) { fully_redacted_.insert(file); }

  // Runs `reader` on the `files`, `location` and `settings` of `request`, and sets its other members.
  void run_reader(const Reader& reader, ReadRequest request, ImportedFleet& imported);

 private:
  const Project& project_;
  Context& context_;
  std::map<std::string, FileId> loaded_;
  std::set<FileId> fully_redacted_;
  std::map<FileId, std::vector<std::string_view>> sensitive_;  // The files to redact, with their visible keys.
};

}  // namespace fleetc
