#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/analysis/import/import.h"
#include "compiler/analysis/init/steps.h"
#include "grammar/syntax_text.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

bool is_yaml_file(const Path& file) { return file.extension() == ".yaml" || file.extension() == ".yml"; }

const Format* detect_file_format(const Path& file, const TrialCompiler& compiler) {
  const Project& project = compiler.project;
  if (!is_yaml_file(file) || project.get_files().get_kind(file) != FileKind::File) return nullptr;
  Context scratch;
  const std::optional<FileId> id = project.load_file(file, {}, scratch);
  return id ? recognize_format(scratch.sources[*id], *id, compiler.formats->get_formats(), scratch.diagnostics)
            : nullptr;
}

// Writes the `read` of one format.
class ReadWriter {
 public:
  ReadWriter(const Format& format, std::set<Path> files, const RepositoryScan& scan, const TrialCompiler& compiler,
             Context& context)
      : format_(format), files_(std::move(files)), scan_(scan), compiler_(compiler), context_(context) {}

  void write_declarations(std::span<const std::string> requested_labels, GeneratedReads& found) && {
    const std::string name = fmt::format("`read {}`", format_.name);
    if (!format_.reader->get_default_paths().empty()) {
      const auto is_present = [&](std::string_view path) {
        return compiler_.project.get_files().get_kind(scan_.get_directory() / path) != FileKind::Missing;
      };
      const auto is_served = [&](const std::string& label) { return format_.reader->serves_label(label); };
      if (std::ranges::none_of(format_.reader->get_default_paths(), is_present) &&
          std::ranges::none_of(requested_labels, is_served))
        return;
      found.text += fmt::format("read {}\n", format_.name);
      return found.contents.push_back(name);
    }
    exclude_samples();
    const Count pools = exclude_invalid_files();
    if (!files_.empty()) {
      settings_ = format_.reader->infer_settings({files_.begin(), files_.end()}, requested_labels, compiler_.project);
      write_reads(compress_paths(pools), found);
      found.contents.push_back(fmt::format("{} from {} by {}", format_count(pools * std::ssize(settings_), "pool"),
                                           format_count(std::ssize(files_), "file"), name));
    }
    found.text += excluded_text_;
    found.excluded_count += excluded_count_;
  }

 private:
  void write_reads(const std::vector<Path>& paths, GeneratedReads& found) const {
    for (const ReadSettings& settings : settings_) {
      if (const std::string_view unknown = format_.reader->describe_uncertainty(settings); !unknown.empty()) {
        found.text += fmt::format("# `init` could not tell {}.\n", unknown);
        found.unknowns.emplace_back(unknown);
      }
      found.text += format_declaration(paths, settings);
    }
  }

  std::string format_declaration(std::span<const Path> paths, const ReadSettings& settings = {}) const {
    std::vector<FieldSource> fields = {{"paths", {}}};
    for (const Path& path : paths) fields.front().items.push_back(write_text(compiler_.project.format_path(path)));
    for (const auto& [field, value] : settings) fields.push_back({field, {write_text(value.value)}});
    FleetText text;
    text.add_declaration(fmt::format("read {}", format_.name), fields);
    return text.get_text();
  }

  // Consecutive files that are excluded for the same `reason` share one comment.
  void exclude_file(const Path& file, std::string reason, const ReadSettings& placeholders = {}) {
    if (reason != last_reason_) excluded_text_ += fmt::format("# {}\n", escape_unprintable(reason));
    last_reason_ = std::move(reason);
    const std::string read = format_declaration({&file, 1}, placeholders);
    for (std::string_view rest = read; !rest.empty();) excluded_text_ += fmt::format("# {}\n", take_line(rest));
    ++excluded_count_;
    files_.erase(file);
    partial_directories_.insert(file.parent_path());
  }

  void exclude_samples() {
    for (const Path& file : std::set(files_)) {
      if (is_sample_path(file.lexically_relative(scan_.get_directory()))) {
        exclude_file(file, "Not read: this looks like a sample.");
      }
    }
  }

  // `error` may point into another file, such as one that `file` references.
  void exclude_invalid_file(const Path& file, const Diagnostic& error, const Compilation& compilation) {
    const std::string display_path = compiler_.project.format_path(file);
    const SourceFile& source = compilation.sources[error.span.file];
    const std::string advice = error.help.empty() ? "" : "; " + error.help;
    ReadSettings placeholders;
    if (std::ranges::contains(format_.read->fields, error.subject, &FieldSpec::name)) placeholders[error.subject];
    exclude_file(file, fmt::format("Not read: {}{}.", error.message, advice), placeholders);
    // The copy of the file in `compilation` has its credentials masked.
    const FileId copy = context_.sources.add_file(source.get_path(), std::string(source.get_bytes()));
    context_.diagnostics
        .add_diagnostic(error.code, Span{copy, error.span.begin, error.span.end}, display_path,
                        fmt::format("{} is not read: {}", quote_code(display_path), error.message))
        .set_help("its `read` is commented out" + advice)
        .severity = Severity::Warning;
  }

  // Compiles the files together first, since several may define one pool. Returns the pool count of those that remain.
  Count exclude_invalid_files() {
    while (!files_.empty()) {
      const std::size_t previous_count = files_.size();
      const Compilation combined =
          compiler_.compile_source(format_declaration(std::vector(files_.begin(), files_.end())));
      if (combined.resolved) return std::ssize(combined.fleet.pools);
      for (const Diagnostic& error : combined.diagnostics) {
        const Path file = combined.sources[error.span.file].get_path();
        if (error.is_fatal() && files_.contains(file)) exclude_invalid_file(file, error, combined);
      }
      if (files_.size() < previous_count) continue;
      for (const Path& file : std::set(files_)) {
        const Compilation single = compiler_.compile_source(format_declaration({&file, 1}));
        const auto error = std::ranges::find_if(single.diagnostics, &Diagnostic::is_fatal);
        if (!single.resolved) exclude_invalid_file(file, *error, single);
      }
      if (files_.size() == previous_count) break;
    }
    return 0;
  }

  // If `pattern` also matches other YAML files, narrows it to the common suffix of `files`, as in `*-runner.yaml`.
  Path narrow_pattern(const Path& pattern, const std::vector<Path>& files) const {
    const auto is_match = [&](const std::string& name) { return matches_pattern(pattern.filename().native(), name); };
    const std::vector<std::string> names = compiler_.project.get_files().list_directory(pattern.parent_path());
    if (std::ranges::count_if(names, is_match) == std::ssize(files)) return pattern;
    const std::string first = files.front().filename();
    for (std::size_t start = 0; start < files.front().stem().native().size(); ++start) {
      const std::string suffix = first.substr(start);
      const bool starts_word = start == 0 || !is_letter(first[start - 1]);
      const auto has_suffix = [&](const Path& file) { return file.native().ends_with(suffix); };
      if (starts_word && is_letter(suffix.front()) && std::ranges::all_of(files, has_suffix)) {
        return pattern.parent_path() / ("*" + suffix);
      }
    }
    return pattern;
  }

  // A wildcard also matches files that are added later. It is used if it currently yields the same number of `pools`.
  std::vector<Path> compress_paths(Count pools) const {
    std::map<Path, std::vector<Path>> by_pattern;
    for (const Path& file : files_) by_pattern[file.parent_path() / ("*" + file.extension().string())].push_back(file);
    std::vector<Path> paths;
    for (const auto& [pattern, files] : by_pattern) {
      if (files.size() > 1 && !partial_directories_.contains(pattern.parent_path())) {
        paths.push_back(narrow_pattern(pattern, files));
      } else {
        paths.append_range(files);
      }
    }
    const Compilation compressed = compiler_.compile_source(format_declaration(paths));
    if (!compressed.resolved || std::ssize(compressed.fleet.pools) != pools) paths.assign(files_.begin(), files_.end());
    return paths;
  }

  const Format& format_;
  std::set<Path> files_;
  const RepositoryScan& scan_;
  const TrialCompiler& compiler_;
  Context& context_;
  std::vector<ReadSettings> settings_;
  std::set<Path> partial_directories_;
  std::string excluded_text_;  // The `read`s that are commented out.
  std::string last_reason_;
  Count excluded_count_ = 0;
};

}  // namespace

GeneratedReads find_reads(const RepositoryScan& scan, std::span<const Path> files,
                          std::span<const std::string> requested_labels, const TrialCompiler& compiler,
                          Context& context) {
  std::map<const Format*, std::set<Path>> by_format;
  for (const Path& file : files) {
    const bool is_candidate =
        is_within_directory(file, scan.get_directory()) && !file.parent_path().string().ends_with(".github/workflows");
    if (is_candidate && escape_unprintable(file.native()) == file.native())
      by_format[detect_file_format(file, compiler)].insert(file);
  }
  GeneratedReads found;
  for (const Format* format : compiler.formats->get_formats()) {
    if (format->read)
      ReadWriter(*format, by_format[format], scan, compiler, context).write_declarations(requested_labels, found);
  }
  if (!found.contents.empty()) {
    const Compilation compilation = compiler.compile_source(found.text);
    for (const Label& label : compilation.fleet.labels) found.pool_labels.push_back(label.name);
    for (const Pool& pool : compilation.fleet.pools) found.has_unknown_labels |= pool.unknown.labels;
  }
  if (found.excluded_count > 0) {
    found.unknowns.push_back(
        fmt::format("the runners of {} whose `read` is commented out", format_count(found.excluded_count, "file")));
  }
  return found;
}

}  // namespace fleetc
