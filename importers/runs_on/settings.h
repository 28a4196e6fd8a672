// The settings that select the machine that RunsOn starts. Job labels and runner definitions use the same keys.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleetc/fleet.h"
#include "fleetc/routing.h"

namespace fleetc::runs_on {

// The `+`-separated values of one key. They may contain placeholders. Empty if the key is unset.
using SettingValues = std::vector<std::string>;

SettingValues split_values(std::string_view text);
bool is_partly_unknown(const SettingValues& values);

struct Settings {
  SettingValues cpu;
  SettingValues ram;
  SettingValues family;
  SettingValues image;
  SettingValues volume;

  // Returns null if `key` affects neither the machine nor its disk.
  SettingValues* find_values(std::string_view key);
  // Each key that is set in `overrides` replaces the same key here.
  void merge_overrides(const Settings& overrides);
  // Returns text such as "cpu=2+4/family=c7a". It omits `volume`, which does not select a machine.
  std::string format_as_label() const;
  // Returns the size in `volume`, as in `80gb:gp3`, or nothing if it has none.
  std::optional<Memory> parse_disk_size() const;
};

// RunsOn uses only the minimum and the maximum of a list of amounts.
struct Range {
  Fraction low;
  Fraction high;

  bool contains(Fraction amount) const { return low <= amount && amount <= high; }
};

// Returns nothing if `values` is empty or contains a non-numeric value.
std::optional<Range> parse_range(const SettingValues& values);

// The request that a job's labels encode.
struct Query {
  Settings settings;
  std::optional<std::string> runner;
  std::optional<std::string> pool;
  std::optional<std::string> fleet;    // A scale set of RunsOn's Fleet mode, to which no other key applies.
  bool has_ami = false;                // An `ami` replaces the image.
  std::size_t label_index = 0;         // The label with the key `runner`, or else the one with `runs-on`.
  bool may_have_unknown_keys = false;  // A placeholder occurs where a key is allowed.
};

// Returns nothing if no label contains the key `runs-on`.
std::optional<Query> parse_query(std::span<const Located<std::string>> labels);

// Returns an error for the first key that is a near miss of an unset key that selects the runner.
std::optional<ProviderResponse::Rejection> find_misspelled_key(std::span<const Located<std::string>> labels);

}  // namespace fleetc::runs_on
