#include "compiler/workflows/directories.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/parallel.h"
#include "support/text.h"

namespace fleetc::github {

WorkflowDirectory::WorkflowDirectory(const Checkout& checkout, const UnresolvedPath& path, CompileContext& context)
    : context_(context),
      repository_(checkout.repository),
      ref_(checkout.ref),
      is_own_(checkout.files == nullptr),
      project_(is_own_ ? context.project : Project(checkout)) {
  const std::optional<Path> real_path = project_.resolve_path(path, context);
  has_failed_ = !real_path;
  if (!real_path) return;
  path_ = *real_path;
  try {
    exists_ = project_.get_files().get_kind(path_) == FileKind::Directory;
    for (std::string& name : project_.get_files().list_directory(path_)) {
      // An editor's lock file starts with `.#`.
      if (name.starts_with(".#") || !(name.ends_with(".yml") || name.ends_with(".yaml"))) continue;
      const FileKind kind = project_.get_files().get_kind(path_ / name);
      if (kind != FileKind::Directory) files_.push_back({std::move(name), repository_, this, kind == FileKind::Link});
    }
  } catch (const FileError& error) {
    context.diagnostics.add_diagnostic(Code::Unreadable, path.location, path.text, error.what());
    has_failed_ = true;
  }
}

WorkflowFile* WorkflowDirectory::open_file(std::string_view name, Span use_span) {
  const auto found =
      std::ranges::lower_bound(files_, name, {}, [](const WorkflowFile& file) { return std::string_view(file.name); });
  if (found == files_.end() || found->name != name) return nullptr;
  if (!found->is_read) read_files({found, 1}, use_span);
  return &*found;
}

void WorkflowDirectory::read_all_files(Span use_span) { read_files(files_, use_span); }

void WorkflowDirectory::read_files(std::span<WorkflowFile> files, Span use_span) {
  std::vector<std::pair<WorkflowFile*, FileId>> loaded;
  for (WorkflowFile& file : files) {
    if (std::exchange(file.is_read, true)) continue;
    context_.budget.consume_work(cost::file, use_span);
    // `path_` is already a real path, so only a symbolic link can point outside it.
    const std::optional<Path> path =
        file.is_link ? project_.resolve_path({file.name, path_, use_span}, context_) : path_ / file.name;
    const std::optional<FileId> source = path ? project_.load_file(*path, use_span, context_) : std::nullopt;
    if (source) loaded.emplace_back(&file, *source);
  }
  // The largest go first, so that the threads finish at about the same time.
  std::ranges::sort(loaded, std::greater(),
                    [&](const auto& each) { return context_.sources[each.second].get_text().size(); });
  for_each_in_parallel(loaded.size(), context_, [&](std::size_t index, Diagnostics&, Budget& budget) {
    const auto [file, source] = loaded[index];
    budget.consume_work(context_.sources[source].get_text().size() * cost::step);
    file->workflow = read_workflow(context_.sources[source], source, file->diagnostics);
  });
  for (const auto& [file, source] : loaded) {
    if (!file->workflow) continue;
    file->step_outputs = read_step_outputs(
        *file->workflow, [&](const Path& path) { return load_step_input(path, use_span); }, context_.budget);
  }
}

const Located<std::string>* WorkflowDirectory::load_step_input(const Path& path, Span use_span) try {
  constexpr std::size_t max_bytes = std::size_t{128} << 10U;
  const FileSystem& files = project_.get_files();
  const Path workflows = path_.filename().empty() ? path_.parent_path() : path_;
  const Path root = workflows.parent_path().parent_path();
  if (workflows != root / default_workflow_directory || path.is_absolute() ||
      path.lexically_normal().native().starts_with(".."))
    return nullptr;
  const Path real_path = files.get_real_path(root / path);
  if (const auto cached = step_inputs_.find(real_path); cached != step_inputs_.end()) return &cached->second;
  if (!is_within_directory(real_path, root) || project_.find_path_violation(real_path) ||
      files.get_kind(real_path) != FileKind::File)
    return nullptr;
  // Reading it first keeps `load_file` from reporting an error in a file that need not be readable.
  if (find_invalid_utf8(files.read_file(real_path, max_bytes))) return nullptr;
  const std::optional<FileId> source = project_.load_file(real_path, use_span, context_);
  if (!source) return nullptr;
  const std::string_view text = context_.sources[*source].get_text();
  return &(step_inputs_[real_path] = {std::string(text), Span::from_offsets(*source, 0, text.size())});
} catch (const FileError&) {
  return nullptr;
} catch (const LimitExceeded&) {
  return nullptr;
}

WorkflowDirectory& WorkflowDirectories::open_own_directory(const UnresolvedPath& path) {
  const Path key = (path.directory / path.text / "").lexically_normal();
  return own_.try_emplace(key, Checkout{context_.options.repository}, path, context_).first->second;
}

WorkflowDirectory& WorkflowDirectories::open_own_directory(Span use_span) {
  return open_own_directory({std::string(default_workflow_directory), context_.project.get_root(), use_span});
}

WorkflowDirectories::OpenResult WorkflowDirectories::open_repository(std::string_view repository, std::string_view ref,
                                                                     Span use_span) {
  std::pair key(fold_case(repository), std::string(ref));
  if (const auto cached = open_results_.find(key); cached != open_results_.end()) return cached->second;
  return open_results_[std::move(key)] = open_checkout(repository, ref, use_span);
}

WorkflowDirectories::OpenResult WorkflowDirectories::open_checkout(std::string_view repository, std::string_view ref,
                                                                   Span use_span) {
  context_.budget.consume_work(cost::file, use_span);
  if (!context_.options.checkouts) {
    if (equals_ignoring_case(repository, context_.options.repository)) return {&open_own_directory(use_span)};
    return {nullptr,
            {"there is no checkout of " + quote_code(repository),
             fmt::format("supply one with `--checkout {}=PATH`", repository)}};
  }
  const Checkout checkout = context_.options.checkouts->open_checkout(repository, ref);
  if (checkout.is_own_project) return {&open_own_directory(use_span)};
  if (!checkout.files) return {nullptr, {checkout.error, checkout.help}};
  const UnresolvedPath path{std::string(default_workflow_directory), checkout.root, use_span};
  return {&others_.try_emplace({fold_case(repository), checkout.ref, checkout.version}, checkout, path, context_)
               .first->second};
}

void WorkflowDirectories::release_directory(const WorkflowDirectory& directory) {
  if (directory.is_own() || directory.is_shared) return;
  std::erase_if(open_results_, [&](const auto& entry) { return entry.second.directory == &directory; });
  std::erase_if(others_, [&](const auto& other) { return &other.second == &directory; });
}

}  // namespace fleetc::github
