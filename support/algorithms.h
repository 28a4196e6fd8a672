// Small algorithms that the standard library lacks.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace fleetc {

// Sorts `items` and removes duplicates.
template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Returns the result of `projection` for each item. It compiles faster than `std::views::transform`, and takes an
// `IdRange`.
template <class Items, class Projection>
auto transform_to_vector(Items&& items, Projection projection) {
  std::vector<std::decay_t<std::invoke_result_t<Projection&, decltype(*items.begin())>>> results;
  results.reserve(items.size());
  for (auto&& item : items) results.push_back(std::invoke(projection, item));
  return results;
}

}  // namespace fleetc
