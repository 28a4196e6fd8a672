#include "compiler/plugin/input_files.h"

#include <algorithm>

#include "compiler/plugin/redaction.h"

namespace fleetc {

InputFiles::~InputFiles() {
  for (const Diagnostic& diagnostic : context_.diagnostics) {
    const bool stops_reader = diagnostic.code == Code::Syntax || diagnostic.code == Code::Limit;
    if (stops_reader && sensitive_.contains(diagnostic.span.file)) redact_all_values(diagnostic.span.file);
  }
  for (Diagnostic& diagnostic : context_.diagnostics) {
    if (diagnostic.code == Code::Syntax && fully_redacted_.contains(diagnostic.span.file)) {
      diagnostic.add_note("the values of this file are shown as `*`, since it may hold credentials");
    }
  }
  for (const FileId file : fully_redacted_) redact_lines(context_.sources, file);
  for (const auto& [file, visible_keys] : sensitive_) {
    if (!fully_redacted_.contains(file)) redact_yaml(context_.sources, file, visible_keys);
  }
}

std::optional<FileId> InputFiles::load_file(const Path& real, const SourceLocation& referenced_at) {
  if (const auto known = loaded_.find(real.native()); known != loaded_.end()) return known->second;
  const std::optional<FileId> file = project_.load_file(real, referenced_at, context_);
  if (file) register_file(*file);
  return file;
}

void InputFiles::register_file(FileId file) { loaded_.emplace(context_.sources[file].get_path(), file); }

void InputFiles::run_reader(const Reader& reader, ReadRequest request, ImportedFleet& imported) {
  const auto mark_sensitive = [&](FileId file) {
    std::vector<std::string_view>& visible_keys = sensitive_[file];
    for (const std::string_view key : reader.get_visible_keys()) {
      if (!std::ranges::contains(visible_keys, key)) visible_keys.push_back(key);
    }
  };
  if (reader.may_contain_credentials()) std::ranges::for_each(request.files, mark_sensitive);
  request.project = &project_;
  request.load_file = [&](const UnresolvedPath& path) {
    const std::optional<Path> real = project_.resolve_path(path, context_);
    const std::optional<FileId> file = real ? load_file(*real, path.location) : std::nullopt;
    if (file) mark_sensitive(*file);
    return file;
  };
  run_at_span(request.location.span, [&] { reader.read_files(request, imported, context_); });
}

}  // namespace fleetc
