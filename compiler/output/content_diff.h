// The difference between two versions of an output, and its description for messages.
#pragma once

#include <string>
#include <vector>

#include "compiler/plugin/output_content.h"

namespace fleetc {

using ItemList = std::vector<const ContentItem*>;

// Points into both versions. An entry whose value changed is in both `removed` and `added`.
struct ContentDiff {
  ItemList removed;
  ItemList added;
  // The scopes in which the common list elements differ in order. The order of keyed values and comments is layout.
  std::vector<std::string> reordered_scopes;

  std::size_t size() const { return removed.size() + added.size() + reordered_scopes.size(); }
};

ContentDiff diff_content(const OutputContent& before, const OutputContent& after);

// Concatenates `kind`, `scope` and `name`, for use as a hash key.
std::string make_item_key(const ContentItem& item);

// Printable noun phrases such as "gpu_[0-3] from label `a`": one for each scope and each comment. An entry that has the
// key of one in `replacements` also shows that value.
std::vector<std::string> describe_removed_items(const ItemList& items, const ItemList& replacements);
// The same for items of the new version, such as "gpu_4 to label `a`" for the `preposition` "to".
std::vector<std::string> describe_added_items(const ItemList& items, std::string_view preposition);
std::string describe_order(const std::string& scope);

}  // namespace fleetc
