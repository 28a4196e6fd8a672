#include "compiler/driver/compile.h"

#include <fmt/format.h>

#include "compiler/driver/checks.h"
#include "compiler/frontend/read_fleet.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Returns nothing if the entry file is rejected. The error is then reported at an empty placeholder source.
std::optional<FileId> load_entry(CompileContext& context) {
  const Project& project = context.project;
  const auto make_placeholder_span = [&] {
    return Span{context.sources.add_file(project.get_entry().string(), ""), 0, 0};
  };
  const Path real = project.get_files().get_real_path(project.get_entry());
  if (const auto violation = project.find_path_violation(real)) {
    const std::string name = project.get_entry().filename().string();
    context.diagnostics
        .add_diagnostic(Code::PathOutside, make_placeholder_span(), name,
                        fmt::format("{} {}", quote_code(name), *violation))
        .set_help("name the file itself, and not a link to it");
    return std::nullopt;
  }
  try {
    if (project.get_files().get_kind(real) == FileKind::Other) throw FileError("read", real, "not a regular file");
    return context.sources.add_file(real.string(), project.get_files().read_file(real, limits::file_bytes));
  } catch (const LimitExceeded& limit) {
    context.diagnostics.report_limit(LimitExceeded(make_placeholder_span(), limit.what()));
    return std::nullopt;
  }
}

}  // namespace

Compilation compile_entry(const Path& entry, std::optional<std::string> entry_text, CompileOptions options,
                          std::shared_ptr<const FormatRegistry> formats, const TreeFactory& make_entry_tree) {
  const Path entry_path = std::filesystem::absolute(entry);
  if (entry_text) {
    auto files = std::make_shared<MemoryFiles>(options.files);
    files->set_file(files->get_real_path(entry_path), std::move(*entry_text));
    options.files = std::move(files);
  }
  Compilation compilation(Project(options.files ? options.files : std::make_shared<DiskFiles>(), entry_path),
                          std::move(formats));
  compilation.references.is_enabled = options.record_references;
  compilation.options = std::move(options);
  const std::optional<FileId> file = load_entry(compilation);
  if (!file) return compilation;

  const Span start{*file, 0, 0};
  const bool is_loaded = compilation.run_within_limits(
      start, [&] { compilation.fleet = read_fleet(*file, make_entry_tree, compilation); });
  if (!is_loaded) compilation.build_config = {};
  compilation.resolved = compilation.diagnostics.count_fatal_errors() == 0 &&
                         compilation.run_within_limits(start, [&] { run_checks(compilation); });
  compilation.diagnostics.sort_by_position();
  return compilation;
}

}  // namespace fleetc
