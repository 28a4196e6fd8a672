// The input rules of the Helm chart `gha-runner-scale-set`, shared by the reader and the writer.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace fleetc {

inline constexpr std::string_view scale_set_chart = "gha-runner-scale-set";
inline constexpr std::string_view controller_chart = "gha-runner-scale-set-controller";
inline constexpr std::string_view experimental_chart = "gha-runner-scale-set-experimental";
// The `apiVersion` prefixes of ARC's objects, and the kinds that define or scale runners.
inline constexpr std::string_view scale_set_group = "actions.github.com/";
inline constexpr std::string_view legacy_group = "actions.summerwind.dev/";
inline constexpr auto runner_kinds = std::to_array<std::string_view>(
    {"AutoscalingRunnerSet", "HorizontalRunnerAutoscaler", "RunnerDeployment", "RunnerSet"});
// The container of the pod in which the job runs.
inline constexpr std::string_view runner_container = "runner";

// Returns whether the last component of `reference`, which is a name, a path or a URL, equals `chart`.
bool refers_to_chart(std::string_view reference, std::string_view chart);
// Returns whether only the scale set chart accepts `key`, so that it identifies a scale set's values.
bool is_scale_set_key(std::string_view key);
bool mentions_scale_set_key(std::string_view text);

// Returns whether every chart that the version or semver range `versions` allows is older than 0.14.0, which added
// `scaleSetLabels`.
bool lacks_label_support(std::string_view versions);

// Each returns why the chart or Kubernetes rejects the argument, as a predicate such as "is empty".
std::optional<std::string> find_set_name_error(std::string_view name);
std::optional<std::string> find_set_label_error(std::string_view label);

}  // namespace fleetc
