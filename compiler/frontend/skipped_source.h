// Source that errors made the compiler skip. A name that may be declared there is not reported as unknown, which
// prevents cascading errors.
#pragma once

#include <algorithm>
#include <set>
#include <string_view>

#include "grammar/parser.h"

namespace fleetc {

class SkippedSource {
 public:
  // Records a file or loop that could not be evaluated, and so may declare any name.
  void add_unknown_text() { has_unknown_text_ = true; }

  // Records the words of `source`, which must outlive this object.
  void add_text(std::string_view source) {
    while (!source.empty()) {
      const std::size_t length = get_word_length(source);
      if (length > 0) words_.insert(source.substr(0, length));
      has_reference_ |= source.substr(0, length).find('$') != std::string_view::npos;
      source.remove_prefix(std::max<std::size_t>(length, 1));
    }
  }

  bool has_skipped() const { return has_unknown_text_ || !words_.empty(); }
  bool may_declare(std::string_view name) const { return has_unknown_text_ || words_.contains(name); }
  // A skipped hostlist may contain `name` if both have the same prefix before their first digit.
  bool may_declare_node(std::string_view name) const {
    const std::string_view start = name.substr(0, name.find_first_of("0123456789"));
    const auto next = words_.lower_bound(start);
    return has_unknown_text_ || has_reference_ || (next != words_.end() && next->starts_with(start));
  }

 private:
  std::set<std::string_view> words_;
  bool has_reference_ = false;
  bool has_unknown_text_ = false;
};

}  // namespace fleetc
