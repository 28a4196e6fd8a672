#include "importers/arc/chart.h"

#include <fmt/format.h>

#include <algorithm>

#include "importers/common/config_value.h"
#include "importers/common/kubernetes.h"
#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

constexpr auto scale_set_keys = std::to_array<std::string_view>(
    {"githubConfigUrl", "maxRunners", "minRunners", "runnerScaleSetName", "scaleSetLabels"});

// `range` is a conjunction of constraints in the syntax of Masterminds/semver, such as `>= 0.9, <0.14`.
bool is_below_minor(std::string_view range, int minor_limit) {
  if (const std::size_t hyphen = range.find(" - "); hyphen != std::string_view::npos) range.remove_prefix(hyphen + 3);
  while (!range.empty()) {
    const std::string_view comparison = range.substr(0, range.find_first_not_of("<>=!~^v, "));
    range.remove_prefix(comparison.size());
    std::string_view version = range.substr(0, range.find_first_of(", "));
    range.remove_prefix(version.size());
    const bool is_lower_bound = comparison.contains('>') && !comparison.contains("~>");
    if (is_lower_bound || comparison.contains('!') || !version.starts_with("0.")) continue;
    version.remove_prefix(2);
    const std::optional<int> minor = take_number<int>(version);
    const bool excludes_minor =
        comparison.contains('<') && !comparison.contains('=') && (version.empty() || version.starts_with(".0"));
    if (minor && *minor - (excludes_minor ? 1 : 0) < minor_limit) return true;
  }
  return false;
}

}  // namespace

bool lacks_label_support(std::string_view versions) {
  constexpr int first_minor_with_labels = 14;
  // A git tag has the form `gha-runner-scale-set-0.13.1`.
  if (versions.starts_with("gha-")) versions.remove_prefix(versions.rfind('-') + 1);
  // Splitting at each `|` of `||` gives an empty part between the alternatives.
  return !versions.empty() && std::ranges::all_of(split_text(versions, '|'), [](std::string_view range) {
    return range.empty() || is_below_minor(range, first_minor_with_labels);
  });
}

bool refers_to_chart(std::string_view reference, std::string_view chart) {
  if (reference.ends_with('/')) reference.remove_suffix(1);
  return reference.substr(reference.rfind('/') + 1) == chart;
}

bool is_scale_set_key(std::string_view key) { return std::ranges::contains(scale_set_keys, key); }

bool mentions_scale_set_key(std::string_view text) {
  return std::ranges::any_of(scale_set_keys, [text](std::string_view key) { return text.contains(key); });
}

std::optional<std::string> find_set_name_error(std::string_view name) {
  constexpr std::size_t max_bytes = 45;
  if (name.size() > max_bytes) return fmt::format("has {} bytes, but the chart allows {}", name.size(), max_bytes);
  // The chart replaces `_` with `-` to name the Kubernetes object, and inserts that name without quotes.
  std::string object_name(name);
  std::ranges::replace(object_name, '_', '-');
  if (!is_object_name(object_name)) {
    return "is no Kubernetes name, which has only `a-z`, `0-9`, `-` and `.`, and a letter or digit at each end";
  }
  if (parse_yaml_number(name) || parse_yaml_bool(name) || name == "null") return "would not reach Kubernetes as text";
  return std::nullopt;
}

std::optional<std::string> find_set_label_error(std::string_view label) {
  constexpr std::size_t max_bytes = 255;
  if (label.empty()) return "is empty";
  if (label.size() > max_bytes) return fmt::format("has {} bytes, but the chart allows {}", label.size(), max_bytes);
  return std::nullopt;
}

}  // namespace fleetc
