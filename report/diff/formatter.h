// Formatting functions that the sections of a diff report share.
#pragma once

#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>
#include "report/reports.h"
#include "support/text.h"

namespace fleetc {

struct DiffFormatter {
  // The maximum number of items that a list shows; further items are only counted.
  std::size_t get_max_list_items() const { return report.verbose ? SIZE_MAX : 20; }

  RichText format_names(const std::vector<std::string>& items) const {
    std::vector<RichText> formatted;
    for (const std::string& item : items | std::views::take(std::min(items.size(), get_max_list_items())))
      formatted.push_back(make_name(item));
    return substitute_text(format_list(std::vector<std::string>(items.size(), "{}"), "and", get_max_list_items()),
                           formatted);
  }

  template <class Entry>
  RichText format_change_names(const std::vector<const Entry*>& changes) const {
    std::vector<std::string> items;
    items.reserve(changes.size());
    for (const Entry* change : changes) items.push_back(change->name);
    return format_names(items);
  }

  // More than `max_ungrouped_entries` entries with the same key form one group. Every other entry is its own group. The
  // groups keep the order of their first entries.
  template <class Entry, class KeyOf>
  std::vector<std::vector<const Entry*>> group_by_key(const std::vector<Entry>& entries, KeyOf get_key) const {
    std::map<std::invoke_result_t<KeyOf, const Entry&>, std::vector<const Entry*>> by_key;
    for (const Entry& entry : entries) by_key[get_key(entry)].push_back(&entry);
    std::vector<std::vector<const Entry*>> groups;
    for (const Entry& entry : entries) {
      const std::vector<const Entry*>& group = by_key[get_key(entry)];
      if (report.verbose || group.size() <= max_ungrouped_entries) {
        groups.push_back({&entry});
      } else if (group.front() == &entry) {
        groups.push_back(group);
      }
    }
    return groups;
  }

  const DiffReport& report;
};

// The number, or `?` if it is unknown.
inline std::string format_number(const std::optional<Fraction>& value) { return value ? to_string(*value) : "?"; }
// "4 -> 2", or just "4" if both are the same.
inline RichText format_difference(const std::string& before, const std::string& after) {
  return before == after ? after : format_transition(before, after);
}

template <class Changed>
DiffLine::Sign get_change_sign(const Changed& change) {
  if (change.before && change.after) return DiffLine::Sign::Other;
  return change.after ? DiffLine::Sign::Gain : DiffLine::Sign::Loss;
}

// In label_rows.cpp. Losses come first.
ChangeList build_label_list(const DiffFormatter& formatter);
// In diagnostic_lines.cpp. Errors come first.
std::vector<DiffLine> make_introduced_lines(const DiffFormatter& formatter);
std::vector<DiffLine> make_fixed_lines(const DiffFormatter& formatter);
// In job_lines.cpp.
std::vector<DiffLine> make_stranded_lines(const DiffFormatter& formatter);
std::vector<DiffLine> make_concurrency_lines(const DiffFormatter& formatter);

}  // namespace fleetc
