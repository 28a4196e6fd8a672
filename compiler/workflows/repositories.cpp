#include <algorithm>

#include "compiler/workflows/directories.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// Returns the `names` that match, or `pattern` itself if none does, so that opening it reports what is missing.
template <class Normalize>
std::vector<std::string> expand_name_pattern(const std::string& pattern, const std::vector<std::string>& names,
                                             const Normalize& normalize, Budget& budget) {
  if (!has_wildcard(pattern)) return {pattern};
  budget.consume_work(names.size() * cost::match);
  std::vector<std::string> matches;
  std::ranges::copy_if(names, std::back_inserter(matches),
                       [&](const std::string& name) { return matches_pattern(normalize(pattern), normalize(name)); });
  return matches.empty() ? std::vector{pattern} : matches;
}

void add_refs(const Repository& declared, const std::string& repository, CompileContext& context,
              std::vector<RepositoryRef>& all) {
  const auto branches = declared.refs.empty() || !context.options.checkouts
                            ? std::nullopt
                            : context.options.checkouts->list_branches(repository);
  if (!branches) {
    // A directory without git is the same at every ref, and a missing checkout is reported only once.
    const auto literal = std::ranges::find_if_not(declared.refs, has_wildcard);
    return all.push_back({&declared, repository, literal != declared.refs.end() ? *literal : ""});
  }
  for (const std::string& pattern : declared.refs) {
    for (std::string& ref : expand_name_pattern(pattern, *branches, std::identity(), context.budget)) {
      all.push_back({&declared, repository, std::move(ref)});
    }
  }
}

}  // namespace

std::vector<RepositoryRef> list_repository_refs(CompileContext& context) {
  std::vector<RepositoryRef> all;
  if (context.build_config.repositories.empty()) return all;
  std::vector<std::string> available;
  if (context.options.checkouts) available = context.options.checkouts->list_repositories();
  if (!context.options.checkouts && !context.options.repository.empty()) available = {context.options.repository};
  const auto fold_name = [](const std::string& name) { return fold_case(name); };
  for (const Repository& declared : context.build_config.repositories) {
    for (const std::string& repository : expand_name_pattern(declared.name, available, fold_name, context.budget)) {
      add_refs(declared, repository, context, all);
    }
  }
  std::ranges::stable_sort(all, {}, [](const RepositoryRef& each) { return has_wildcard(each.declared->name); });
  return all;
}

}  // namespace fleetc::github
