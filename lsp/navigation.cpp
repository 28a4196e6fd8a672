#include "lsp/navigation.h"

#include <algorithm>
#include <set>

#include "lsp/scope.h"
#include "platform/write_files.h"

namespace fleetc::lsp {

std::vector<Reference> find_references_at(const Compilation& compilation, FileId file, std::uint32_t offset) {
  const auto get_rank = [offset](Span use) { return std::pair(use.end == offset, use.end - use.begin); };
  std::vector<Reference> found;
  std::set<std::pair<Span, std::string_view>> seen;
  for (const Reference& reference : compilation.references.all) {
    if (!reference.use.contains({file, offset, offset})) continue;
    if (!found.empty() && get_rank(reference.use) > get_rank(found.front().use)) continue;
    if (!found.empty() && get_rank(reference.use) < get_rank(found.front().use)) {
      found.clear();
      seen.clear();
    }
    if (seen.emplace(reference.target, reference.name).second) found.push_back(reference);
  }
  if (!found.empty() && !found.front().kind) return found;
  // The compiler records nothing in code that it does not evaluate. The cursor may be just after the name.
  const SyntaxTree tree = parse_ignoring_errors(compilation.sources, file);
  for (const std::uint32_t character : {offset, std::max(offset, 1U) - 1}) {
    if (auto reference = resolve_in_scope(compilation, find_cursor(tree, character))) return {*std::move(reference)};
  }
  return found;
}

std::vector<Span> find_definitions(const std::vector<Reference>& references) {
  std::set<Span> targets;
  for (const Reference& reference : references) {
    if (reference.target.is_known()) targets.insert(reference.target);
  }
  return {targets.begin(), targets.end()};
}

std::vector<Span> find_uses(const Compilation& compilation, const std::vector<Reference>& references,
                            bool with_definitions) {
  const auto get_identity = [](const Reference& named) {
    return std::tuple(named.target, named.kind, std::string_view(named.name));
  };
  std::set<decltype(get_identity(references.front()))> targets;
  for (const Reference& reference : references) targets.insert(get_identity(reference));
  std::set<Span> uses;
  for (const Reference& reference : compilation.references.all) {
    if (!targets.contains(get_identity(reference))) continue;
    if (reference.use != reference.target) uses.insert(reference.use);
    if (with_definitions) uses.insert(reference.target);
  }
  return {uses.begin(), uses.end()};
}

Path copy_library_file(const SourceFile& source, const Path& directory) {
  const DiskFiles disk;
  const FileToWrite copy{disk.get_real_path(directory) / Path(source.get_path()).filename(), source.get_text()};
  if (disk.get_kind(copy.path) != FileKind::File || disk.read_file(copy.path, limits::file_bytes) != copy.bytes) {
    replace_files({&copy, 1});
    using std::filesystem::perms;
    std::filesystem::permissions(copy.path, perms::owner_read | perms::group_read | perms::others_read);
  }
  return copy.path;
}

}  // namespace fleetc::lsp
