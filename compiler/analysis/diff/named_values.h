// Compares two maps from name to value.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/analysis/diff/diff.h"

namespace fleetc {

template <class T>
using NamedValues = std::map<std::string, T>;

// The names whose values differ, or that only one side has, in order.
template <class T>
std::vector<Change<T>> diff_values(const NamedValues<T>& before, const NamedValues<T>& after) {
  std::vector<Change<T>> changes;
  auto old_entry = before.begin();
  auto new_entry = after.begin();
  while (old_entry != before.end() || new_entry != after.end()) {
    if (new_entry == after.end() || (old_entry != before.end() && old_entry->first < new_entry->first)) {
      changes.push_back({old_entry->first, old_entry->second, std::nullopt});
      ++old_entry;
    } else if (old_entry == before.end() || new_entry->first < old_entry->first) {
      changes.push_back({new_entry->first, std::nullopt, new_entry->second});
      ++new_entry;
    } else {
      if (old_entry->second != new_entry->second)
        changes.push_back({old_entry->first, old_entry->second, new_entry->second});
      ++old_entry;
      ++new_entry;
    }
  }
  return changes;
}

}  // namespace fleetc
