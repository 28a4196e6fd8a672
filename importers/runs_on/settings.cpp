#include "importers/runs_on/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

#include "fleetc/routing.h"
#include "support/name_index.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc::runs_on {
namespace {

constexpr auto setting_keys =
    std::to_array<std::pair<std::string_view, SettingValues Settings::*>>({{"cpu", &Settings::cpu},
                                                                           {"ram", &Settings::ram},
                                                                           {"family", &Settings::family},
                                                                           {"image", &Settings::image},
                                                                           {"volume", &Settings::volume}});

std::optional<Fraction> parse_amount(std::string_view text) {
  constexpr double max_amount = 1e6;
  constexpr Count precision = 1024;
  const double amount = parse_number<double>(text, std::chars_format::fixed).value_or(-1);
  if (!(amount >= 0 && amount <= max_amount)) return std::nullopt;
  return Fraction(std::llround(amount * precision), precision);
}

std::vector<std::string_view> split_label(std::string_view label) {
  std::vector<std::string_view> parts;
  for (const std::string_view between_commas : split_text(label, ',')) {
    for (const std::string_view part : split_text(between_commas, '/')) parts.push_back(trim_whitespace(part));
  }
  return parts;
}

}  // namespace

SettingValues split_values(std::string_view text) {
  SettingValues values;
  for (const std::string_view value : split_text(text, '+')) {
    if (!trim_whitespace(value).empty()) values.emplace_back(trim_whitespace(value));
  }
  return values;
}

bool is_partly_unknown(const SettingValues& values) { return std::ranges::any_of(values, has_placeholder); }

SettingValues* Settings::find_values(std::string_view key) {
  for (const auto& [name, member] : setting_keys) {
    if (name == key) return &(this->*member);
  }
  return nullptr;
}

void Settings::merge_overrides(const Settings& overrides) {
  for (const auto& [name, member] : setting_keys) {
    if (!(overrides.*member).empty()) this->*member = overrides.*member;
  }
}

std::string Settings::format_as_label() const {
  std::vector<std::string> parts;
  for (const auto& [name, member] : setting_keys) {
    if (member != &Settings::volume && !(this->*member).empty())
      parts.push_back(fmt::format("{}={}", name, fmt::join(this->*member, "+")));
  }
  return format_label(fmt::format("{}", fmt::join(parts, "/")));
}

std::optional<Memory> Settings::parse_disk_size() const {
  const std::string text = volume.size() == 1 ? fold_case(volume.front()) : "";
  for (const std::string_view part : split_text(text, ':')) {
    const std::optional<Fraction> gib =
        part.ends_with("gb") ? parse_amount(part.substr(0, part.size() - 2)) : std::nullopt;
    if (gib >= 1) return Memory{(*gib * 1024).floor()};
  }
  return std::nullopt;
}

std::optional<Range> parse_range(const SettingValues& values) {
  std::optional<Range> range;
  for (const std::string& value : values) {
    const std::optional<Fraction> amount = parse_amount(value);
    if (!amount) return std::nullopt;
    range = range ? Range{std::min(range->low, *amount), std::max(range->high, *amount)} : Range{*amount, *amount};
  }
  return range;
}

std::optional<Query> parse_query(std::span<const Located<std::string>> labels) {
  Query query;
  std::optional<std::string_view> run_key;  // The value of `runs-on`, which reserves the runner for this job.
  for (std::size_t i = 0; i < labels.size(); ++i) {
    for (const std::string_view part : split_label(labels[i].value)) {
      const std::size_t equals = part.find('=');
      const std::string key = fold_case(trim_whitespace(part.substr(0, equals)));
      const std::string_view value = equals == std::string_view::npos ? "" : trim_whitespace(part.substr(equals + 1));
      query.may_have_unknown_keys |= key.contains(unknown_placeholder);
      if (key == "runs-on") run_key = value;
      if (key == "runner") query.runner = value;
      if (key == "pool") query.pool = value;
      if (key == "fleet") query.fleet = value;
      query.has_ami |= key == "ami" && !value.empty();
      if (key == "runner" || (key == "runs-on" && !query.runner)) query.label_index = i;
      if (SettingValues* values = query.settings.find_values(key)) *values = split_values(value);
    }
  }
  if (!run_key) return std::nullopt;
  // If no other key selects a runner, the placeholder in `run_key` may expand to the rest of the query.
  const bool is_empty_query = !query.runner && !query.pool && query.settings.format_as_label().empty();
  query.may_have_unknown_keys |= is_empty_query && run_key->find(unknown_placeholder) != std::string_view::npos;
  return query;
}

std::optional<ProviderResponse::Rejection> find_misspelled_key(std::span<const Located<std::string>> labels) {
  std::vector<std::pair<std::string, std::size_t>> keys;  // Each with the index of its label.
  for (std::size_t i = 0; i < labels.size(); ++i) {
    for (const std::string_view part : split_label(labels[i].value)) {
      if (part.contains('=')) keys.emplace_back(fold_case(trim_whitespace(part.substr(0, part.find('=')))), i);
    }
  }
  std::vector<std::string_view> known_keys = {"runner", "pool"};
  known_keys.append_range(std::views::keys(setting_keys));
  for (const auto& [key, label_index] : keys) {
    if (has_placeholder(key) || std::ranges::contains(known_keys, key)) continue;
    const std::optional<std::string> suggestion = suggest_name(key, known_keys);
    if (!suggestion || std::ranges::contains(std::views::keys(keys), *suggestion)) continue;
    return ProviderResponse::Rejection{
        Code::LabelUnknown, label_index, key,
        fmt::format("RunsOn ignores the unknown key {}, so the job may get another runner", quote_code(key)),
        fmt::format("did you mean {}? If not, remove the key", quote_code(*suggestion))};
  }
  return std::nullopt;
}

}  // namespace fleetc::runs_on
