#include "stdlib/regions.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <unordered_map>
#include <utility>

#include "support/text.h"

namespace fleetc {
namespace {

using std::string_view_literals::operator""sv;

struct OfferingTable {
  std::vector<std::string_view> regions;
  std::vector<std::string_view> dates;  // Indexed like `regions`, as is each value of `flags_by_type`.
  std::unordered_map<std::string, std::string_view> flags_by_type;
};

OfferingTable parse_offering_table() {
  constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "region_files.inc"
  });
  std::string_view text = files.front().second;
  text.remove_prefix(text.find("\n\n") + 2);
  OfferingTable table;
  while (!text.starts_with('\n')) {
    const std::vector<std::string_view> words = split_text(take_line(text), ' ');
    table.regions.push_back(words.at(0));
    table.dates.push_back(words.at(1));
  }
  for (take_line(text); !text.empty();) {
    const std::vector<std::string_view> words = split_text(take_line(text), ' ');
    for (const std::string_view size : words | std::views::drop(2))
      table.flags_by_type.emplace(std::string(words[1]).append(".").append(size), words[0]);
  }
  return table;
}

}  // namespace

std::optional<MissingOffering> find_missing_aws_offering(std::string_view instance_type, std::string_view region) {
  static const OfferingTable table = parse_offering_table();
  const auto index = static_cast<std::size_t>(std::ranges::find(table.regions, region) - table.regions.begin());
  const auto entry = table.flags_by_type.find(std::string(instance_type));
  if (index == table.regions.size() || entry == table.flags_by_type.end() || entry->second[index] == 'x')
    return std::nullopt;
  MissingOffering missing{table.dates[index], {}};
  for (const auto [name, flag] : std::views::zip(table.regions, entry->second)) {
    if (flag == 'x') missing.offering_regions.push_back(name);
  }
  return missing;
}

}  // namespace fleetc
