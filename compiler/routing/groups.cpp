#include "compiler/routing/groups.h"

#include <algorithm>
#include <array>

#include "fleetc/routing.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc {
namespace {

struct GroupPrefix {
  std::string_view text;
  std::string_view scope;  // The canonical spelling.
};
constexpr auto group_prefixes = std::to_array<GroupPrefix>(
    {{"org/", "org/"}, {"organization/", "org/"}, {"ent/", "ent/"}, {"enterprise/", "ent/"}});

GroupPrefix get_group_prefix(std::string_view group) {
  for (const GroupPrefix& prefix : group_prefixes) {
    if (equals_ignoring_case(group.substr(0, prefix.text.size()), prefix.text)) return prefix;
  }
  return {};
}

std::string_view strip_scope(std::string_view group) { return group.substr(get_group_prefix(group).text.size()); }

// A group without a prefix may be in either scope.
bool may_share_scope(std::string_view a, std::string_view b) { return a.empty() || b.empty() || a == b; }

}  // namespace

std::optional<std::string_view> RequestedGroup::match_runners(const Fleet& fleet, ClassId runners) const {
  if (kind == Kind::None || (kind == Kind::Declared && std::ranges::binary_search(*members, runners))) return "";
  const Pool& pool = fleet.get_pool(runners);
  if (kind == Kind::Dynamic || pool.unknown.group || (kind == Kind::Undeclared && !pool.group)) return "group";
  return std::nullopt;
}

GroupIndex::GroupIndex(const Fleet& fleet)
    : externals_(fleet.external_groups), has_externals_(!fleet.external_groups.empty()) {
  for (const ClassId id : fleet.classes.get_ids()) {
    has_unknown_ |= fleet.get_pool(id).unknown.group;
    const auto& group = fleet.get_pool(id).group;
    if (!group) continue;
    const std::string name = fold_case(strip_scope(group->value));
    const std::string_view declared_scope = get_group_prefix(group->value).scope;
    if (!declared_scope.empty()) scoped_names_.insert(std::string(declared_scope) + name);
    for (const std::string_view scope : {"", "org/", "ent/"}) {
      if (may_share_scope(scope, declared_scope)) members_[std::string(scope) + name].push_back(id);
    }
  }
}

RequestedGroup GroupIndex::find(const OptionalField<std::string>& group, Budget& budget) const {
  using Kind = RequestedGroup::Kind;
  if (!group) return {};
  const std::string_view written_name = strip_scope(group->value);
  const std::string name = fold_case(written_name);
  const std::string scope(get_group_prefix(group->value).scope);
  const External* external = externals_.find(written_name, budget);
  for (const GroupPrefix& prefix : group_prefixes) {
    if (external == nullptr && may_share_scope(scope, prefix.scope))
      external = externals_.find(std::string(prefix.text).append(written_name), budget);
  }
  if (has_placeholder(name)) return {Kind::Dynamic, nullptr, external};
  // GitHub fails a job that omits the prefix of a name that both scopes have.
  if (scope.empty() && scoped_names_.contains("org/" + name) && scoped_names_.contains("ent/" + name))
    return {Kind::Unknown};
  if (const auto entry = members_.find(scope + name); entry != members_.end())
    return {Kind::Declared, &entry->second, external};
  if (external != nullptr) return {Kind::External, nullptr, external};
  // Every organisation has a group called `Default`.
  return {has_externals_ && !has_unknown_ && !equals_ignoring_case(name, "default") ? Kind::Unknown : Kind::Undeclared};
}

std::optional<std::string> suggest_group(const Fleet& fleet, std::string_view input, Budget& budget) {
  budget.consume_work((fleet.pools.size() + fleet.external_groups.size()) * cost::match);
  const std::string_view name = strip_scope(input);
  std::vector<std::string_view> names;
  const std::string* in_other_scope = nullptr;
  for (const Pool& pool : fleet.pools) {
    if (!pool.group) continue;
    const std::string_view scope = get_group_prefix(pool.group->value).scope;
    if (!equals_ignoring_case(names.emplace_back(strip_scope(pool.group->value)), name)) continue;
    if (scope.empty() || scope == get_group_prefix(input).scope) return std::nullopt;
    in_other_scope = &pool.group->value;
  }
  if (in_other_scope != nullptr) return *in_other_scope;
  for (const External& external : fleet.external_groups) {
    if (get_glob_literal(external.name) == external.name) names.push_back(strip_scope(external.name));
  }
  if (std::ranges::any_of(names, [name](std::string_view known) { return equals_ignoring_case(known, name); }))
    return std::nullopt;
  const std::optional<std::string> suggestion = suggest_name(name, names);
  if (!suggestion) return std::nullopt;
  return std::string(input.substr(0, input.size() - name.size())) + *suggestion;
}

}  // namespace fleetc
