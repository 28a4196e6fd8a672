#include "compiler/output/content_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "fleetc/nodes.h"
#include "support/text.h"

namespace fleetc {
namespace {

using ItemSpan = std::span<const ContentItem>;

bool are_items_equal(const ContentItem& a, const ContentItem& b) {
  return a.kind == b.kind && a.name == b.name && a.value == b.value && a.scope == b.scope;
}

bool is_list_element(const ContentItem& item) { return item.kind == ContentItem::Kind::Entry && item.value.empty(); }

struct ItemMatches {
  ItemList unmatched;
  std::map<std::string_view, std::vector<std::string_view>> common_elements;  // By scope, in file order.
};

// Matches each of `items` with a distinct equal item of `others`.
ItemMatches match_items(ItemSpan items, ItemSpan others) {
  const auto hash_item = [](const ContentItem* item) {
    const std::hash<std::string> hash;
    return (((hash(item->scope) * 31) + hash(item->name)) * 31) + hash(item->value);
  };
  const auto compare_items = [](const ContentItem* a, const ContentItem* b) { return are_items_equal(*a, *b); };
  std::unordered_map<const ContentItem*, std::size_t, decltype(hash_item), decltype(compare_items)> counts(
      others.size());
  for (const ContentItem& item : others) ++counts[&item];
  ItemMatches matches;
  for (const ContentItem& item : items) {
    const auto found = counts.find(&item);
    if (found == counts.end() || found->second == 0) {
      matches.unmatched.push_back(&item);
      continue;
    }
    --found->second;
    if (is_list_element(item)) matches.common_elements[item.scope].push_back(item.name);
  }
  return matches;
}

// Hostlist syntax would escape the other characters.
bool is_foldable_name(std::string_view name) { return name.find_first_of(" ,[]\\") == std::string_view::npos; }

using ReplacementIndex = std::unordered_map<std::string, const ContentItem*>;

std::string describe_entries(const ItemList& entries, const ReplacementIndex& replacements) {
  std::vector<std::string> phrases;
  Hostlist names;
  for (const ContentItem* entry : entries) {
    if (is_list_element(*entry) && is_foldable_name(entry->name) && !entry->name.empty()) {
      append_run(names, NameRun::parse_name(entry->name));
      continue;
    }
    std::string phrase = entry->value.empty() ? entry->name : fmt::format("{}: {}", entry->name, entry->value);
    const auto replacement = replacements.find(make_item_key(*entry));
    if (replacement != replacements.end() && !replacement->second->is_sensitive)
      phrase += fmt::format(" (now {})", replacement->second->value);
    phrases.push_back(std::move(phrase));
  }
  phrases.insert_range(phrases.begin(), fold_hostlists(names));
  return format_list(phrases, "and", phrases.size());
}

// `has_line_numbers` is false for items of the new version, whose lines the user cannot look up yet.
std::vector<std::string> describe_items(const ItemList& items, std::string_view preposition, bool has_line_numbers,
                                        const ReplacementIndex& replacements) {
  std::vector<ItemList> groups;
  std::unordered_map<std::string_view, std::size_t> group_indexes;
  std::vector<std::string> single_items;
  for (const ContentItem* item : items) {
    const bool is_comment = item->kind == ContentItem::Kind::Comment;
    if (is_comment || item->is_sensitive) {
      std::string phrase = is_comment ? "the comment" : "the entry";
      if (has_line_numbers || item->is_sensitive)
        phrase += fmt::format(" on line {}{}", item->line, has_line_numbers ? "" : " of the new output");
      single_items.push_back(
          escape_unprintable(item->is_sensitive ? phrase : fmt::format("{}: {}", phrase, item->name)));
      continue;
    }
    const auto [group, is_new] = group_indexes.try_emplace(item->scope, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(item);
  }
  std::vector<std::string> lines;
  for (const ItemList& group : groups) {
    const std::string& scope = group.front()->scope;
    const std::string entries = describe_entries(group, replacements);
    lines.push_back(escape_unprintable(scope.empty() ? entries : fmt::format("{} {} {}", entries, preposition, scope)));
  }
  single_items.erase(std::ranges::unique(single_items).begin(), single_items.end());
  lines.append_range(single_items);
  return lines;
}

}  // namespace

ContentDiff diff_content(const OutputContent& before, const OutputContent& after) {
  // Most changes are local, so only the range between the common prefix and the common suffix is hashed.
  ItemSpan old_items = before.items;
  ItemSpan new_items = after.items;
  while (!old_items.empty() && !new_items.empty() && are_items_equal(old_items.front(), new_items.front())) {
    old_items = old_items.subspan(1);
    new_items = new_items.subspan(1);
  }
  while (!old_items.empty() && !new_items.empty() && are_items_equal(old_items.back(), new_items.back())) {
    old_items = old_items.first(old_items.size() - 1);
    new_items = new_items.first(new_items.size() - 1);
  }
  ItemMatches old_matches = match_items(old_items, new_items);
  ItemMatches new_matches = match_items(new_items, old_items);
  ContentDiff diff{std::move(old_matches.unmatched), std::move(new_matches.unmatched), {}};
  for (const auto& [scope, elements] : old_matches.common_elements) {
    if (elements != new_matches.common_elements[scope]) diff.reordered_scopes.emplace_back(scope);
  }
  return diff;
}

std::string make_item_key(const ContentItem& item) {
  return fmt::format("{}:{}:{}{}", std::to_underlying(item.kind), item.scope.size(), item.scope, item.name);
}

std::vector<std::string> describe_removed_items(const ItemList& items, const ItemList& replacements) {
  ReplacementIndex index;
  for (const ContentItem* item : replacements) {
    if (!item->value.empty()) index.emplace(make_item_key(*item), item);
  }
  return describe_items(items, "from", true, index);
}

std::vector<std::string> describe_added_items(const ItemList& items, std::string_view preposition) {
  return describe_items(items, preposition, false, {});
}

std::string describe_order(const std::string& scope) {
  return escape_unprintable(scope.empty() ? "the order of the entries" : "the order of the entries in " + scope);
}

}  // namespace fleetc
