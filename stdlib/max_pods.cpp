#include "stdlib/max_pods.h"

#include <array>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support/text.h"

namespace fleetc {
namespace {

using std::string_view_literals::operator""sv;

std::unordered_map<std::string, Count> parse_max_pods_table() {
  constexpr auto files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "max_pods_files.inc"
  });
  std::string_view text = files.front().second;
  text.remove_prefix(text.find("\n\n") + 2);
  std::unordered_map<std::string, Count> table;
  while (!text.empty()) {
    const std::vector<std::string_view> words = split_text(take_line(text), ' ');
    const Count max_pods = std::stoi(std::string(words.at(0)));
    for (const std::string_view family : words | std::views::drop(2))
      table.emplace(std::string(family).append(".").append(words[1]), max_pods);
  }
  return table;
}

}  // namespace

std::optional<Count> find_eks_max_pods(const std::string& instance_type) {
  static const std::unordered_map<std::string, Count> table = parse_max_pods_table();
  const auto entry = table.find(instance_type);
  return entry == table.end() ? std::nullopt : std::optional(entry->second);
}

}  // namespace fleetc
