// Typed indices, so that a pool's id cannot be used to look up a machine.
#pragma once

#include <compare>
#include <cstdint>
#include <utility>
#include <vector>

namespace fleetc {

template <class T>
struct Id {
  std::uint32_t index = 0;

  auto operator<=>(const Id&) const = default;
};

// The half-open range of ids [`first`, `last`).
template <class T>
struct IdRange {
  struct Iterator {
    Id<T> id;

    Id<T> operator*() const { return id; }
    void operator++() { ++id.index; }
    bool operator==(const Iterator&) const = default;
  };

  Id<T> first;
  Id<T> last;

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  std::uint32_t size() const { return last.index - first.index; }
  bool empty() const { return first == last; }
  bool contains(Id<T> id) const { return first <= id && id < last; }
  auto operator<=>(const IdRange&) const = default;
};

// A vector that is indexed by the ids of `Key`.
template <class T, class Key = T>
class Table {
 public:
  Table() = default;
  explicit Table(std::size_t size, const T& value = T()) : rows_(size, value) {}

  Id<Key> add_row(T row) {
    rows_.push_back(std::move(row));
    return {size() - 1};
  }
  void reserve(std::size_t size) { rows_.reserve(size); }

  decltype(auto) operator[](Id<Key> id) { return rows_[id.index]; }
  decltype(auto) operator[](Id<Key> id) const { return rows_[id.index]; }
  IdRange<Key> get_ids() const { return {{0}, {size()}}; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(rows_.size()); }
  bool empty() const { return rows_.empty(); }
  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  std::vector<T> rows_;
};

}  // namespace fleetc
